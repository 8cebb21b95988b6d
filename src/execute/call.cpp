#include "execute/call.hpp"

#include <cmath>

#include "core/text.hpp"
#include "execute/gemm/planning.hpp"
#include "execute/handles.hpp"

namespace clquilt::detail {

Call::Call(const Stream& stream, std::string_view routine)
    : engine_(*Internals::engine(stream)),
      stream_(Internals::state(stream)),
      routine_(routine),
      math_(stream_->math) {
  refuse_call_from_callback();
  operands_.reserve(4);
}

std::int64_t Call::count_working_devices() const {
  return std::ranges::count_if(stream_->devices,
                               [&](std::size_t device) { return !engine_.device(device).dropped; });
}

Operand Call::declare(std::string_view name, const View& view, Mode mode, Band band) {
  Operand operand{.name = name, .window = Internals::window(view)};
  if (const auto& handle = Internals::handle(view)) {
    if (handle->engine && handle->engine.get() != &engine_)
      reject("{}: {} ({} x {}) belongs to another Context than the stream", routine_, name, view.rows(),
             view.cols());
    operand.storage = handle->storage->is_foreign() ? twins_.emplace_back(handle->for_call(engine_)).get()
                                                    : handle->storage.get();
    operand.type = operand.storage->shape().type;
  }
  operands_.push_back({operand, mode, band});
  return operand;
}

Operand Call::declare(std::string_view name, const BatchView& batch, Mode mode) {
  declare(name, batch.first(), mode, {});
  Operand& operand = operands_.back().operand;
  operand.step = batch.count() > 1 ? batch.step() : Cell();
  operand.count = batch.count();
  return operand;
}

Coefficient Call::scalar(std::string_view name, const ScalarArgument& scalar, ElementType type) {
  Coefficient result;
  result.value = scalar.element ? NAN : round_to_sum_type(type, scalar.value);
  if (!scalar.element) return result;
  scalars_.push_back(operands_.size());
  result.element = input(name, *scalar.element);
  check_one_element(result.element);
  return result;
}

Operand Call::output_on_host(std::string_view name, const HostValues& values) {
  Storage& storage = *twins_.emplace_back(Storage(values.block()).lend_to(engine_.machine));
  operands_.push_back(
      {{.name = name, .type = storage.shape().type, .window = storage.everything(), .storage = &storage},
       Mode::update});
  return operands_.back().operand;
}

View Call::new_matrix(const View& model, const StorageShape& shape) const {
  Home home = Internals::home(model.placement());
  if (home.kind == PlacementKind::borrowed) {
    const DeviceState& device =
        engine_.device(engine_.usable(stream_->devices, shape.type, routine_).front());
    const std::int64_t stored = stream_->reproducible ? device.pool.limit() / 2 : device.pool.stored();
    const bool has_room = 2 * shape.rows * shape.cols * size_of(shape.type) <= device.pool.limit() - stored;
    home = has_room ? Home{PlacementKind::device, {device.index()}} : Home{PlacementKind::pinned};
  }
  return make_matrix(engine_, home, shape);
}

void Call::check_same_shape(const Operand& first, const Operand& second) const {
  // An empty vector may have no column.
  if (first.box() == second.box() || (first.rows() + second.rows() == 0 && first.cols() + second.cols() == 1))
    return;
  reject("{}: {} is {} x {}, but {} is {} x {}", routine_, first.name, first.rows(), first.cols(),
         second.name, second.rows(), second.cols());
}

void Call::check_one_element(const Operand& operand) const {
  if (operand.rows() != 1)
    reject("{}: {} has {} elements, but must have 1", routine_, operand.name, operand.rows());
}

void Call::check_square_fits(Side side, const Operand& a, const Operand& other) const {
  const std::int64_t size = side == Side::left ? other.rows() : other.cols();
  if (a.rows() == size && a.cols() == size) return;
  reject("{}: a is {} x {}, but on the {} of {} ({} x {}) it must be {} x {}", routine_, a.rows(), a.cols(),
         side == Side::left ? "left" : "right", other.name, other.rows(), other.cols(), size, size);
}

void Call::check_members(const Operand& input, const Operand& other) const {
  if (input.count == other.count || input.count == 1) return;
  reject("{}: the batches {} and {} hold {} and {} matrices, but {} must hold as many as {}, or 1", routine_,
         input.name, other.name, input.count, other.count, input.name, other.name);
}

void Call::check_room(ElementType type, double bytes) const {
  const std::vector<std::size_t> devices = engine_.usable(stream_->devices, type, routine_);
  const auto room = [&] {
    double sum = 0;
    for (const std::size_t device : devices) {
      const MemoryPool& pool = engine_.device(device).pool;
      sum += static_cast<double>(pool.limit() - pool.stored());
    }
    return sum;
  };
  engine_.scheduler.release_abandoned([&] { return bytes <= room(); });
  if (bytes <= room()) return;
  fail(ErrorKind::out_of_memory,
       "{}: its results and workspace need {:.0f} bytes ({}), but the devices have {} free together",
       routine_, bytes, format_bytes(bytes), format_bytes(room()));
}

void Call::check_overlaps() const {
  for (const Use& written : operands_) {
    for (std::size_t index = 0; written.mode != Mode::read && index < operands_.size(); ++index) {
      const Operand& output = written.operand;
      const Operand& other = operands_[index].operand;
      if (&other == &output || !share_elements(written, operands_[index])) continue;
      if (allows_identical_ && std::ranges::count(scalars_, index) == 0 && are_identical(output, other))
        continue;
      reject("{}: the output {} ({} x {}) overlaps the input {} ({} x {})", routine_, output.name,
             output.rows(), output.cols(), other.name, other.rows(), other.cols());
    }
  }
}

void Call::avoid_full_devices(const Operand& a) {
  constexpr std::int64_t usual_width = 256;
  panel_bytes_ = std::max(a.rows(), a.cols()) * std::min({a.rows(), a.cols(), usual_width}) * size_of(a.type);
}

std::vector<std::size_t> Call::devices_for(ElementType type) const {
  std::vector<std::size_t> devices = engine_.usable(stream_->devices, type, routine_);
  if (panel_bytes_ == 0 || devices.size() == 1 || stream_->reproducible) return devices;
  const auto is_full = [&](std::size_t device) {
    const MemoryPool& pool = engine_.device(device).pool;
    return pool.limit() - pool.stored() < panel_bytes_;
  };
  engine_.scheduler.release_abandoned([&] { return std::ranges::none_of(devices, is_full); });
  const std::vector<std::size_t> all_usable = devices;
  std::erase_if(devices, is_full);
  return devices.empty() ? all_usable : devices;
}

void Call::run(ElementType type, double flops, const std::function<void(Sequence&)>& steps) {
  check_overlaps();
  if (writes_nothing(operands_)) return;
  StepQueue queue(engine_, routine_, stream_, operands_, devices_for(type), flops);
  Sequence sequence(queue, math_);
  if (const auto failure = failure_of([&] { steps(sequence); })) queue.abort(*failure);
  queue.finish();
}

Plan Call::plan(Product product) const {
  product.allow(math_);
  check_overlaps();
  const Figures figures = figures_of(*stream_);
  const MachineModel machine = model_machine(engine_, product, figures);
  const GemmModel model = model_product(product);
  GemmPlan plan;
  if (!product.changes_nothing()) {
    Choice choice = choose_plan(
        engine_, product,
        plan_options_of(*stream_, engine_.usable(stream_->devices, product.type(), routine_)), figures);
    plan = choice.plan.shares.empty() ? make_plan(machine, model, {{choice.lead->index()}})
                                      : std::move(choice.plan);
  }
  std::vector<std::size_t> devices(plan.shares.size());
  std::ranges::transform(plan.shares, devices.begin(), &Share::device);
  return Internals::make_plan(std::move(devices), plan.seconds,
                              describe_plan(engine_, machine, product, plan));
}

}  // namespace clquilt::detail
