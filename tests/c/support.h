// What the C tests share. Values are listed row by row. The first check that fails ends the program.
#pragma once

#include <clquilt/clquilt.h>
#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

// On two devices.
extern clq_context* context;
extern clq_stream* stream;

#define RUN(test) run_test(#test, test)
void run_test(const char* name, void (*test)(void));

typedef struct Place {
  const char* file;
  int line;
} Place;
#define HERE ((Place){__FILE__, __LINE__})

#define CHECK(condition) check(HERE, condition, #condition)
#define SUCCEEDS(call) check(HERE, (call) == CLQ_SUCCESS, #call)
// The message must start with the function's name, and hold the words.
#define FAILS(call, status, words) check_failure(HERE, #call, call, status, words)
#define REJECTED(call, words) FAILS(call, CLQ_INVALID_ARGUMENT, words)
void check(Place place, bool holds, const char* text);
void check_failure(Place place, const char* call, clq_status status, clq_status expected, const char* words);

#define VALUES(...)                      \
  (const double complex[]){__VA_ARGS__}, \
      sizeof((const double complex[]){__VA_ARGS__}) / sizeof(double complex)

// A null handle, which is destroyed when the test ends.
clq_matrix** new_slot(void);

// These are on the first device, and are destroyed when the test ends.
clq_matrix* zeros(clq_type type, int64_t rows, int64_t cols);
#define MATRIX(type, cols, ...) matrix_of(type, cols, VALUES(__VA_ARGS__))
#define VECTOR(type, ...) MATRIX(type, 1, __VA_ARGS__)
clq_matrix* matrix_of(clq_type type, int64_t cols, const double complex* values, size_t count);
clq_matrix* adjoint_of(const clq_matrix* matrix);

// The matrix has that type, that shape, and exactly those values.
#define EQUALS(matrix, type, cols, ...) check_values(HERE, matrix, type, cols, VALUES(__VA_ARGS__), false)
// The same, within 30 double epsilons of the largest value.
#define NEAR(matrix, type, cols, ...) check_values(HERE, matrix, type, cols, VALUES(__VA_ARGS__), true)
void check_values(Place place, const clq_matrix* matrix, clq_type type, int64_t cols,
                  const double complex* expected, size_t count, bool allows_rounding);
bool is_near(double value, double expected);

void run_argument_tests(void);
void run_blas_tests(void);
void run_error_tests(void);
void run_lapack_tests(void);
void run_matrix_tests(void);
void run_wrap_tests(void);
