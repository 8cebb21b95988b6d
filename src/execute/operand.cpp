#include "execute/operand.hpp"

namespace clquilt::detail {
namespace {

Footprint footprint_of(const Operand& operand, Range matrices) {
  const Box box = operand.box();
  return operand.storage->footprint_of(operand.around({matrices, box.rows, box.cols}));
}

// Whether one of `these` matrices of `first` shares an element with one of `those` of `second`.
bool matrices_overlap(const Operand& first, Range these, const Operand& second, Range those) {
  if (!overlaps(footprint_of(first, these), footprint_of(second, those))) return false;
  if (those.size() > these.size()) return matrices_overlap(second, those, first, these);
  if (these.size() == 1) return true;
  // The windows around two batches may meet in their gaps alone.
  const std::int64_t middle = these.begin + these.size() / 2;
  return matrices_overlap(first, {these.begin, middle}, second, those) ||
         matrices_overlap(first, {middle, these.end}, second, those);
}

}  // namespace

Operand Operand::operator()(Range row_range, Range col_range) const {
  Operand part = *this;
  part.window = subwindow(window, {row_range.intersect({0, rows()}), col_range.intersect({0, cols()})});
  return part;
}

Operand Operand::t() const {
  Operand result = *this;
  result.window = transposed(window);
  result.step = {step.col, step.row};
  result.is_workspace = false;
  return result;
}

Operand Operand::conj() const {
  Operand result = *this;
  result.window.conjugated = is_complex(type) && !window.conjugated;
  result.is_workspace = false;
  return result;
}

Operand Operand::diagonal() const {
  Operand result = *this;
  result.window = diagonal_of(window);
  result.is_workspace = false;
  return result;
}

Operand Operand::members(Range range) const {
  if (count == 1) return *this;
  Operand part = *this;
  part.window = around({range.part(0, 1), {0, rows()}, {0, cols()}});
  part.count = range.size();
  return part;
}

Window Operand::around(const Box& part) const {
  const auto stretch = [&](Range range, std::int64_t distance) {
    return Range{range.begin + part.batch.begin * distance, range.end + (part.batch.end - 1) * distance};
  };
  return subwindow(window, {stretch(part.rows, step.row), stretch(part.cols, step.col)});
}

bool Operand::has_gaps(const Box& part) const {
  return part.batch.size() > 1 && (step.row > part.rows.size() || step.col > part.cols.size());
}

Block Operand::block() const {
  return memory != nullptr ? block_of(*memory, window) : Block{.type = type, .rows = rows(), .cols = cols()};
}

bool are_identical(const Operand& first, const Operand& second) {
  if (first.empty() || second.empty() || first.box() != second.box()) return false;
  const auto same_elements = [&](const Box& part) {
    return first.storage->footprint_of(first.around(part)) ==
           second.storage->footprint_of(second.around(part));
  };
  const Box box = first.box();
  const Range one{0, 1};
  return first.storage->shares_addresses_with(*second.storage) && first.type == second.type &&
         first.window.conjugated == second.window.conjugated && same_elements({one, one, one}) &&
         same_elements({one, box.rows, one}) && same_elements({one, one, box.cols}) &&
         (first.count == 1 || same_elements({{1, 2}, one, one}));
}

Access Use::access() const {
  const Box box = operand.box();
  const bool leaves_some = mode == Mode::overwrite && !band.covers({box.rows, box.cols});
  Access result{operand.storage->shared_from_this(), operand.around(box), leaves_some ? Mode::update : mode,
                operand.name};
  for (std::int64_t index = 0; operand.has_gaps(box) && index < operand.count; ++index)
    result.parts.push_back(operand.around({box.batch.part(index, 1), box.rows, box.cols}));
  return result;
}

std::vector<Access> accesses_of(std::span<const Use> uses) {
  std::vector<Access> accesses;
  accesses.reserve(uses.size());
  for (const Use& use : uses) {
    if (!use.operand.empty()) accesses.push_back(use.access());
  }
  return accesses;
}

bool writes_nothing(std::span<const Use> uses) {
  return std::ranges::all_of(uses,
                             [](const Use& use) { return use.mode == Mode::read || use.operand.empty(); });
}

bool share_elements(const Use& first, const Use& second) {
  const Operand& one = first.operand;
  const Operand& other = second.operand;
  if (one.empty() || other.empty() || !one.storage->shares_addresses_with(*other.storage) ||
      !first.band.meets(all_of(one.window)) ||
      !matrices_overlap(one, {0, one.count}, other, {0, other.count}))
    return false;
  // An operand that its band covers only in part is halved. The larger of two such goes first.
  const auto uncertain_bytes = [](const Use& use) {
    return use.band.covers(all_of(use.operand.window)) ? 0 : use.operand.bytes();
  };
  if (uncertain_bytes(second) > uncertain_bytes(first)) return share_elements(second, first);
  if (uncertain_bytes(first) == 0) return true;
  // Halving ends in parts that lie wholly inside or outside the band.
  Range Rect::*const axis = one.rows() > one.cols() ? &Rect::rows : &Rect::cols;
  Rect part = all_of(one.window);
  return std::ranges::any_of(runs_of(part.*axis, ceil_div((part.*axis).size(), 2)), [&](Range half) {
    part.*axis = half;
    return share_elements({one(part), first.mode, first.band.within(part)}, second);
  });
}

Coefficient Coefficient::conj() const {
  Coefficient result;
  result.value = std::conj(value);
  result.element = element.conj();
  return result;
}

std::complex<double> Coefficient::read(Machine& machine) const {
  if (is_known()) return value;
  const HostValues values(element.type, 1, 1);
  read_elements(machine, element, values);
  return values.get(0, 0);
}

void write_element(Machine& machine, double value, const Operand& element) {
  HostValues values(element.type, 1, 1);
  values.set(0, 0, value);
  const auto shards = element.storage->shards();
  retry_with_caches_freed(machine.devices, [&] {
    machine.transfers.copy_by_host(values.block(), shards->pieces(element.window).front().block);
  });
}

void read_elements(Machine& machine, const Operand& source, const HostValues& to) {
  const auto shards = source.storage->shards();
  for (const Piece& piece : shards->pieces(source.window)) {
    retry_with_caches_freed(
        machine.devices, [&] { machine.transfers.copy_by_host(piece.block, to.block().part(piece.part)); });
  }
}

}  // namespace clquilt::detail
