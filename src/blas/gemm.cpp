// gemm and plan_gemm: the checks, and the way to the scheduler.
#include <algorithm>
#include <ostream>

#include "blas/composite.hpp"
#include "blas/gemm_job.hpp"
#include "blas/lane.hpp"
#include "blas/planning.hpp"
#include "execute/handles.hpp"
#include "kernels/blas/copy.hpp"
#include "kernels/blas/gemv.hpp"

namespace clquilt {

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << plan.text_; }

namespace detail {
namespace {

template <class Handle>
CheckedProduct check_product(Call& call, const GemmArguments<Handle>& arguments) {
  const Operand a = call.operand("a", arguments.a);
  const Operand b = call.operand(arguments.b_name, arguments.b);
  const Operand c = call.operand(arguments.c_name, arguments.c);
  if (a.first.cols != b.first.rows) {
    reject("{0}: a is {2} x {3} and {1} is {4} x {5}, but the columns of a must match the rows of {1}",
           call.routine(), b.name, a.first.rows, a.first.cols, b.first.rows, b.first.cols);
  }
  if (c.first.rows != a.first.rows || c.first.cols != b.first.cols) {
    reject("{}: {} is {} x {}, but a ({} x {}) times {} ({} x {}) is {} x {}", call.routine(), c.name,
           c.first.rows, c.first.cols, a.first.rows, a.first.cols, b.name, b.first.rows, b.first.cols,
           a.first.rows, b.first.cols);
  }
  if (a.count != c.count || b.count != c.count) {
    reject("gemm: the batches a, b and c hold {}, {} and {} matrices, but must hold equally many", a.count,
           b.count, c.count);
  }
  if (size_of(arguments.output) == 2 && a.first.cols > max_kernel_extent) {
    reject("gemm: k is {}, but the limit for a {} output is {}", a.first.cols, name_of(arguments.output),
           max_kernel_extent);
  }
  call.check_disjoint(c, a);
  call.check_disjoint(c, b);
  const Factor alpha = call.factor("alpha", arguments.alpha, arguments.type, c);
  const Factor beta = call.factor("beta", arguments.beta, arguments.type, c);
  return {.routine = call.routine(),
          .type = arguments.type,
          .output = arguments.output,
          .k = alpha.value == 0.0 ? 0 : a.first.cols,
          .alpha = alpha.value,
          .a = a,
          .b = b,
          .beta = beta.value,
          .c = c,
          .allow_tf32 = call.stream()->math == Math::tf32 && arguments.type == ElementType::float32,
          .alpha_factor = alpha,
          .beta_factor = beta,
          .unfinished = arguments.unfinished};
}

bool changes_nothing(const CheckedProduct& product) {
  return product.c.empty() || (product.k == 0 && product.beta == 1.0);
}

PlanOptions plan_options(const Call& call, ElementType type) {
  const StreamState& stream = *call.stream();
  if (const Lane* lane = Lane::current()) return {{lane->device()}, false, stream.tile};
  return {call.engine().usable(stream.devices, type, call.routine()), stream.split == Split::always,
          stream.tile, stream.progress != nullptr && !is_within_composite()};
}

Figures figures_for(const Call& call) {
  return call.stream()->reproducible ? Figures::frozen : Figures::measured;
}

// Builds the kernels of the chosen devices. If one cannot, it leaves `options`, and false is returned.
bool prepare(Engine& engine, const CheckedProduct& product, const Choice& choice, PlanOptions& options) {
  const auto is_ready = [&](std::size_t device) {
    const auto attempt = [&] {
      if (product.k == 0) return prepare_scale(engine.device(device), product.output);
      if (!product.alpha_factor.is_known()) prepare_scale(engine.device(device), product.output);
      if (product.is_gemv()) {
        return rehearse(engine.device(device), [&](Launcher& launcher) {
          launch_gemv(launcher, {product.type, product.type, 0, 1, 0, 0, {}, {}, 0, {}});
        });
      }
      engine.kernels[device].prepare({product.type, product.output, product.allow_tf32});
    };
    auto failure = failure_of(attempt);
    if (failure && failure->may_be_memory()) {
      engine.scheduler.wait(nullptr);
      engine.device(device).pool.free_caches();
      failure = failure_of(attempt);
    }
    if (!failure) return true;
    if (failure->kind == ErrorKind::device_failure) engine.device(device).drop(*failure);
    std::erase(options.devices, device);
    if (options.devices.empty())
      throw Error(failure->kind, fmt::format("{}: {}", product.routine, failure->message), failure->status);
    return false;
  };
  return is_ready(choice.lead->index()) && std::ranges::all_of(choice.plan.shares, is_ready, &Share::device);
}

template <class Handle>
void run_gemm(const Stream& stream, const GemmArguments<Handle>& arguments) {
  Call call(stream, arguments.routine);
  Engine& engine = call.engine();
  const CheckedProduct product = check_product(call, arguments);
  if (changes_nothing(product)) return;

  PlanOptions options = plan_options(call, product.type);
  Choice choice = choose_plan(engine, product, options, figures_for(call));
  while (!prepare(engine, product, choice, options))
    choice = choose_plan(engine, product, options, figures_for(call));

  if (product.k > 0) {
    call.use(product.a, Mode::read);
    call.use(product.b, Mode::read);
  }
  call.use(product.alpha_factor);
  call.use(product.beta_factor);
  call.use(product.c, product.reads_c() ? Mode::update : Mode::overwrite);
  engine.scheduler.submit(
      std::make_shared<GemmJob>(engine, call.take_accesses(), product, *choice.lead, options, choice.plan),
      call.stream());
  if (figures_for(call) == Figures::measured) remember_plan(engine, product, options, std::move(choice.plan));
}

}  // namespace

void gemm(const Stream& stream, const GemmArguments<View>& arguments) { run_gemm(stream, arguments); }

void gemm(const Stream& stream, const GemmArguments<BatchView>& arguments) { run_gemm(stream, arguments); }

Plan plan_gemm(const Stream& stream, const GemmArguments<View>& arguments) {
  Call call(stream, "gemm");
  const CheckedProduct product = check_product(call, arguments);
  const MachineModel machine = model_machine(call.engine(), product.type, figures_for(call));
  const GemmModel model = model_product(product);
  GemmPlan plan;
  if (!changes_nothing(product)) {
    Choice choice = choose_plan(call.engine(), product, plan_options(call, product.type), figures_for(call));
    plan = choice.plan.shares.empty() ? make_plan(machine, model, {{choice.lead->index()}})
                                      : std::move(choice.plan);
  }
  std::vector<std::size_t> devices(plan.shares.size());
  std::ranges::transform(plan.shares, devices.begin(), &Share::device);
  return Internals::make_plan(std::move(devices), plan.seconds, describe(machine, model, plan));
}

}  // namespace detail
}  // namespace clquilt
