// A kernel of the program's own between two products, on the shards where they lie.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <clquilt/interop/clhpp.hpp>
#include <vector>

namespace cq = clquilt;

constexpr const char* source = R"(
  kernel void rectify(global float* x, long offset, long row_stride, long col_stride) {
    global float* element = x + offset + get_global_id(0) * row_stride + get_global_id(1) * col_stride;
    *element = fmax(*element, 0.0f);
  })";

void rectify(const cq::Matrix<float>& matrix) {
  for (const cq::ShardBuffer& shard : matrix.shards()) {  // the guard lives as long as the loop
    cl::CommandQueue queue = cq::clhpp::queue(shard.device);
    const cl::Program program(queue.getInfo<CL_QUEUE_CONTEXT>(), source, true);
    cl::KernelFunctor<cl::Buffer, cl_long, cl_long, cl_long> kernel(program, "rectify");
    const cl::NDRange range(static_cast<std::size_t>(shard.rows), static_cast<std::size_t>(shard.cols));
    kernel({queue, range}, cq::clhpp::buffer(shard), shard.offset, shard.row_stride, shard.col_stride);
  }
}

int main() {
  constexpr std::int64_t n = 240;
  const cq::Context ctx;
  const cq::Matrix<float> signs(ctx.device(0), n, n), ones(ctx.device(0), n, n);
  const cq::Matrix<float> hidden(cq::spread(ctx), n, n), result(cq::spread(ctx), n, n);
  cq::fill(ctx, 1, ones);
  cq::fill(ctx, 1, signs);
  cq::fill(ctx, -1, signs.block(0, 0, n / 2, n));

  cq::gemm(ctx, signs, ones, hidden);  // -n above, n below
  rectify(hidden);
  cq::gemm(ctx, ones, hidden, result);

  return result.read() == std::vector<float>(n * n, n * n / 2.0F) ? 0 : 1;
}
