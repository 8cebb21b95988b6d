#include <clquilt/clquilt.hpp>
#include <iostream>
#include <vector>

namespace cq = clquilt;

int main() {
  const cq::Context context;
  const cq::Matrix<double> a(context.device(0), 2, 3);
  const cq::Matrix<double> c(cq::spread(context), 2, 2);
  a.write(std::vector<double>{1, 2, 3, 4, 5, 6});

  std::cout << cq::plan_gemm(context, 2.0, a, a.t(), 0.0, c);
  cq::gemm(context, 2.0, a, a.t(), 0.0, c);
  return c.read() == std::vector<double>{70, 88, 88, 112} ? 0 : 1;
}
