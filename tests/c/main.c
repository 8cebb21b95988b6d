#include <string.h>

#include "support.h"

clq_context* context;
clq_stream* stream;

int main(void) {
  CHECK(strcmp(clq_last_error(), "") == 0);
  SUCCEEDS(clq_context_create(NULL, 0, &context));
  SUCCEEDS(clq_stream_create(context, 0, NULL, CLQ_MATH_FULL, 0, &stream));
  run_argument_tests();
  run_matrix_tests();
  run_wrap_tests();
  run_blas_tests();
  run_lapack_tests();
  run_error_tests();
  SUCCEEDS(clq_stream_destroy(stream));
  SUCCEEDS(clq_context_destroy(context));
  // The leak checker takes what a global points to as alive.
  stream = NULL;
  context = NULL;
  return 0;
}
