// clang-format off
#include <boost/compute/algorithm/reverse.hpp>
#include <boost/compute/container/vector.hpp>
#include <CL/opencl.hpp>
#include <clquilt/interop/boost_compute.hpp>
#include <clquilt/interop/clhpp.hpp>
// clang-format on
#include <doctest/doctest.h>

namespace compute = boost::compute;
namespace cq = clquilt;
namespace adapter = cq::boost_compute;

TEST_CASE("Boost.Compute's vectors are operands, up to their size") {
  const cq::Context own;
  compute::command_queue queue = adapter::queue(own.device(0));
  const cq::Device device = adapter::adopt({queue}).device(0);
  const std::vector<float> values{1, 2, 3, 4};
  compute::vector<float> vector(values.begin(), values.end(), queue);
  vector.reserve(100, queue);

  cq::scal(device, 2, adapter::wrap(device, vector, 2, 2).row(1));
  CHECK((vector.begin() + 3).read(queue) == 8);
  CHECK(cq::asum(device, adapter::wrap(device, std::as_const(vector))) == 16);
  CHECK_THROWS_WITH_AS(adapter::wrap(device, vector, 2, 2, {.ld = 3}),
                       "wrap: the 2 x 2 matrix needs 5 elements, but the vector has 4", cq::Error);
}

TEST_CASE("Boost.Compute's algorithms take a vector whose elements are neighbours") {
  const cq::Context context;
  const cq::Matrix<float> matrix(context.device(0), 3, 2);
  matrix.write(std::vector<float>{1, 2, 3, 4, 5, 6});
  {
    adapter::Elements column(matrix.col(1));
    compute::reverse(column.begin(), column.end(), column.queue());
  }
  CHECK_THROWS_WITH_AS(adapter::Elements(matrix.row(0)),
                       "boost_compute::Elements: the vector has a stride of 3, but must have 1", cq::Error);
  CHECK(matrix.read() == std::vector<float>{1, 2, 3, 6, 5, 4});

  adapter::Elements nothing(matrix.col(0).slice(0, 0));
  CHECK(nothing.begin() == nothing.end());
}
