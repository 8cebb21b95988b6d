// A BLAS that computes nothing, at a chosen rate, and a caller of it. It is built for each width of INTEGER.
#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <thread>

namespace {

using Integer = INTEGER;

double seconds_per_term = 0;
int calls = 0;

}  // namespace

extern "C" {

Integer isamax_(const Integer* n, const float* /*x*/, const Integer* /*step*/) { return *n > 0 ? *n : 0; }

// It rejects a bad argument as Octave's xerbla does.
void dgemm_(const char* /*trans_a*/, const char* /*trans_b*/, const Integer* m, const Integer* n,
            const Integer* k, ...) {
  if (*m < 0) throw std::invalid_argument("m is negative");
  ++calls;
  std::this_thread::sleep_for(
      std::chrono::duration<double>(seconds_per_term * static_cast<double>(*m * *n * *k)));
}

void set_seconds_per_term(double seconds) { seconds_per_term = seconds; }

// Calls dgemm_ through the dynamic linker, for c = a a. Returns how often that reached this library.
int square(int size, const double* a, double* c) {
  const int before = calls;
  // In 32 bits, what follows the size would make it negative for a reader of 64.
  const Integer n[2] = {size, -1};
  const double one = 1;
  const double zero = 0;
  dgemm_("N", "N", n, n, n, &one, a, n, a, n, &zero, c, n);
  return calls - before;
}
}
