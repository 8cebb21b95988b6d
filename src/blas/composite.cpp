#include "blas/composite.hpp"

#include <clquilt/gemm.hpp>
#include <cmath>

#include "execute/handles.hpp"

namespace clquilt::detail {
namespace {

constexpr double progress_reports = 32;

thread_local int composite_depth = 0;

}  // namespace

bool is_within_composite() { return composite_depth > 0; }

DeviceState* home_of(const View& view) {
  return Internals::handle(view)->storage->future_shards()->device_of(Internals::window(view));
}

void check_square_fits(std::string_view routine, Side side, const View& a, std::string_view name,
                       const View& other) {
  const std::int64_t size = side == Side::left ? other.rows() : other.cols();
  if (a.rows() == size && a.cols() == size) return;
  reject("{}: a is {} x {}, but on the {} of {} ({} x {}) it must be {} x {}", routine, a.rows(), a.cols(),
         side == Side::left ? "left" : "right", name, other.rows(), other.cols(), size, size);
}

Composite::Composite(const Stream& stream, std::string_view routine, const NamedView& output,
                     std::initializer_list<NamedView> inputs, std::initializer_list<NamedScalar> scalars,
                     std::initializer_list<NamedView> further_outputs)
    : stream_(stream), call_(stream, routine) {
  const Operand written = call_.operand(output.name, output.view);
  if (!written.empty()) {
    type_ = written.storage->shape().type;
    call_.use(written, Mode::update);
    outputs_.push_back(output.view);
    usable_ = call_.engine().usable(call_.stream()->devices, type_, routine);
  }
  std::vector<Operand> all_written{written};
  for (const NamedView& further : further_outputs) {
    const Operand operand = call_.operand(further.name, further.view);
    for (const Operand& other : all_written) call_.check_disjoint(operand, other);
    if (operand.empty()) continue;
    call_.use(all_written.emplace_back(operand), Mode::update);
    outputs_.push_back(further.view);
  }
  for (const NamedView& input : inputs) {
    const Operand operand = call_.operand(input.name, input.view);
    for (const Operand& other : all_written) call_.check_disjoint(other, operand);
    if (!operand.empty()) call_.use(operand, Mode::read);
  }
  for (const auto& [name, scalar] : scalars) call_.use(call_.factor(name, *scalar, type_, written));
  accesses_ = call_.take_accesses();
  double elements = 0;
  for (const Access& access : accesses_)
    elements += static_cast<double>(access.window.rows * access.window.cols);
  if (!is_within_composite())
    turn_ = WorkspaceTurn(call_.engine(), usable_, elements * static_cast<double>(size_of(type_)));
}

void Composite::run(double flops, const std::function<void()>& steps) {
  if (usable_.empty()) return;
  const Scheduler::Reservation reservation(call_.engine().scheduler, routine(), accesses_);
  flops_ = flops;
  const std::shared_ptr<StreamState>& state = call_.stream();
  if (state->progress != nullptr && flops > 0 && !is_within_composite())
    meter_ = std::make_shared<ProgressMeter>(routine(), flops);
  const auto writes_so_far = [&] {
    std::uint64_t sum = 0;
    for (const View& output : outputs_) sum += Internals::handle(output)->storage->version;
    return sum;
  };
  const std::uint64_t writes_before = writes_so_far();
  ++composite_depth;
  const auto failure = failure_of(steps);
  --composite_depth;
  if (failure) {
    if (writes_so_far() == writes_before) failure->raise();
    for (const View& output : outputs_)
      failure_of([&] { after(output, Mode::update, [failure] { failure->raise(); }); });
    failure->raise();
  }
  if (meter_)
    after(outputs_.front(), Mode::read, [meter = meter_, &state = *state] { meter->finish(state); });
}

// Enqueues host work behind the steps that write the view. A failure of its own is thrown here.
void Composite::after(const View& view, Mode mode, std::function<void()> work) const {
  Call call(stream_, routine());
  call.use(call.operand("the output", view), mode);
  Scheduler& scheduler = call.engine().scheduler;
  const auto job = std::make_shared<SerialJob>(routine(), call.take_accesses(),
                                               call.engine().device(usable_.front()), std::move(work));
  mode == Mode::read ? scheduler.submit(job, call.stream()) : scheduler.run(job, call.stream());
}

bool Composite::is_on_gpu() const {
  return device_near(outputs_.front()).properties.info.kind != DeviceKind::cpu;
}

void Composite::gemm(const ScalarArgument& alpha, const View& a, const View& b, const ScalarArgument& beta,
                     const View& c) {
  detail::gemm(stream_, GemmArguments<View>{type_, type_, alpha, a, b, beta, c, routine()});
  unreported_flops_ += flops(c.rows(), c.cols(), a.cols());
  if (!meter_ || unreported_flops_ < flops_ / progress_reports) return;
  after(c, Mode::read,
        [meter = meter_, &state = *call_.stream(), done = std::exchange(unreported_flops_, 0)] {
          meter->advance(state, done);
        });
}

DeviceState& Composite::device_near(const View& view) const {
  const Engine& engine = call_.engine();
  const DeviceState* home = home_of(view);
  return engine.device(home != nullptr && std::ranges::count(usable_, home->index()) > 0 ? home->index()
                                                                                         : usable_.front());
}

View Composite::make_matrix(DeviceState& device, std::int64_t rows, std::int64_t cols,
                            ElementType type) const {
  return View::matrix(type, Internals::make_device(Internals::engine(stream_), device.index()), rows, cols);
}

void Composite::copy(const View& from, const View& to, Band band) const {
  if (is_empty(Internals::window(to))) return;
  const auto is_here = [&](const View& view) { return home_of(view) == &device_near(to); };
  const bool is_indices = Internals::handle(to)->storage->shape().type == ElementType::int64;
  if (band.covers(all_of(Internals::window(to))) && (is_indices || !is_here(from) || !is_here(to)))
    return detail::copy(stream_, from, to);
  copy_masked(stream_, routine(), from, to, {band});
}

std::int64_t Composite::room_for(std::size_t device, std::int64_t wanted) const {
  const MemoryPool& pool = engine().device(device).pool;
  const auto room = [&] { return (pool.limit() - pool.stored()) / 2; };
  engine().scheduler.release_abandoned([&] { return wanted <= room(); });
  return std::min(wanted, room());
}

std::int64_t Composite::square_limit(std::int64_t wanted) const {
  for (const std::size_t device : usable_) {
    const std::int64_t bytes = room_for(
        device, std::min(wanted * wanted * size_of(type_), engine().device(device).pool.limit() / 16));
    const std::int64_t elements = bytes / size_of(type_);
    wanted = std::min<std::int64_t>(wanted, std::llround(std::sqrt(static_cast<double>(elements))));
  }
  return std::max<std::int64_t>(wanted, 1);
}

View Composite::square(std::int64_t size, const View& near) {
  DeviceState& device = device_near(near);
  View& square = squares_[device.index()];
  if (square.rows() < size) square = make_matrix(device, size, size, type_);
  return square.block(0, 0, size, size);
}

bool Composite::run_on_copies(std::vector<Guest> guests,
                              const std::function<void(const std::vector<View>&)>& steps) {
  std::vector<bool> is_on_host;  // asked once, since a migration that fails changes the answer
  double bytes = 0;
  for (const Guest& guest : guests) {
    is_on_host.push_back(!is_empty(Internals::window(guest.view)) && home_of(guest.view) == nullptr);
    if (is_on_host.back())
      bytes += static_cast<double>(guest.view.rows() * guest.view.cols() * size_of(type_));
  }
  // Half of the workspace stays for tiles.
  DeviceState& device = device_near(guests.back().view);
  const std::int64_t room = call_.stream()->reproducible
                                ? device.pool.workspace_beside(device.pool.limit() / 2)
                                : device.pool.workspace();
  if (bytes == 0 || 2 * bytes > static_cast<double>(room)) return false;

  std::vector<View> views;
  for (const Guest& guest : guests) {
    View& view = views.emplace_back(guest.view);
    if (!is_on_host[views.size() - 1]) continue;
    // In the order and conjugation of the original, so that the host only copies runs.
    const Window& window = Internals::window(guest.view);
    view = window.down.row == 0 ? make_matrix(device, window.cols, window.rows, type_).transposed()
                                : make_matrix(device, window.rows, window.cols, type_);
    if (window.conjugated) view = view.conjugated();
    if (guest.mode != Mode::overwrite) copy(guest.view, view, guest.band);
  }
  steps(views);
  for (std::size_t i = 0; i < guests.size(); ++i) {
    if (guests[i].mode != Mode::read && is_on_host[i]) copy(views[i], guests[i].view, guests[i].band);
  }
  return true;
}

}  // namespace clquilt::detail
