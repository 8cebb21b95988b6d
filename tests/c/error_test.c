// The failures that are more than one wrong argument, and what clq_last_error keeps.
#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier)
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static const clq_scalar one = {1, 0};

static bool last_error_is(const char* message) { return strcmp(clq_last_error(), message) == 0; }

static int64_t last_index(void) {
  int64_t index = 77;
  SUCCEEDS(clq_last_error_index(&index));
  return index;
}

static void a_message_names_the_function_once(void) {
  clq_matrix* a = zeros(CLQ_DOUBLE, 2, 3);
  REJECTED(clq_potrf(stream, CLQ_LOWER, a, NULL), "clq_potrf: a is 2 x 3, but must be square");
  REJECTED(clq_matrix_create(context, 0, CLQ_FLOAT, -1, 2, new_slot()), "clq_matrix_create: the size -1 x 2");
  REJECTED(clq_context_adopt(0, NULL, 0, &(clq_context*){NULL}),
           "clq_context_adopt: the list of queues is empty");
  REJECTED(clq_potrf(stream, CLQ_LEFT, a, NULL),
           "clq_potrf: uplo is 141, but must be CLQ_UPPER or CLQ_LOWER");
}

static void sizes_ranges_and_lists_are_checked(void) {
  clq_matrix* a = MATRIX(CLQ_DOUBLE, 2, 1, 2, 3, 4);
  clq_matrix** none = new_slot();
  clq_stream* no_stream = NULL;
  double values[] = {0, 0, 0, 0};
  const int64_t devices[] = {1, 1, 2};
  REJECTED(clq_matrix_read(a, CLQ_FLOAT, CLQ_ROW_MAJOR, 4, values),
           "type is float, but the matrix holds double");
  REJECTED(clq_matrix_read(a, CLQ_DOUBLE, CLQ_ROW_MAJOR, 3, values),
           "count is 3, but the 2 x 2 matrix has 4");
  REJECTED(clq_matrix_write(a, CLQ_DOUBLE, CLQ_ROW_MAJOR, INT64_MIN, values), "count is -");
  REJECTED(clq_matrix_block(a, 1, 1, INT64_MAX, 1, none), "out of range");
  REJECTED(clq_matrix_row(a, -1, none), "-1 is out of range");
  REJECTED(clq_matrix_column(a, 2, none), "2 is out of range");
  REJECTED(clq_matrix_slice(a, 0, 1, 1, none), "matrix is 2 x 2, but must be a vector");
  REJECTED(clq_matrix_borrow(values, CLQ_DOUBLE, 2, 2, CLQ_ROW_MAJOR, 1, none), "ld is 1");
  REJECTED(clq_matrix_wrap(context, 0, NULL, 0, CLQ_DOUBLE, 2, 2, CLQ_ROW_MAJOR, 0, none), "buffer is null");
  REJECTED(clq_matrix_create_spread(context, 0, NULL, CLQ_ROWS, -1, CLQ_DOUBLE, 2, 2, none), "block is -1");
  REJECTED(clq_stream_create(context, -1, devices, CLQ_MATH_FULL, 0, &no_stream), "device_count is -1");
  REJECTED(clq_stream_create(context, 2, devices, CLQ_MATH_FULL, 0, &no_stream), "listed twice");
  REJECTED(clq_stream_create(context, 2, devices + 1, CLQ_MATH_FULL, 0, &no_stream), "devices[1] is 2");
  REJECTED(clq_stream_create(context, 0, NULL, CLQ_MATH_FULL, 2, &no_stream), "flags is 2");
  REJECTED(clq_gemm(stream, &one, a, a, &one, a), "the output c (2 x 2) overlaps the input a");
  REJECTED(clq_getrf(stream, a, zeros(CLQ_INT64, 2, 1), zeros(CLQ_INT64, 2, 1)), "info has 2 elements");
  CHECK(*none == NULL && no_stream == NULL && values[0] == 0);
  EQUALS(a, CLQ_DOUBLE, 2, 1, 2, 3, 4);
}

static void types_that_do_not_go_together_are_refused(void) {
  const clq_type pairs[][2] = {{CLQ_COMPLEX_DOUBLE, CLQ_DOUBLE},
                               {CLQ_HALF, CLQ_BFLOAT16},
                               {CLQ_DOUBLE, CLQ_HALF},
                               {CLQ_HALF, CLQ_COMPLEX_FLOAT},
                               {CLQ_FLOAT, CLQ_INT64}};
  for (size_t index = 0; index < 5; ++index)
    REJECTED(clq_copy(stream, zeros(pairs[index][0], 1, 1), zeros(pairs[index][1], 1, 1)),
             "does not convert");
  const clq_matrix* halves = zeros(CLQ_HALF, 1, 1);
  clq_matrix* doubles = zeros(CLQ_DOUBLE, 1, 1);
  REJECTED(clq_gemm(stream, &one, halves, halves, &one, doubles), "c holds double, but a holds half");
  REJECTED(clq_dotc(stream, halves, halves, &(clq_scalar){0, 0}),
           "x holds half, but must hold float, double");
  REJECTED(clq_eigh(stream, CLQ_LOWER, doubles, halves, NULL, new_slot(), new_slot()), "b holds half");

  clq_matrix** read_only = new_slot();
  const double value = 1;
  SUCCEEDS(clq_matrix_borrow_const(&value, CLQ_DOUBLE, 1, 1, CLQ_ROW_MAJOR, 0, read_only));
  REJECTED(clq_matrix_write(*read_only, CLQ_DOUBLE, CLQ_ROW_MAJOR, 1, &(double){2}), "matrix is read-only");
  REJECTED(clq_copy_triangle(stream, CLQ_LOWER, doubles, *read_only), "target is read-only");
}

static clq_matrix* new_singular(void) { return MATRIX(CLQ_DOUBLE, 2, 1, 0, 0, 0); }

static void a_failing_column_gives_a_status_and_no_result(void) {
  clq_matrix** x = new_slot();
  FAILS(clq_solve(stream, new_singular(), VECTOR(CLQ_DOUBLE, 1, 1), NULL, x), CLQ_NUMERICAL, "column 1");
  CHECK(last_index() == 1 && *x == NULL);
  FAILS(clq_svd(stream, CLQ_SVD_THIN, VECTOR(CLQ_DOUBLE, NAN), NULL, x, x, x), CLQ_NUMERICAL, "NaN");
  CHECK(last_index() == 0 && *x == NULL);
  REJECTED(clq_stream_wait(NULL), "stream is null");
  CHECK(last_index() == -1);
}

// Whether the call has left that value in `info`, which is then cleared.
static bool has_left(int64_t value, clq_status status, int64_t* info) {
  const bool is_right = status == CLQ_SUCCESS && *info == value;
  *info = 0;
  return is_right;
}

static void with_info_a_failing_column_is_no_error(void) {
  int64_t column = 0;
  int64_t rank = 0;
  clq_matrix** slot = new_slot();
  SUCCEEDS(clq_matrix_borrow(&column, CLQ_INT64, 1, 1, CLQ_COLUMN_MAJOR, 0, slot));
  clq_matrix* info = *slot;
  const clq_matrix* a = new_singular();
  const clq_matrix* b = VECTOR(CLQ_DOUBLE, 1, 1);
  const clq_matrix* not_finite = MATRIX(CLQ_DOUBLE, 2, 1, 0, 0, NAN);
  clq_matrix* pivots = zeros(CLQ_INT64, 2, 1);
  CHECK(has_left(2, clq_potrf(stream, CLQ_LOWER, new_singular(), info), &column));
  CHECK(has_left(2, clq_potri(stream, CLQ_LOWER, new_singular(), info), &column));
  CHECK(has_left(2, clq_getrf(stream, new_singular(), pivots, info), &column));
  CHECK(has_left(2, clq_getri(stream, new_singular(), pivots, info), &column));
  CHECK(has_left(2, clq_solve(stream, a, b, info, new_slot()), &column));
  CHECK(has_left(2, clq_solve_positive_definite(stream, CLQ_LOWER, a, b, info, new_slot()), &column));
  CHECK(has_left(2, clq_least_squares(stream, a, b, info, new_slot()), &column));
  CHECK(has_left(2, clq_inverse(stream, a, info, new_slot()), &column));
  CHECK(has_left(2, clq_minimum_norm(stream, not_finite, b, -1, info, new_slot(), &rank), &column));
  CHECK(has_left(2, clq_eigvalsh(stream, CLQ_LOWER, not_finite, info, new_slot()), &column));
  CHECK(has_left(2, clq_svdvals(stream, not_finite, info, new_slot()), &column));
}

static void a_failure_found_later_reaches_the_wait_once(void) {
  clq_matrix* b = VECTOR(CLQ_DOUBLE, 1);
  SUCCEEDS(clq_getrs(stream, CLQ_NO_TRANSPOSE, VECTOR(CLQ_DOUBLE, 1), VECTOR(CLQ_INT64, 5), b));
  REJECTED(clq_stream_wait(stream), "getrs");
  SUCCEEDS(clq_stream_wait(stream));
  REJECTED(clq_matrix_read(b, CLQ_DOUBLE, CLQ_ROW_MAJOR, 1, &(double){0}), "pivots[0] is 5");
}

static void missing_devices_and_memory_have_statuses(void) {
  clq_context* small = NULL;
  FAILS(clq_context_create("name:none-such", 0, &small), CLQ_NO_DEVICE, "matches no device");
  REJECTED(clq_context_create(NULL, -1, &small), "memory_limit is -1");
  CHECK(small == NULL);
  SUCCEEDS(clq_context_create(NULL, 1 << 20, &small));
  FAILS(clq_matrix_create(small, 0, CLQ_DOUBLE, 1000, 1000, new_slot()), CLQ_OUT_OF_MEMORY,
        "is 1048576 bytes");
  FAILS(clq_matrix_create_pinned(small, CLQ_DOUBLE, INT64_MAX, INT64_MAX, new_slot()), CLQ_OUT_OF_MEMORY,
        "9223372036854775807 x");
  SUCCEEDS(clq_context_destroy(small));
}

static void a_forked_child_is_refused(void) {
  const pid_t child = fork();
  if (child == 0) _exit(clq_stream_wait(stream));
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == CLQ_FORKED);
}

static void* fail_otherwise(void* unused) {
  CHECK(last_error_is(""));
  REJECTED(clq_version(NULL), "version is null");
  return unused;
}

static void a_message_outlasts_successes_and_the_failures_of_other_threads(void) {
  REJECTED(clq_stream_wait(NULL), "stream is null");
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, fail_otherwise, NULL) == 0 && pthread_join(thread, NULL) == 0);
  SUCCEEDS(clq_stream_wait(stream));
  CHECK(last_error_is("clq_stream_wait: stream is null"));
}

static void* read_while_cancelled(void* value) {
  const clq_matrix* a = VECTOR(CLQ_DOUBLE, 2);
  clq_matrix* c = VECTOR(CLQ_DOUBLE, 1);
  pthread_cancel(pthread_self());
  for (int call = 0; call < 20; ++call) SUCCEEDS(clq_gemm(stream, &one, a, a, &one, c));
  SUCCEEDS(clq_matrix_read(c, CLQ_DOUBLE, CLQ_ROW_MAJOR, 1, value));
  int state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  CHECK(state == PTHREAD_CANCEL_ENABLE);
  return NULL;
}

static void a_thread_is_not_cancelled_within_a_call(void) {
  double value = 0;
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, read_while_cancelled, &value) == 0 && pthread_join(thread, NULL) == 0);
  CHECK(value == 81);
}

static void a_long_message_is_cut(void) {
  char selector[5000] = "name:";
  memset(selector + 5, 'x', sizeof selector - 6);
  FAILS(clq_context_create(selector, 0, &(clq_context*){NULL}), CLQ_NO_DEVICE, "name:xxx");
  CHECK(strlen(clq_last_error()) == 2047);
}

void run_error_tests(void) {
  RUN(a_message_names_the_function_once);
  RUN(sizes_ranges_and_lists_are_checked);
  RUN(types_that_do_not_go_together_are_refused);
  RUN(a_failing_column_gives_a_status_and_no_result);
  RUN(with_info_a_failing_column_is_no_error);
  RUN(a_failure_found_later_reaches_the_wait_once);
  RUN(missing_devices_and_memory_have_statuses);
  RUN(a_forked_child_is_refused);
  RUN(a_message_outlasts_successes_and_the_failures_of_other_threads);
  RUN(a_thread_is_not_cancelled_within_a_call);
  RUN(a_long_message_is_cut);
}
