// Boost.Compute's algorithms before and after a product, on one queue and with no copy.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/iota.hpp>
#include <boost/compute/algorithm/max_element.hpp>
#include <boost/compute/system.hpp>
#include <clquilt/interop/boost_compute.hpp>

namespace compute = boost::compute;
namespace cq = clquilt;

int main() {
  constexpr std::int64_t rows = 100, cols = 30;
  const compute::context context(compute::system::default_device());
  compute::command_queue queue(context, context.get_device());
  compute::vector<float> numbers(rows * cols, context);
  const compute::vector<float> ones(cols, 1.0F, queue);
  compute::iota(numbers.begin(), numbers.end(), 0.0F, queue);

  const cq::Context ctx = cq::boost_compute::adopt({queue});
  const cq::Device device = ctx.device(0);
  const cq::Vector<float> row_sums(device, rows);
  cq::gemv(ctx, 1, cq::boost_compute::wrap(device, numbers, rows, cols),
           cq::boost_compute::wrap(device, ones), 0, row_sums);

  cq::boost_compute::Elements sums(row_sums);
  const float largest = compute::max_element(sums.begin(), sums.end(), sums.queue()).read(sums.queue());
  return largest == cols * (rows - 1) + rows * cols * (cols - 1) / 2.0F ? 0 : 1;
}
