// A BLAS that computes nothing, at a chosen rate, and a caller of it. It is built for each width of INTEGER.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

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

void dgetrf_(const Integer* /*m*/, const Integer* /*n*/, double* /*a*/, const Integer* /*lda*/,
             Integer* /*pivots*/, Integer* info) {
  *info = 77;
}

int count_calls() { return calls; }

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

// Runs within dlopen.
__attribute__((constructor)) static void square_on_loading() {
  if (std::getenv("MOCK_SQUARES_ON_LOADING") == nullptr) return;
  const std::vector<double> a(400, 1);
  std::vector<double> c = a;
  square(20, a.data(), c.data());
}
