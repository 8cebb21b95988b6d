#include "support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { max_slots = 256, max_values = 16 };

static const double tolerance = 30 * DBL_EPSILON;

static clq_matrix* slots[max_slots];
static size_t used_slots;

// The elements of a matrix of any type but the 16-bit ones.
typedef union Elements {
  float floats[max_values];
  double doubles[max_values];
  float complex complex_floats[max_values];
  double complex complex_doubles[max_values];
  int64_t indices[max_values];
} Elements;

static void set_element(Elements* elements, clq_type type, size_t index, double complex value) {
  if (type == CLQ_FLOAT) elements->floats[index] = (float)creal(value);
  if (type == CLQ_DOUBLE) elements->doubles[index] = creal(value);
  if (type == CLQ_COMPLEX_FLOAT) elements->complex_floats[index] = (float complex)value;
  if (type == CLQ_COMPLEX_DOUBLE) elements->complex_doubles[index] = value;
  if (type == CLQ_INT64) elements->indices[index] = (int64_t)creal(value);
}

static double complex element_at(const Elements* elements, clq_type type, size_t index) {
  if (type == CLQ_FLOAT) return elements->floats[index];
  if (type == CLQ_DOUBLE) return elements->doubles[index];
  if (type == CLQ_COMPLEX_FLOAT) return elements->complex_floats[index];
  if (type == CLQ_COMPLEX_DOUBLE) return elements->complex_doubles[index];
  return (double)elements->indices[index];
}

void run_test(const char* name, void (*test)(void)) {
  puts(name);
  fflush(stdout);
  test();
  SUCCEEDS(clq_stream_wait(stream));
  while (used_slots > 0) {
    SUCCEEDS(clq_matrix_destroy(slots[--used_slots]));
    slots[used_slots] = NULL;
  }
}

void check(Place place, bool holds, const char* text) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\nThe last error is: %s\n", place.file, place.line, text,
          clq_last_error());
  exit(EXIT_FAILURE);
}

void check_failure(Place place, const char* call, clq_status status, clq_status expected, const char* words) {
  const char* message = clq_last_error();
  const size_t name_length = strcspn(call, "(");
  check(place, status == expected, call);
  check(place, strncmp(message, call, name_length) == 0 && message[name_length] == ':', call);
  check(place, strstr(message, words) != NULL, words);
}

clq_matrix** new_slot(void) {
  CHECK(used_slots < max_slots);
  return &slots[used_slots++];
}

clq_matrix* zeros(clq_type type, int64_t rows, int64_t cols) {
  clq_matrix** matrix = new_slot();
  SUCCEEDS(clq_matrix_create(context, 0, type, rows, cols, matrix));
  return *matrix;
}

clq_matrix* matrix_of(clq_type type, int64_t cols, const double complex* values, size_t count) {
  CHECK(count <= max_values);
  Elements elements;
  for (size_t index = 0; index < count; ++index) set_element(&elements, type, index, values[index]);
  clq_matrix* matrix = zeros(type, (int64_t)count / cols, cols);
  SUCCEEDS(clq_matrix_write(matrix, type, CLQ_ROW_MAJOR, (int64_t)count, &elements));
  return matrix;
}

clq_matrix* adjoint_of(const clq_matrix* matrix) {
  clq_matrix** view = new_slot();
  SUCCEEDS(clq_matrix_adjoint(matrix, view));
  return *view;
}

void check_values(Place place, const clq_matrix* matrix, clq_type type, int64_t cols,
                  const double complex* expected, size_t count, bool allows_rounding) {
  CHECK(count <= max_values);
  int64_t its_rows = 0;
  int64_t its_cols = 0;
  Elements elements;
  check(place, clq_matrix_shape(matrix, &its_rows, &its_cols) == CLQ_SUCCESS && its_cols == cols,
        "the shape");
  check(place, clq_matrix_read(matrix, type, CLQ_ROW_MAJOR, (int64_t)count, &elements) == CLQ_SUCCESS,
        "reading");
  double largest = 0;
  for (size_t index = 0; index < count; ++index) largest = fmax(largest, cabs(expected[index]));
  for (size_t index = 0; index < count; ++index) {
    const double complex value = element_at(&elements, type, index);
    char text[100];
    snprintf(text, sizeof text, "value %zu is %.17g%+.17gi", index, creal(value), cimag(value));
    check(place, cabs(value - expected[index]) <= (allows_rounding ? tolerance * largest : 0), text);
  }
}

bool is_near(double value, double expected) { return fabs(value - expected) <= tolerance * fabs(expected); }
