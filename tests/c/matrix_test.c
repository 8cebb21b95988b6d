// Contexts, placements, views and borrowed memory.
#include <string.h>

#include "support.h"

static const clq_scalar one = {1, 0};
static const clq_scalar zero = {0, 0};

// Programs in other languages have these numbers written into them.
static void constants_keep_their_values(void) {
  CHECK(CLQ_SUCCESS == 0 && CLQ_INVALID_ARGUMENT == 1 && CLQ_NO_DEVICE == 2 && CLQ_OUT_OF_MEMORY == 3);
  CHECK(CLQ_DEVICE_FAILURE == 4 && CLQ_NUMERICAL == 5 && CLQ_FORKED == 6);
  CHECK(CLQ_ROW_MAJOR == 101 && CLQ_COLUMN_MAJOR == 102);
  CHECK(CLQ_NO_TRANSPOSE == 111 && CLQ_TRANSPOSE == 112 && CLQ_CONJUGATE_TRANSPOSE == 113);
  CHECK(CLQ_UPPER == 121 && CLQ_LOWER == 122 && CLQ_NON_UNIT == 131 && CLQ_UNIT == 132);
  CHECK(CLQ_LEFT == 141 && CLQ_RIGHT == 142);
  CHECK(CLQ_FLOAT == 201 && CLQ_DOUBLE == 202 && CLQ_COMPLEX_FLOAT == 203 && CLQ_COMPLEX_DOUBLE == 204);
  CHECK(CLQ_HALF == 205 && CLQ_BFLOAT16 == 206 && CLQ_INT64 == 207);
  CHECK(CLQ_MATH_DEFAULT == 301 && CLQ_MATH_FULL == 302 && CLQ_MATH_TF32 == 303 && CLQ_MATH_EMULATED == 304);
  CHECK(CLQ_COLUMNS == 311 && CLQ_ROWS == 312);
  CHECK(CLQ_NORM_ONE == 321 && CLQ_NORM_INFINITY == 322 && CLQ_NORM_MAX == 323 && CLQ_NORM_FROBENIUS == 324);
  CHECK(CLQ_SVD_THIN == 331 && CLQ_SVD_FULL == 332 && CLQ_REPRODUCIBLE == 1);
  CHECK(sizeof(clq_scalar) == 16 && offsetof(clq_scalar, imag) == 8);
}

static void the_library_tells_its_version_and_devices(void) {
  int64_t version = 0;
  SUCCEEDS(clq_version(&version));
  CHECK(version == CLQUILT_VERSION);
  int64_t count = 0;
  SUCCEEDS(clq_context_device_count(context, &count));
  CHECK(count == 2);
  const char* name = NULL;
  SUCCEEDS(clq_context_device_name(context, 1, &name));
  CHECK(strlen(name) > 0);
}

static void a_new_matrix_knows_its_type_and_shape_and_is_zero(void) {
  for (clq_type type = CLQ_FLOAT; type <= CLQ_INT64; ++type) {
    const clq_matrix* matrix = zeros(type, 2, 3);
    clq_type its_type = 0;
    int64_t rows = 0;
    int64_t cols = 0;
    SUCCEEDS(clq_matrix_type(matrix, &its_type));
    SUCCEEDS(clq_matrix_shape(matrix, &rows, &cols));
    CHECK(its_type == type && rows == 2 && cols == 3);
  }
  EQUALS(zeros(CLQ_DOUBLE, 2, 2), CLQ_DOUBLE, 2, 0, 0, 0, 0);
}

static void values_are_packed_in_either_layout(void) {
  clq_matrix* matrix = zeros(CLQ_DOUBLE, 2, 3);
  double values[] = {1, 2, 3, 4, 5, 6};
  SUCCEEDS(clq_matrix_write(matrix, CLQ_DOUBLE, CLQ_COLUMN_MAJOR, 6, values));
  EQUALS(matrix, CLQ_DOUBLE, 3, 1, 3, 5, 2, 4, 6);
  SUCCEEDS(clq_matrix_read(MATRIX(CLQ_DOUBLE, 2, 7, 8, 9, 10), CLQ_DOUBLE, CLQ_COLUMN_MAJOR, 4, values));
  CHECK(values[0] == 7 && values[1] == 9 && values[2] == 8 && values[3] == 10 && values[4] == 5);
  SUCCEEDS(clq_matrix_read(zeros(CLQ_DOUBLE, 0, 3), CLQ_DOUBLE, CLQ_COLUMN_MAJOR, 0, NULL));
}

static void a_product_takes_every_placement(void) {
  const int64_t backwards[] = {1, 0};
  clq_matrix** a = new_slot();
  clq_matrix** b = new_slot();
  clq_matrix** c = new_slot();
  SUCCEEDS(clq_matrix_create_pinned(context, CLQ_DOUBLE, 2, 2, a));
  SUCCEEDS(clq_matrix_create_spread(context, 0, NULL, CLQ_COLUMNS, 0, CLQ_DOUBLE, 2, 2, b));
  SUCCEEDS(clq_matrix_create_spread(context, 2, backwards, CLQ_ROWS, 1, CLQ_DOUBLE, 2, 2, c));
  SUCCEEDS(clq_copy(stream, MATRIX(CLQ_DOUBLE, 2, 1, 2, 3, 4), *a));
  SUCCEEDS(clq_copy(stream, MATRIX(CLQ_DOUBLE, 2, 5, 6, 7, 8), *b));
  SUCCEEDS(clq_gemm(stream, &one, *a, *b, &zero, *c));
  EQUALS(*c, CLQ_DOUBLE, 2, 19, 22, 43, 50);
}

static void views_name_the_same_elements(void) {
  const clq_type type = CLQ_COMPLEX_DOUBLE;
  const clq_matrix* matrix = MATRIX(type, 3, 1, 2 * I, 3, 4, 5, 6);
  clq_matrix** view = new_slot();
  SUCCEEDS(clq_matrix_transpose(matrix, view));
  EQUALS(*view, type, 2, 1, 4, 2 * I, 5, 3, 6);
  EQUALS(adjoint_of(matrix), type, 2, 1, 4, -2 * I, 5, 3, 6);
  SUCCEEDS(clq_matrix_block(matrix, 0, 1, 1, 2, view = new_slot()));
  EQUALS(*view, type, 2, 2 * I, 3);
  SUCCEEDS(clq_matrix_column(matrix, 2, view = new_slot()));
  EQUALS(*view, type, 1, 3, 6);
  SUCCEEDS(clq_matrix_row(matrix, 1, view = new_slot()));
  const clq_matrix* row = *view;
  EQUALS(row, type, 1, 4, 5, 6);
  SUCCEEDS(clq_matrix_slice(row, 2, 2, -2, view = new_slot()));
  EQUALS(*view, type, 1, 6, 4);
  SUCCEEDS(clq_matrix_diagonal(matrix, view = new_slot()));
  SUCCEEDS(clq_fill(stream, &(clq_scalar){7, 1}, *view));
  EQUALS(matrix, type, 3, 7 + I, 2 * I, 3, 4, 7 + I, 6);
}

static void borrowed_arrays_are_operands_in_place(void) {
  const double a_by_rows[] = {1, 2, -1, 3, 4};
  double c_by_columns[] = {-1, -1, -1, -1, -1};
  clq_matrix** a = new_slot();
  clq_matrix** c = new_slot();
  SUCCEEDS(clq_matrix_borrow_const(a_by_rows, CLQ_DOUBLE, 2, 2, CLQ_ROW_MAJOR, 3, a));
  SUCCEEDS(clq_matrix_borrow(c_by_columns, CLQ_DOUBLE, 2, 2, CLQ_COLUMN_MAJOR, 3, c));
  SUCCEEDS(clq_gemm(stream, &one, *a, *a, &zero, *c));
  const double expected[] = {7, 15, -1, 10, 22};
  for (size_t index = 0; index < 5; ++index) CHECK(c_by_columns[index] == expected[index]);
  REJECTED(clq_fill(stream, &one, adjoint_of(*a)), "x is read-only");
}

static void an_empty_borrowed_input_leaves_the_output_scaled(void) {
  clq_matrix** a = new_slot();
  SUCCEEDS(clq_matrix_borrow(NULL, CLQ_DOUBLE, 2, 0, CLQ_COLUMN_MAJOR, 0, a));
  clq_matrix* c = MATRIX(CLQ_DOUBLE, 2, 1, 2, 3, 4);
  SUCCEEDS(clq_gemm(stream, &one, *a, adjoint_of(*a), &(clq_scalar){2, 0}, c));
  EQUALS(c, CLQ_DOUBLE, 2, 2, 4, 6, 8);
}

static void handles_may_be_destroyed_in_any_order(void) {
  const int64_t device = 1;
  clq_context* own_context = NULL;
  clq_stream* own_stream = NULL;
  clq_matrix* whole = NULL;
  clq_matrix** column = new_slot();
  SUCCEEDS(clq_context_create("", 0, &own_context));
  SUCCEEDS(clq_stream_create(own_context, 1, &device, CLQ_MATH_DEFAULT, CLQ_REPRODUCIBLE, &own_stream));
  SUCCEEDS(clq_matrix_create(own_context, device, CLQ_DOUBLE, 2, 2, &whole));
  SUCCEEDS(clq_context_destroy(own_context));
  SUCCEEDS(clq_matrix_column(whole, 1, column));
  SUCCEEDS(clq_fill(own_stream, &one, whole));
  SUCCEEDS(clq_matrix_destroy(whole));
  SUCCEEDS(clq_stream_destroy(own_stream));
  EQUALS(*column, CLQ_DOUBLE, 1, 1, 1);
  REJECTED(clq_fill(stream, &one, *column), "x (2 x 1) belongs to another Context");
  SUCCEEDS(clq_context_destroy(NULL));
  SUCCEEDS(clq_stream_destroy(NULL));
  SUCCEEDS(clq_matrix_destroy(NULL));
}

void run_matrix_tests(void) {
  RUN(constants_keep_their_values);
  RUN(the_library_tells_its_version_and_devices);
  RUN(a_new_matrix_knows_its_type_and_shape_and_is_zero);
  RUN(values_are_packed_in_either_layout);
  RUN(a_product_takes_every_placement);
  RUN(views_name_the_same_elements);
  RUN(borrowed_arrays_are_operands_in_place);
  RUN(an_empty_borrowed_input_leaves_the_output_scaled);
  RUN(handles_may_be_destroyed_in_any_order);
}
