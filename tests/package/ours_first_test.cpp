// clang-format off
#include <clquilt/clquilt.hpp>
#include <CL/opencl.hpp>
#include <boost/compute/core.hpp>
#include <clquilt/interop/clhpp.hpp>
// clang-format on
#include <doctest/doctest.h>

namespace cq = clquilt;

TEST_CASE("CLHPP's queues and buffers are operands, and its calls still throw") {
  const cq::Context own;
  const cl::Context context(cl::Device(own.device(0).native_device(), true));
  const cl::CommandQueue queue(context);
  std::vector<float> values{1, 2, 3, 4, 0, 0};
  const cl::Buffer buffer(queue, values.begin(), values.end(), false);

  const cq::Context adopted = cq::clhpp::adopt({queue});
  const cq::Device device = adopted.device(0);
  CHECK(cq::clhpp::queue(device)() == queue());
  const auto a = cq::clhpp::wrap<const float>(device, buffer, 2, 2);
  const auto y = cq::clhpp::wrap<float>(device, buffer, 6).slice(4, 2);
  cq::gemv(adopted, 1, a, a.col(0), 0, y);
  cl::copy(queue, buffer, values.begin(), values.end());
  CHECK(values == std::vector<float>{1, 2, 3, 4, 7, 10});
  CHECK(cq::clhpp::buffer(y.shards()[0])() == buffer());

  // The library builds programs with the same class, and with exceptions off.
  CHECK_THROWS_AS(cl::Program(context, "no kernel").build("-no-such-option"), cl::Error);
}
