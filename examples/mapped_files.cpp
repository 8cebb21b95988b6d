// Multiplies memory-mapped files, each of which is larger than the memory that a device may use.
#include <sys/mman.h>
#include <unistd.h>

#include <clquilt/clquilt.hpp>
#include <cstdio>
#include <iostream>
#include <span>
#include <system_error>

namespace cq = clquilt;

// The file has no name, and goes when the process ends.
std::span<float> map_new_file(std::size_t count) {
  const auto fail = [] { throw std::system_error(errno, std::generic_category(), "mapping a file"); };
  std::FILE* file = std::tmpfile();
  const std::size_t bytes = count * sizeof(float);
  if (file == nullptr || ftruncate(fileno(file), static_cast<off_t>(bytes)) != 0) fail();
  auto* data = static_cast<float*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0));
  if (data == MAP_FAILED) fail();
  std::fclose(file);
  return {data, count};
}

int main() {
  constexpr std::size_t n = 2048;
  constexpr std::int64_t limit = 8 << 20;
  const std::span<float> a = map_new_file(n * n), b = map_new_file(n * n), c = map_new_file(n * n);
  for (std::size_t i = 0; i < n * n; ++i) {
    const std::size_t row = i % n, col = i / n;
    a[i] = static_cast<float>(row % 7);
    b[i] = static_cast<float>(col % 5);
  }

  const cq::Context ctx({.memory_limit = limit});
  const cq::Stream stream(ctx, {.progress = [](const cq::Progress& progress) {
                            std::cout << progress.routine << ": " << static_cast<int>(100 * progress.fraction)
                                      << "%\n";
                          }});
  cq::gemm(stream, cq::borrow(a.data(), n, n), cq::borrow(b.data(), n, n), cq::borrow(c.data(), n, n));

  for (std::size_t i = 0; i < n * n; ++i) {
    if (c[i] != n * a[i] * b[i]) return 1;
  }
  return ctx.statistics().devices[0].peak_bytes <= limit ? 0 : 1;
}
