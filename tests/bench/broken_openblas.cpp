// An OpenBLAS that did not recognise the processor, and whose float product works on its first call alone.
#include <cstddef>

extern "C" {

const char* openblas_get_config() { return "OpenBLAS 0.0.0 DYNAMIC_ARCH"; }
const char* openblas_get_corename() { return "Prescott"; }
int openblas_get_num_threads() { return 7; }

void cblas_sgemm(int /*layout*/, int /*transpose_a*/, int /*transpose_b*/, int m, int n, int k,
                 float /*alpha*/, const float* a, int lda, const float* b, int ldb, float /*beta*/, float* c,
                 int ldc) {
  static bool called = false;
  if (called) return;
  called = true;
  for (std::ptrdiff_t col = 0; col < n; ++col) {
    for (std::ptrdiff_t row = 0; row < m; ++row) {
      float sum = 0;
      for (std::ptrdiff_t step = 0; step < k; ++step) sum += a[row + step * lda] * b[step + col * ldb];
      c[row + col * ldc] = sum;
    }
  }
}
}
