// Worker threads share a context and one matrix. Each has a stream, so it waits for its own calls alone, and
// hears of its own failures.
#include <clquilt/clquilt.hpp>
#include <future>
#include <vector>

namespace cq = clquilt;

constexpr std::int64_t n = 256, columns = 32;

bool work(const cq::Device& device, const cq::Stream& stream, const cq::Matrix<const float>& weights,
          float seed) {
  cq::Matrix<float> from(device, n, columns), to(device, n, columns);
  cq::fill(stream, seed, from);
  for (int layer = 0; layer < 10; ++layer) {
    cq::gemm(stream, weights, from, to);  // doubles every element
    std::swap(from, to);
  }
  stream.wait();
  return from.read() == std::vector<float>(n * columns, 1024 * seed);
}

int main() {
  const cq::Context ctx;
  const cq::Matrix<float> weights(ctx.device(0), n, n);
  cq::fill(ctx, 2.0F / n, weights);

  std::vector<std::future<bool>> workers;
  for (std::size_t i = 0; i < 8; ++i) {
    const cq::Device device = ctx.device(i % ctx.devices().size());
    workers.push_back(std::async(std::launch::async, work, device, cq::Stream(ctx, {.devices = {device}}),
                                 weights, static_cast<float>(i)));
  }
  for (std::future<bool>& worker : workers) {
    if (!worker.get()) return 1;
  }
}
