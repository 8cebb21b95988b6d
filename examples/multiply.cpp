// One product across all devices, and one of the program's own arrays.
#include <clquilt/clquilt.hpp>
#include <iostream>
#include <vector>

namespace cq = clquilt;

int main() {
  constexpr std::int64_t m = 1000, n = 800, k = 600;
  const std::vector<double> host_a(m * k, 1.0), host_b(n * k, 3.0);

  const cq::Context ctx;                              // every device, or those that CLQUILT_DEVICES names
  const cq::Matrix<double> a(ctx.device(0), m, k);    // on one device
  const cq::Matrix<double> b(cq::spread(ctx), n, k);  // in panels on all of them
  const cq::Matrix<double> c(cq::spread(ctx), m, n);
  a.write(host_a);  // packed, column-major
  b.write(host_b);

  cq::gemm(ctx, 2.0, a, b.t(), 0.0, c);                    // returns at once
  std::cout << cq::plan_gemm(ctx, 2.0, a, b.t(), 0.0, c);  // tiles, bytes, routes, estimated time
  const std::vector<double> result = c.read();             // waits for c

  // Your own arrays, larger than any device if need be.
  std::vector<double> host_c(m * n);
  cq::gemm(ctx, cq::borrow(host_a.data(), m, k), cq::borrow(host_b.data(), k, n),
           cq::borrow(host_c.data(), m, n));

  return result == std::vector<double>(m * n, 6.0 * k) && host_c == std::vector<double>(m * n, 3.0 * k) ? 0
                                                                                                        : 1;
}
