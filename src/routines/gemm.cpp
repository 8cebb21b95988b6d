// gemm, gemv and plan_gemm.
#include <ostream>

#include "execute/call.hpp"

namespace clquilt {

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << plan.text_; }

namespace detail {
namespace {

template <class Handle>
Product check_product(Call& call, const GemmArguments<Handle>& arguments) {
  Operand a = call.input("a", arguments.a);
  Operand b = call.input(arguments.b_name, arguments.b);
  const Operand c = call.output(arguments.c_name, arguments.c);
  if (a.cols() != b.rows()) {
    reject("{0}: a is {2} x {3} and {1} is {4} x {5}, but the columns of a must match the rows of {1}",
           call.routine(), b.name, a.rows(), a.cols(), b.rows(), b.cols());
  }
  if (c.rows() != a.rows() || c.cols() != b.cols()) {
    reject("{}: {} is {} x {}, but a ({} x {}) times {} ({} x {}) is {} x {}", call.routine(), c.name,
           c.rows(), c.cols(), a.rows(), a.cols(), b.name, b.rows(), b.cols(), a.rows(), b.cols());
  }
  if ((a.count != c.count && a.count != 1) || (b.count != c.count && b.count != 1)) {
    reject(
        "gemm: the batches a, b and c hold {}, {} and {} matrices, but a and b must hold as many as c, or 1",
        a.count, b.count, c.count);
  }
  a.count = b.count = c.count;  // a lone matrix has a step of 0
  if (size_of(c.type) == 2 && a.cols() > max_kernel_extent)
    reject("gemm: k is {}, but the limit for a {} output is {}", a.cols(), name_of(c.type),
           max_kernel_extent);
  return {.alpha = call.scalar("alpha", arguments.alpha, c.type),
          .a = a,
          .b = b,
          .beta = call.scalar("beta", arguments.beta, c.type),
          .c = c,
          .unfinished = arguments.unfinished};
}

template <class Handle>
void run_gemm(const Stream& stream, const GemmArguments<Handle>& arguments) {
  Call call(stream, arguments.routine);
  const Product product = check_product(call, arguments);
  call.run(product.type(), product.flops(), [&](Sequence& run) { run.multiply(product); });
}

}  // namespace

void gemm(const Stream& stream, const GemmArguments<View>& arguments) { run_gemm(stream, arguments); }

void gemm(const Stream& stream, const GemmArguments<BatchView>& arguments) { run_gemm(stream, arguments); }

Plan plan_gemm(const Stream& stream, const GemmArguments<View>& arguments) {
  Call call(stream, "gemm");
  return call.plan(check_product(call, arguments));
}

}  // namespace detail
}  // namespace clquilt
