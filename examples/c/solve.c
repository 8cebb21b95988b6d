// Forms a^T a on a device, and solves a system with it.
#include <clquilt/clquilt.h>
#include <stdio.h>
#include <stdlib.h>

static void check(clq_status status) {
  if (status == CLQ_SUCCESS) return;
  fprintf(stderr, "%s\n", clq_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  const double a_values[] = {2, 1, 0, 2, 0, 0};  // 3 x 2, row by row
  const double b_values[] = {8, 12};
  const clq_scalar one = {1, 0}, zero = {0, 0};

  clq_context* context;
  clq_stream* stream;
  check(clq_context_create(NULL, 0, &context));  // every device, or those that CLQUILT_DEVICES names
  check(clq_stream_create(context, 0, NULL, CLQ_MATH_DEFAULT, 0, &stream));

  clq_matrix *a, *a_t, *gram, *b, *x;
  check(clq_matrix_create(context, 0, CLQ_DOUBLE, 3, 2, &a));  // on device 0
  check(clq_matrix_create(context, 0, CLQ_DOUBLE, 2, 2, &gram));
  check(clq_matrix_write(a, CLQ_DOUBLE, CLQ_ROW_MAJOR, 6, a_values));
  check(clq_matrix_transpose(a, &a_t));  // a view, not a copy
  check(clq_matrix_borrow_const(b_values, CLQ_DOUBLE, 2, 1, CLQ_COLUMN_MAJOR, 0, &b));

  check(clq_gemm(stream, &one, a_t, a, &zero, gram));  // returns at once
  check(clq_solve_positive_definite(stream, CLQ_LOWER, gram, b, NULL, &x));

  double x_values[2];
  check(clq_matrix_read(x, CLQ_DOUBLE, CLQ_COLUMN_MAJOR, 2, x_values));
  printf("x = %g, %g\n", x_values[0], x_values[1]);

  clq_matrix* matrices[] = {a, a_t, gram, b, x};
  for (int i = 0; i < 5; ++i) clq_matrix_destroy(matrices[i]);
  clq_stream_destroy(stream);
  clq_context_destroy(context);
  const double error[] = {x_values[0] - 1, x_values[1] - 2};
  return error[0] * error[0] + error[1] * error[1] < 1e-28 ? EXIT_SUCCESS : EXIT_FAILURE;
}
