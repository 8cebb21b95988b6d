// The members of BatchView that create, read and write elements.
#include "execute/handles.hpp"
#include "execute/operand.hpp"

namespace clquilt::detail {
namespace {

// Members that lie closer together than this on a device move together, with the gaps between them.
constexpr std::int64_t max_bridged_bytes = std::int64_t{1} << 18;
constexpr std::int64_t max_bytes_at_once = std::int64_t{64} << 20;

// Copies between the members of a batch and packed host memory.
class MemberExchange {
 public:
  MemberExchange(const Operand& batch, Engine* engine, const std::byte* packed, Mode mode)
      : batch_(batch),
        engine_(engine),
        packed_(host_block(batch.type, packed, batch.rows(), batch.cols() * batch.count)),
        mode_(mode) {}

  void run() const {
    const std::int64_t pitch = std::max(batch_.rows(), batch_.step.row) *
                               std::max(batch_.cols(), batch_.step.col) * size_of(batch_.type);
    if (pitch > max_bridged_bytes || shards_->device_of(batch_.window) == nullptr) {
      for (std::int64_t member = 0; member < batch_.count; ++member)
        copy_window(batch_.members({member, member + 1}).window, packed_member(member), mode_);
      return;
    }
    for (const Range members : runs_of({0, batch_.count}, max_bytes_at_once / pitch))
      exchange_together(members);
  }

 private:
  Block packed_member(std::int64_t member) const {
    return packed_.part({{0, batch_.rows()}, Range{0, packed_.cols}.part(member, batch_.cols())});
  }

  void copy_window(const Window& window, const Block& host, Mode mode) const {
    for (const Piece& piece : shards_->pieces(window)) {
      const Block from = mode == Mode::read ? piece.block : host.part(piece.part);
      const Block to = mode == Mode::read ? host.part(piece.part) : piece.block;
      engine_ != nullptr ? engine_->machine.transfers.copy(from, to) : copy_on_host(from, to);
    }
  }

  void exchange_together(Range members) const {
    const Box box{members, {0, batch_.rows()}, {0, batch_.cols()}};
    const Window window = batch_.around(box);
    const HostBlock memory(window.rows * window.cols * size_of(batch_.type));
    const Block copy = window.down.row == 0
                           ? host_block(batch_.type, memory.data(), window.cols, window.rows).transposed()
                           : host_block(batch_.type, memory.data(), window.rows, window.cols);
    if (mode_ == Mode::read || batch_.has_gaps(box)) copy_window(window, copy, Mode::read);
    for (std::int64_t index = 0; index < members.size(); ++index) {
      const Block member =
          copy.part({box.rows.shifted(index * batch_.step.row), box.cols.shifted(index * batch_.step.col)});
      const Block packed = packed_member(members.begin + index);
      mode_ == Mode::read ? copy_on_host(member, packed) : copy_on_host(packed, member);
    }
    if (mode_ != Mode::read) copy_window(window, copy, mode_);
  }

  const Operand& batch_;
  Engine* engine_;  // null for borrowed memory
  Block packed_;
  Mode mode_;
  std::shared_ptr<const Shards> shards_ = batch_.storage->shards();
};

// Empty unless the members are all the columns of one view.
std::optional<View> side_by_side(const BatchView& batch) {
  Window window = Internals::window(batch.first());
  if (batch.count() != 1 && batch.step() != Cell{0, window.cols}) return std::nullopt;
  window.cols *= batch.count();
  return Internals::make_view(Internals::handle(batch.first()), window);
}

// Whether there is anything to copy.
bool check_span(const BatchView& batch, std::span<const std::byte> span, std::string_view routine) {
  const View& first = batch.first();
  const std::int64_t elements = batch.size();
  if (elements == 0) {
    if (!span.empty()) reject("{}: the batch has no elements, but the span is not empty", routine);
    return false;
  }
  const std::int64_t size = std::ssize(span) / size_of(Internals::handle(first)->storage->shape().type);
  if (size == elements) return true;
  reject("{}: the batch holds {} matrices of {} x {}, which is {} elements, but the span has {}", routine,
         batch.count(), first.rows(), first.cols(), elements, size);
}

void exchange_members(const BatchView& view, std::span<const std::byte> span, std::string_view routine,
                      Mode mode) {
  const StorageHandle& handle = *Internals::handle(view.first());
  if (handle.engine) refuse_forked_child();
  const std::shared_ptr<Storage> storage = handle.engine ? handle.for_call(*handle.engine) : handle.storage;
  const Operand batch{.name = "the batch",
                      .type = storage->shape().type,
                      .window = Internals::window(view.first()),
                      .storage = storage.get(),
                      .step = view.step(),
                      .count = view.count()};
  const Access access = Use{batch, mode}.access();
  const auto work = [&] { MemberExchange(batch, handle.engine.get(), span.data(), mode).run(); };
  if (handle.engine) {
    DeviceState& device = handle.engine->home_device(*storage, batch.window);
    return handle.engine->scheduler.submit(
        std::make_shared<SerialJob>(routine, std::vector{access}, device, work), nullptr,
        Scheduler::Wait::until_ended);
  }
  const Footprint theirs{reinterpret_cast<std::intptr_t>(span.data()), std::ssize(span), std::ssize(span), 1};
  for (const Window& window : access.used()) {
    storage->check_unmapped(window, routine, batch.name);
    if (overlaps(storage->footprint_of(window), theirs))
      reject("{}: the span overlaps the borrowed batch itself", routine);
  }
  work();
}

}  // namespace

BatchView BatchView::create(ElementType type, const Placement& placement, std::int64_t rows,
                            std::int64_t cols, std::int64_t count) {
  if (std::min({rows, cols, count}) < 0)
    reject("Batch: the size of {} matrices of {} x {} is negative; the lower limit is 0", count, rows, cols);
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  if (count > 0 && cols > most / count) {
    fail(ErrorKind::out_of_memory, "Batch: {} matrices of {} x {} exceed the limit of {} columns in all",
         count, rows, cols, most);
  }
  return cut(View::matrix(type, placement, rows, cols * count), cols, count);
}

void BatchView::write(std::span<const std::byte> from, Layout layout) const {
  if (!check_span(*this, from, "write")) return;
  if (layout == Layout::row_major) return transposed().write(from);
  const std::optional<View> whole = side_by_side(*this);
  whole ? whole->write(from) : exchange_members(*this, from, "write", Mode::overwrite);
}

void BatchView::read(std::span<std::byte> to, Layout layout) const {
  if (!check_span(*this, to, "read")) return;
  if (layout == Layout::row_major) return transposed().read(to);
  const std::optional<View> whole = side_by_side(*this);
  whole ? whole->read(to) : exchange_members(*this, to, "read", Mode::read);
}

}  // namespace clquilt::detail
