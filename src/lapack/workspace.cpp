#include "lapack/workspace.hpp"

#include "core/text.hpp"
#include "execute/handles.hpp"

namespace clquilt::detail {
namespace {

// Aligned, and never a power of two, at which the columns of a strip would evict each other from a cache.
std::int64_t padded(std::int64_t rows) { return rows < 512 ? rows : round_up(rows, 32) + 16; }

class PanelJob final : public Job {
 public:
  PanelJob(Call& call, DeviceState& device, std::vector<Operand> parts, Workspace::Launch launch)
      : Job(call.routine(), call.take_accesses(), device),
        products_(call.engine().kernels[device.index()]),
        parts_(std::move(parts)),
        launch_(std::move(launch)) {
    if (!device.pool.has_user_limit()) offer_short_way(0);  // its launches are many and small
  }

 private:
  void launch(DeviceLauncher& launcher) override {
    std::vector<Block> blocks;
    blocks.reserve(parts_.size());
    for (const Operand& part : parts_)
      blocks.push_back(*part.storage->shards()->in_place(part.first, lead()));
    launch_({launcher, products_}, blocks);
  }

  void start(Done done) override {
    done(failure_of([&] {
      // It cannot start again if its scratch finds no room, and under a limit other calls' tiles may take
      // all.
      const std::unique_lock alone(lead().memory_turn);
      launch_and_wait();
    }));
  }

  GemmKernels& products_;
  std::vector<Operand> parts_;
  Workspace::Launch launch_;
};

}  // namespace

Workspace::Workspace(Composite& composite, std::int64_t length, std::int64_t width, std::int64_t panels)
    : composite_(composite), length_(length), width_(std::min(width, length)) {
  const std::int64_t column = padded(length) * size_of(composite.type());
  for (const std::size_t index : composite.usable()) {
    const MemoryPool& pool = composite.engine().device(index).pool;
    const std::int64_t usual = std::min(pool.limit() / 4 / panels, pool.max_allocation() / 2);
    width_ = std::clamp<std::int64_t>(usual / column, 1, width_);
    width_ = std::min(width_, composite.room_for(index, width_ * column * panels) / (column * panels));
    if (width_ == 0 || column > pool.max_allocation()) {
      fail(ErrorKind::out_of_memory,
           "{}: a column of {} rows takes {}, and {} needs room for {} of them, with {} free of {} and "
           "allocations of up to {}",
           composite.routine(), length, format_bytes(static_cast<double>(column)),
           composite.engine().device(index).name.text, 2 * panels,
           format_bytes(static_cast<double>(pool.limit() - pool.stored())),
           format_bytes(static_cast<double>(pool.limit())),
           format_bytes(static_cast<double>(pool.max_allocation())));
    }
  }
  if (const std::int64_t tile = composite.state().tile; tile > 0) width_ = std::min(width_, tile);
  if (width_ > 32 && width_ < std::min(width, length)) width_ -= width_ % 32;
}

View Workspace::get(Slot slot, Part part, std::int64_t rows, std::int64_t cols) {
  View& whole = parts_[{slot.device->index(), slot.index, part}];
  if (whole.rows() == 0) {
    const bool is_panel = part == Part::factors || part == Part::v || part == Part::u;
    const bool is_column = part == Part::pivots || part == Part::tau;
    whole = composite_.make_matrix(*slot.device, is_panel ? padded(length_) : width_,
                                   part == Part::shares ? length_
                                   : is_column          ? 1
                                                        : width_,
                                   part == Part::pivots ? ElementType::int64 : composite_.type());
    // Nothing that counts is read before it is written, and zeros would hold up the first panels.
    const Storage& storage = *Internals::handle(whole)->storage;
    if (is_panel) storage.shards()->materialize(storage.everything(), true);
  }
  return whole.block(0, 0, rows, cols);
}

Reflectors<View> Workspace::reflectors(Slot slot, std::int64_t rows, std::int64_t cols) {
  return {get(slot, Part::v, rows, cols), get(slot, Part::u, rows, cols), get(slot, Part::m, cols, cols)};
}

void Workspace::run(DeviceState& device, const std::vector<Composite::Guest>& parts, Launch launch) const {
  Call call(composite_.stream(), composite_.routine());
  std::vector<Operand> operands;
  std::vector<Block> nothing;
  for (const Composite::Guest& part : parts) {
    call.use(operands.emplace_back(call.operand("a panel", part.view)), part.mode);
    nothing.push_back({operands.back().storage->shape().type});
  }
  // The job meets any failure again, and reports it.
  GemmKernels& products = call.engine().kernels[device.index()];
  failure_of([&] {
    products.prepare({composite_.type(), composite_.type()});
    rehearse(device, [&](DeviceLauncher& launcher) { launch({launcher, products}, nothing); });
  });
  call.engine().scheduler.submit(
      std::make_shared<PanelJob>(call, device, std::move(operands), std::move(launch)), call.stream());
}

}  // namespace clquilt::detail
