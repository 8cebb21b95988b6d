#include "blas/operand.hpp"

#include <cmath>

#include "blas/lane.hpp"
#include "execute/handles.hpp"
#include "execute/progress.hpp"

namespace clquilt::detail {
namespace {

Footprint footprint_of(const Operand& operand, Range matrices) {
  const Box all = operand.all();
  return operand.storage->footprint_of(operand.around({matrices, all.rows, all.cols}));
}

// Whether any matrix of `first` shares an element with one of the given matrices of `second`.
bool share_elements(const Operand& first, Range these, const Operand& second, Range those) {
  if (!overlaps(footprint_of(first, these), footprint_of(second, those))) return false;
  if (those.size() > these.size()) return share_elements(second, those, first, these);
  if (these.size() == 1) return true;
  // The windows around two batches may meet in their gaps alone.
  const std::int64_t middle = these.begin + these.size() / 2;
  return share_elements(first, {these.begin, middle}, second, those) ||
         share_elements(first, {middle, these.end}, second, those);
}

}  // namespace

Window Operand::around(const Box& part) const {
  const auto stretch = [&](Range range, std::int64_t distance) {
    return Range{range.begin + part.batch.begin * distance, range.end + (part.batch.end - 1) * distance};
  };
  return subwindow(first, {stretch(part.rows, step.row), stretch(part.cols, step.col)});
}

bool Operand::has_gaps(const Box& part) const {
  return part.batch.size() > 1 && (step.row > part.rows.size() || step.col > part.cols.size());
}

void read_elements(Machine& machine, const Operand& from, const HostValues& to) {
  const auto shards = from.storage->shards();
  for (const Piece& piece : shards->pieces(from.first)) {
    retry_with_caches_freed(
        machine.devices, [&] { machine.transfers.copy_by_host(piece.block, to.block().part(piece.part)); });
  }
}

void write_element(Machine& machine, std::complex<double> value, const Operand& to) {
  HostValues element(to.storage->shape().type, 1, 1);
  element.set(0, 0, value);
  const auto shards = to.storage->shards();
  retry_with_caches_freed(machine.devices, [&] {
    machine.transfers.copy_by_host(element.block(), shards->pieces(to.first).front().block);
  });
}

std::complex<double> Factor::read(Machine& machine) const {
  if (is_known()) return value;
  const HostValues element(source.storage->shape().type, 1, 1);
  read_elements(machine, source, element);
  return element.get(0, 0);
}

Call::Call(const Stream& stream, std::string_view routine)
    : engine_(*Internals::engine(stream)), stream_(Internals::state(stream)), routine_(routine) {
  refuse_call_from_callback();
  storages_.reserve(3);
  accesses_.reserve(3);
}

Operand Call::operand(std::string_view name, const View& view) {
  return checked({name, nullptr, Internals::window(view)}, view);
}

Operand Call::operand(std::string_view name, const BatchView& batch) {
  return checked({name, nullptr, Internals::window(batch.first()), batch.step(), batch.count()},
                 batch.first());
}

Factor Call::factor(std::string_view name, const ScalarArgument& scalar, ElementType type,
                    const Operand& output) {
  if (!scalar.element) return {round_to_sum_type(type, scalar.value)};
  const Operand source = operand(name, *scalar.element);
  if (source.first.rows != 1)
    reject("{}: {} has {} elements, but must have 1", routine_, name, source.first.rows);
  check_disjoint(output, source);
  return {NAN, source};
}

Operand Call::checked(Operand operand, const View& view) {
  const auto& handle = Internals::handle(view);
  if (!handle) return operand;
  if (handle->engine && handle->engine.get() != &engine_) {
    reject("{}: {} ({} x {}) belongs to another Context than the stream", routine_, operand.name, view.rows(),
           view.cols());
  }
  storages_.push_back(handle->for_call(engine_));
  operand.storage = storages_.back().get();
  return operand;
}

void Call::check_same_shape(const Operand& first, const Operand& second) const {
  // An empty vector may have no column.
  const auto shape = [](const Operand& operand) { return std::pair(operand.first.rows, operand.first.cols); };
  if (shape(first) == shape(second) ||
      (first.first.rows + second.first.rows == 0 && first.first.cols + second.first.cols == 1))
    return;
  reject("{}: {} is {} x {}, but {} is {} x {}", routine_, first.name, first.first.rows, first.first.cols,
         second.name, second.first.rows, second.first.cols);
}

void Call::check_disjoint(const Operand& output, const Operand& input) const {
  if (output.empty() || input.empty()) return;
  if (!output.storage->shares_addresses_with(*input.storage) ||
      !share_elements(output, {0, output.count}, input, {0, input.count}))
    return;
  reject("{}: the output {} ({} x {}) overlaps the input {} ({} x {})", routine_, output.name,
         output.first.rows, output.first.cols, input.name, input.first.rows, input.first.cols);
}

void Call::use(const Operand& operand, Mode mode) {
  const auto storage = std::ranges::find(storages_, operand.storage, &std::shared_ptr<Storage>::get);
  accesses_.push_back({*storage, operand.around(operand.all()), mode, operand.name});
  const Box all = operand.all();
  if (!operand.has_gaps(all)) return;
  for (std::int64_t index = 0; index < operand.count; ++index) {
    accesses_.back().parts.push_back(operand.around({all.batch.part(index, 1), all.rows, all.cols}));
  }
}

void Call::use(const Factor& factor) {
  if (!factor.is_known()) use(factor.source, Mode::read);
}

std::vector<Access> Call::take_accesses() {
  if (const Lane* lane = Lane::current()) use(operand("a panel", lane->token()), Mode::claim);
  return std::move(accesses_);
}

bool are_identical(const Operand& from, const Operand& to) {
  if (from.empty() || to.empty()) return false;
  const auto same_elements = [&](const Rect& part) {
    return from.storage->footprint_of(subwindow(from.first, part)) ==
           to.storage->footprint_of(subwindow(to.first, part));
  };
  const Rect all = all_of(to.first);
  return from.storage->shares_addresses_with(*to.storage) &&
         from.storage->shape().type == to.storage->shape().type &&
         from.first.conjugated == to.first.conjugated && same_elements({{0, 1}, {0, 1}}) &&
         same_elements({all.rows, {0, 1}}) && same_elements({{0, 1}, all.cols});
}

DeviceState& home_device(const Engine& engine, const Storage& storage, const Window& window) {
  DeviceState* device = storage.future_shards()->device_of(window);
  return device != nullptr ? *device : engine.device(0);
}

}  // namespace clquilt::detail
