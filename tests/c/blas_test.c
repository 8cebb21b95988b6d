// Small complex integers make every result exact, and tell a transpose from a conjugate transpose.
#include "support.h"

static const clq_type type = CLQ_COMPLEX_DOUBLE;
static const clq_scalar alpha = {2, 1};
static const clq_scalar beta = {-1, 3};

static clq_matrix* new_a(void) { return MATRIX(type, 2, 1 + I, 2, 3 - I, 4 * I); }
static clq_matrix* new_b(void) { return MATRIX(type, 2, 2, I, 1 - I, 3); }
static clq_matrix* new_c(void) { return MATRIX(type, 2, 1, 2 * I, 3, 4); }
static clq_matrix* new_x(void) { return VECTOR(type, 1 + 2 * I, 3); }
static clq_matrix* new_y(void) { return VECTOR(type, 2, -I); }

static void copies_convert_and_take_triangles(void) {
  clq_matrix* c = new_c();
  SUCCEEDS(clq_copy_triangle(stream, CLQ_LOWER, new_a(), c));
  EQUALS(c, type, 2, 1 + I, 2 * I, 3 - I, 4 * I);
  SUCCEEDS(clq_copy(stream, MATRIX(CLQ_DOUBLE, 2, 5, 6, 7, 8), c));
  EQUALS(c, type, 2, 5, 6, 7, 8);
  clq_matrix* indices = zeros(CLQ_INT64, 2, 1);
  SUCCEEDS(clq_copy(stream, VECTOR(CLQ_INT64, 3, -4), indices));
  EQUALS(indices, CLQ_INT64, 1, 3, -4);
}

static void the_element_wise_routines_are_exact(void) {
  clq_matrix* x = new_x();
  clq_matrix* y = new_y();
  SUCCEEDS(clq_axpy(stream, &alpha, x, y));
  SUCCEEDS(clq_scal(stream, &alpha, x));
  SUCCEEDS(clq_swap(stream, x, y));
  EQUALS(x, type, 1, 2 + 5 * I, 6 + 2 * I);
  EQUALS(y, type, 1, 5 * I, 6 + 3 * I);
  SUCCEEDS(clq_rot(stream, x = new_x(), y = new_y(), 2, &alpha));
  EQUALS(x, type, 1, 6 + 6 * I, 7 - 2 * I);
  EQUALS(y, type, 1, -3 * I, -6 + I);
}

static void reductions_return_their_values(void) {
  clq_scalar product = {0, 0};
  SUCCEEDS(clq_dot(stream, new_x(), new_y(), &product));
  CHECK(product.real == 2 && product.imag == 1);
  SUCCEEDS(clq_dotc(stream, new_x(), new_y(), &product));
  CHECK(product.real == 2 && product.imag == -7);

  const clq_matrix* x = VECTOR(CLQ_DOUBLE, 2, -6, 3);
  double value = 0;
  int64_t index = 0;
  SUCCEEDS(clq_nrm2(stream, x, &value));
  CHECK(is_near(value, 7));
  SUCCEEDS(clq_asum(stream, x, &value));
  CHECK(value == 11);
  SUCCEEDS(clq_iamax(stream, x, &index));
  CHECK(index == 1);

  const clq_matrix* a = MATRIX(CLQ_DOUBLE, 2, 2, -4, 5, 6);
  const clq_norm_kind kinds[] = {CLQ_NORM_ONE, CLQ_NORM_INFINITY, CLQ_NORM_MAX, CLQ_NORM_FROBENIUS};
  const double norms[] = {10, 11, 6, 9};
  for (size_t kind = 0; kind < 4; ++kind) {
    SUCCEEDS(clq_norm(stream, kinds[kind], a, &value));
    CHECK(is_near(value, norms[kind]));
  }
}

static void matrices_times_vectors_are_exact(void) {
  clq_matrix* y = NULL;
  SUCCEEDS(clq_gemv(stream, &alpha, new_a(), new_x(), &beta, y = new_y()));
  EQUALS(y, type, 1, 5 + 17 * I, -4 + 40 * I);
  SUCCEEDS(clq_symv(stream, CLQ_LOWER, &alpha, new_a(), new_x(), &beta, y = new_y()));
  EQUALS(y, type, 1, 14 + 14 * I, -4 + 40 * I);
  SUCCEEDS(clq_hemv(stream, CLQ_UPPER, &alpha, new_a(), new_x(), &beta, y = new_y()));
  EQUALS(y, type, 1, 10 + 17 * I, 3 + 11 * I);
  SUCCEEDS(clq_trmv(stream, CLQ_LOWER, CLQ_NON_UNIT, new_a(), y = new_x()));
  EQUALS(y, type, 1, -1 + 3 * I, 5 + 17 * I);
  SUCCEEDS(clq_trsv(stream, CLQ_UPPER, CLQ_UNIT, new_a(), y = new_x()));
  EQUALS(y, type, 1, -5 + 2 * I, 3);
}

static void outer_products_are_exact(void) {
  clq_matrix* c = NULL;
  SUCCEEDS(clq_ger(stream, &alpha, new_x(), new_y(), c = new_c()));
  EQUALS(c, type, 2, 1 + 10 * I, 5 + 2 * I, 15 + 6 * I, 7 - 6 * I);
  SUCCEEDS(clq_gerc(stream, &alpha, new_x(), new_y(), c = new_c()));
  EQUALS(c, type, 2, 1 + 10 * I, -5 + 2 * I, 15 + 6 * I, 1 + 6 * I);
  SUCCEEDS(clq_syr(stream, CLQ_LOWER, &alpha, new_x(), c = new_c()));
  EQUALS(c, type, 2, -9 + 5 * I, 2 * I, 3 + 15 * I, 22 + 9 * I);
  SUCCEEDS(clq_her(stream, CLQ_UPPER, 2, new_x(), c = new_c()));
  EQUALS(c, type, 2, 11, 6 + 14 * I, 3, 22);
  SUCCEEDS(clq_syr2(stream, CLQ_UPPER, &alpha, new_x(), new_y(), c = new_c()));
  EQUALS(c, type, 2, 1 + 20 * I, 17 + 8 * I, 3, 10 - 12 * I);
  SUCCEEDS(clq_her2(stream, CLQ_LOWER, &alpha, new_x(), new_y(), c = new_c()));
  EQUALS(c, type, 2, 1, 2 * I, 10 + 6 * I, -2);
}

static void products_of_matrices_are_exact(void) {
  clq_matrix* c = NULL;
  SUCCEEDS(clq_gemm(stream, &alpha, new_a(), new_b(), &beta, c = new_c()));
  EQUALS(c, type, 2, 7 + 7 * I, 3 + 5 * I, 15 + 23 * I, -17 + 43 * I);
  SUCCEEDS(clq_symm(stream, CLQ_LEFT, CLQ_UPPER, &alpha, new_a(), new_b(), &beta, c = new_c()));
  EQUALS(c, type, 2, 7 + 7 * I, 3 + 5 * I, 9 + 25 * I, -18 + 40 * I);
  SUCCEEDS(clq_hemm(stream, CLQ_RIGHT, CLQ_LOWER, &alpha, new_a(), new_b(), &beta, c = new_c()));
  EQUALS(c, type, 2, 2 + 12 * I, 4 + 8 * I, 21 + 11 * I, 6 + 12 * I);
  SUCCEEDS(clq_trmm(stream, CLQ_RIGHT, CLQ_UPPER, CLQ_NON_UNIT, &alpha, new_a(), c = new_b()));
  EQUALS(c, type, 2, 2 + 6 * I, 0, 4 + 2 * I, -6 + 22 * I);
  SUCCEEDS(clq_trsm(stream, CLQ_LEFT, CLQ_LOWER, CLQ_UNIT, &alpha, new_a(), c = new_b()));
  EQUALS(c, type, 2, 4 + 2 * I, -1 + 2 * I, -11 - 3 * I, 7 - 4 * I);
}

static void rank_updates_are_exact(void) {
  clq_matrix* c = NULL;
  SUCCEEDS(clq_syrk(stream, CLQ_UPPER, &alpha, new_a(), &beta, c = new_c()));
  EQUALS(c, type, 2, 5 + 11 * I, -8 + 22 * I, 3, -14 - 8 * I);
  SUCCEEDS(clq_herk(stream, CLQ_LOWER, 2, new_a(), -3, c = new_c()));
  EQUALS(c, type, 2, 9, 2 * I, -5 + 8 * I, 40);
  SUCCEEDS(clq_syr2k(stream, CLQ_LOWER, &alpha, new_a(), new_b(), &beta, c = new_c()));
  EQUALS(c, type, 2, -1 + 23 * I, 2 * I, 19 + 15 * I, -12 + 48 * I);
  SUCCEEDS(clq_her2k(stream, CLQ_UPPER, &alpha, new_a(), new_b(), -3, c = new_c()));
  EQUALS(c, type, 2, 5, 32 - 2 * I, 3, -24);
}

static void one_gemm_serves_the_four_types(void) {
  for (clq_type each = CLQ_FLOAT; each <= CLQ_COMPLEX_DOUBLE; ++each) {
    const clq_matrix* a = MATRIX(each, 2, 1, 2, 3, 4);
    clq_matrix* c = MATRIX(each, 2, 1, 0, 0, 1);
    SUCCEEDS(clq_gemm(stream, &(clq_scalar){2, 0}, a, a, &(clq_scalar){-1, 0}, c));
    EQUALS(c, each, 2, 13, 20, 30, 43);
  }
}

static void the_16_bit_types_are_summed_in_float(void) {
  const clq_type types[] = {CLQ_HALF, CLQ_BFLOAT16};
  const uint16_t bits_of_seven[] = {0x4700, 0x40e0};
  for (size_t index = 0; index < 2; ++index) {
    clq_matrix* a = zeros(types[index], 2, 2);
    clq_matrix* narrow = zeros(types[index], 2, 2);
    clq_matrix* wide = zeros(CLQ_FLOAT, 2, 2);
    SUCCEEDS(clq_copy(stream, MATRIX(CLQ_FLOAT, 2, 1, 2, 3, 4), a));
    SUCCEEDS(clq_gemm(stream, &(clq_scalar){1, 0}, a, a, &(clq_scalar){0, 0}, wide));
    EQUALS(wide, CLQ_FLOAT, 2, 7, 10, 15, 22);
    SUCCEEDS(clq_gemm(stream, &(clq_scalar){1, 0}, a, a, &(clq_scalar){0, 0}, narrow));
    uint16_t bits[4] = {0};
    SUCCEEDS(clq_matrix_read(narrow, types[index], CLQ_ROW_MAJOR, 4, bits));
    CHECK(bits[0] == bits_of_seven[index]);

    clq_matrix** x = new_slot();
    clq_scalar product = {0, 0};
    SUCCEEDS(clq_matrix_row(a, 1, x));
    SUCCEEDS(clq_dot(stream, *x, *x, &product));
    CHECK(product.real == 25 && product.imag == 0);
  }
}

void run_blas_tests(void) {
  RUN(copies_convert_and_take_triangles);
  RUN(the_element_wise_routines_are_exact);
  RUN(reductions_return_their_values);
  RUN(matrices_times_vectors_are_exact);
  RUN(outer_products_are_exact);
  RUN(products_of_matrices_are_exact);
  RUN(rank_updates_are_exact);
  RUN(one_gemm_serves_the_four_types);
  RUN(the_16_bit_types_are_summed_in_float);
}
