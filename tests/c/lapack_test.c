// Factorizations, solvers and decompositions of matrices whose answers are known.
#include <math.h>

#include "support.h"

// left^H a right
static clq_matrix* projected(const clq_matrix* left, const clq_matrix* a, const clq_matrix* right) {
  const clq_scalar one = {1, 0};
  const clq_scalar zero = {0, 0};
  int64_t inner = 0;
  int64_t rows = 0;
  int64_t cols = 0;
  SUCCEEDS(clq_matrix_shape(right, &inner, &cols));
  SUCCEEDS(clq_matrix_shape(left, &inner, &rows));
  clq_matrix* a_right = zeros(CLQ_COMPLEX_DOUBLE, inner, cols);
  clq_matrix* result = zeros(CLQ_COMPLEX_DOUBLE, rows, cols);
  SUCCEEDS(clq_gemm(stream, &one, a, right, &zero, a_right));
  SUCCEEDS(clq_gemm(stream, &one, adjoint_of(left), a_right, &zero, result));
  return result;
}

static void cholesky_factors_solves_and_inverts_in_one_triangle(void) {
  clq_matrix* a = MATRIX(CLQ_DOUBLE, 2, 4, 2, -9, 5);
  clq_matrix* b = VECTOR(CLQ_DOUBLE, 8, 12);
  clq_matrix** x = new_slot();
  SUCCEEDS(clq_solve_positive_definite(stream, CLQ_UPPER, a, b, NULL, x));
  NEAR(*x, CLQ_DOUBLE, 1, 1, 2);
  SUCCEEDS(clq_potrf(stream, CLQ_UPPER, a, NULL));
  NEAR(a, CLQ_DOUBLE, 2, 2, 1, -9, 2);
  SUCCEEDS(clq_potrs(stream, CLQ_UPPER, a, b));
  NEAR(b, CLQ_DOUBLE, 1, 1, 2);
  SUCCEEDS(clq_potri(stream, CLQ_UPPER, a, NULL));
  NEAR(a, CLQ_DOUBLE, 2, 0.3125, -0.125, -9, 0.25);
}

static void lu_factors_solves_and_inverts(void) {
  clq_matrix* a = MATRIX(CLQ_DOUBLE, 2, 1, 2, 4, 4);
  clq_matrix* pivots = zeros(CLQ_INT64, 2, 1);
  clq_matrix* b = VECTOR(CLQ_DOUBLE, 5, 12);
  SUCCEEDS(clq_getrf(stream, a, pivots, NULL));
  NEAR(a, CLQ_DOUBLE, 2, 4, 4, 0.25, 1);
  EQUALS(pivots, CLQ_INT64, 1, 1, 1);
  SUCCEEDS(clq_getrs(stream, CLQ_NO_TRANSPOSE, a, pivots, b));
  NEAR(b, CLQ_DOUBLE, 1, 1, 2);
  SUCCEEDS(clq_getri(stream, a, pivots, NULL));
  NEAR(a, CLQ_DOUBLE, 2, -1, 0.5, 1, -0.25);
}

static void getrs_transposes_with_or_without_conjugating(void) {
  const clq_matrix* factors = MATRIX(CLQ_COMPLEX_DOUBLE, 2, I, 2, 0, 1);
  const clq_matrix* pivots = VECTOR(CLQ_INT64, 0, 1);
  clq_matrix* b = NULL;
  SUCCEEDS(clq_getrs(stream, CLQ_TRANSPOSE, factors, pivots, b = VECTOR(CLQ_COMPLEX_DOUBLE, 1, 0)));
  NEAR(b, CLQ_COMPLEX_DOUBLE, 1, -I, 2 * I);
  SUCCEEDS(clq_getrs(stream, CLQ_CONJUGATE_TRANSPOSE, factors, pivots, b = VECTOR(CLQ_COMPLEX_DOUBLE, 1, 0)));
  NEAR(b, CLQ_COMPLEX_DOUBLE, 1, I, -2 * I);
}

static clq_matrix* new_tall(void) { return MATRIX(CLQ_DOUBLE, 2, 3, 5, 4, 0, 0, 3); }

static void qr_gives_r_and_applies_or_forms_q(void) {
  clq_matrix* a = new_tall();
  clq_matrix* tau = zeros(CLQ_DOUBLE, 2, 1);
  clq_matrix* r = zeros(CLQ_DOUBLE, 3, 2);
  SUCCEEDS(clq_geqrf(stream, a, tau));
  SUCCEEDS(clq_copy_triangle(stream, CLQ_UPPER, a, r));
  NEAR(r, CLQ_DOUBLE, 2, -5, -3, 0, 5, 0, 0);
  SUCCEEDS(clq_ormqr(stream, CLQ_LEFT, CLQ_TRANSPOSE, a, tau, r = new_tall()));
  NEAR(r, CLQ_DOUBLE, 2, -5, -3, 0, 5, 0, 0);
  SUCCEEDS(clq_ormqr(stream, CLQ_RIGHT, CLQ_NO_TRANSPOSE, a, tau, r = adjoint_of(new_tall())));
  NEAR(r, CLQ_DOUBLE, 3, -5, 0, 0, -3, 5, 0);
  SUCCEEDS(clq_orgqr(stream, a, tau));
  NEAR(a, CLQ_DOUBLE, 2, -0.6, 0.64, -0.8, -0.48, 0, 0.6);
}

static void solvers_return_new_matrices_and_keep_their_inputs(void) {
  const clq_matrix* a = MATRIX(CLQ_DOUBLE, 2, 1, 2, 4, 4);
  clq_matrix** x = new_slot();
  SUCCEEDS(clq_solve(stream, a, MATRIX(CLQ_DOUBLE, 2, 5, 1, 12, 4), NULL, x));
  NEAR(*x, CLQ_DOUBLE, 2, 1, 1, 2, 0);
  SUCCEEDS(clq_inverse(stream, a, NULL, x = new_slot()));
  NEAR(*x, CLQ_DOUBLE, 2, -1, 0.5, 1, -0.25);
  EQUALS(a, CLQ_DOUBLE, 2, 1, 2, 4, 4);

  const double heights[] = {1, 0, 5};
  clq_matrix** b = new_slot();
  SUCCEEDS(clq_matrix_borrow_const(heights, CLQ_DOUBLE, 3, 1, CLQ_COLUMN_MAJOR, 0, b));
  SUCCEEDS(clq_least_squares(stream, MATRIX(CLQ_DOUBLE, 2, 1, 0, 1, 1, 1, 2), *b, NULL, x = new_slot()));
  SUCCEEDS(clq_scal(stream, &(clq_scalar){2, 0}, *x));  // a result is writable, though b is not
  NEAR(*x, CLQ_DOUBLE, 1, 0, 4);
}

static void minimum_norm_follows_its_cutoff(void) {
  const clq_matrix* a = MATRIX(CLQ_DOUBLE, 2, 4, 0, 0, 1);
  const clq_matrix* b = VECTOR(CLQ_DOUBLE, 4, 3);
  clq_matrix** x = new_slot();
  int64_t rank = 0;
  SUCCEEDS(clq_minimum_norm(stream, a, b, -1, NULL, x, &rank));
  NEAR(*x, CLQ_DOUBLE, 1, 1, 3);
  CHECK(rank == 2);
  SUCCEEDS(clq_minimum_norm(stream, a, b, 0.5, NULL, x = new_slot(), &rank));
  NEAR(*x, CLQ_DOUBLE, 1, 1, 0);
  CHECK(rank == 1);
  REJECTED(clq_minimum_norm(stream, a, b, NAN, NULL, new_slot(), &rank), "cutoff");
}

static void determinants_and_rcond_return_their_values(void) {
  const clq_matrix* a = MATRIX(CLQ_DOUBLE, 2, 1, 2, 4, 4);
  clq_scalar scalar = {0, 1};
  double value = 0;
  SUCCEEDS(clq_det(stream, a, &scalar));
  CHECK(is_near(scalar.real, -4) && scalar.imag == 0);
  SUCCEEDS(clq_rcond(stream, a, &value));
  CHECK(is_near(value, 1.0 / 12));
  SUCCEEDS(clq_slogdet(stream, MATRIX(CLQ_COMPLEX_DOUBLE, 2, 2 * I, 1, 0, 4), &scalar, &value));
  CHECK(scalar.real == 0 && is_near(scalar.imag, 1) && is_near(value, log(8)));
  SUCCEEDS(clq_det(stream, VECTOR(CLQ_DOUBLE, NAN), &scalar));
  CHECK(isnan(scalar.real) && scalar.imag == 0);
}

static void eigenvectors_make_a_hermitian_matrix_diagonal(void) {
  const clq_matrix* a = MATRIX(CLQ_COMPLEX_DOUBLE, 2, 2, I, 9, 2);
  const clq_matrix* whole = MATRIX(CLQ_COMPLEX_DOUBLE, 2, 2, I, -I, 2);
  clq_matrix** values = new_slot();
  clq_matrix** vectors = new_slot();
  SUCCEEDS(clq_eigh(stream, CLQ_UPPER, a, NULL, NULL, values, vectors));
  NEAR(*values, CLQ_DOUBLE, 1, 1, 3);
  NEAR(projected(*vectors, whole, *vectors), CLQ_COMPLEX_DOUBLE, 2, 1, 0, 0, 3);

  const clq_matrix* b = MATRIX(CLQ_COMPLEX_DOUBLE, 2, 4, 0, 9, 4);
  SUCCEEDS(clq_eigh(stream, CLQ_UPPER, a, b, NULL, values = new_slot(), vectors = new_slot()));
  NEAR(*values, CLQ_DOUBLE, 1, 0.25, 0.75);
  NEAR(projected(*vectors, whole, *vectors), CLQ_COMPLEX_DOUBLE, 2, 0.25, 0, 0, 0.75);

  SUCCEEDS(clq_eigvalsh(stream, CLQ_LOWER, a, NULL, values = new_slot()));
  NEAR(*values, CLQ_DOUBLE, 1, -7, 11);
}

static void singular_vectors_make_any_matrix_diagonal(void) {
  const clq_matrix* a = MATRIX(CLQ_COMPLEX_DOUBLE, 2, 0, 3 * I, 2, 0, 0, 4);
  clq_matrix** u = new_slot();
  clq_matrix** s = new_slot();
  clq_matrix** v = new_slot();
  SUCCEEDS(clq_svd(stream, CLQ_SVD_THIN, a, NULL, u, s, v));
  NEAR(*s, CLQ_DOUBLE, 1, 5, 2);
  NEAR(projected(*u, a, *v), CLQ_COMPLEX_DOUBLE, 2, 5, 0, 0, 2);
  SUCCEEDS(clq_svd(stream, CLQ_SVD_FULL, a, NULL, u = new_slot(), new_slot(), v = new_slot()));
  NEAR(projected(*u, a, *v), CLQ_COMPLEX_DOUBLE, 2, 5, 0, 0, 2, 0, 0);
  SUCCEEDS(clq_svdvals(stream, a, NULL, s = new_slot()));
  NEAR(*s, CLQ_DOUBLE, 1, 5, 2);
}

void run_lapack_tests(void) {
  RUN(cholesky_factors_solves_and_inverts_in_one_triangle);
  RUN(lu_factors_solves_and_inverts);
  RUN(getrs_transposes_with_or_without_conjugating);
  RUN(qr_gives_r_and_applies_or_forms_q);
  RUN(solvers_return_new_matrices_and_keep_their_inputs);
  RUN(minimum_norm_follows_its_cutoff);
  RUN(determinants_and_rcond_return_their_values);
  RUN(eigenvectors_make_a_hermitian_matrix_diagonal);
  RUN(singular_vectors_make_any_matrix_diagonal);
}
