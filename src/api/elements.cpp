// The members of View that create, move, read and write elements.
#include <clquilt/level1.hpp>

#include "core/log.hpp"
#include "execute/handles.hpp"
#include "storage/shard_copy.hpp"

namespace clquilt::detail {
namespace {

const std::shared_ptr<Engine>& engine_of(const Placement& placement, std::string_view caller) {
  const auto& engine = Internals::engine(placement);
  if (!engine) reject("{}: the placement of a borrowed or empty handle cannot hold new elements", caller);
  return engine;
}

View create(const Placement& placement, const StorageShape& shape, std::string_view caller) {
  return make_matrix(*engine_of(placement, caller), Internals::home(placement), shape);
}

enum class Holder { none, mapping };

// Runs `work` on the view's pieces, on this thread, after the calls that it depends on.
void with_pieces(const View& view, std::string_view routine, Mode mode, Holder holder,
                 const std::function<void(const std::vector<Piece>&)>& work) {
  const StorageHandle& handle = *Internals::handle(view);
  const Window& window = Internals::window(view);
  const auto visit = [&] {
    const auto shards = handle.storage->shards();
    work(shards->pieces(window));
  };
  if (!handle.engine) {
    if (holder == Holder::none) handle.storage->check_unmapped(window, routine, "the view");
    return visit();
  }
  refuse_forked_child();
  const std::string_view name = handle.storage->shape().is_vector ? "the vector" : "the matrix";
  handle.engine->scheduler.submit(
      std::make_shared<SerialJob>(
          routine,
          std::vector<Access>{
              {handle.for_call(*handle.engine), window, mode, name, {}, holder == Holder::mapping}},
          handle.engine->home_device(*handle.storage, window), visit),
      nullptr, Scheduler::Wait::until_ended);
}

// Copies between the pieces and packed host memory, in the direction that `mode` implies.
void exchange(const View& view, const std::vector<Piece>& pieces, const std::byte* packed, Mode mode) {
  const StorageHandle& handle = *Internals::handle(view);
  const Block whole = host_block(handle.storage->shape().type, packed, view.rows(), view.cols());
  for (const Piece& piece : pieces) {
    const Block from = mode == Mode::read ? piece.block : whole.part(piece.part);
    const Block to = mode == Mode::read ? whole.part(piece.part) : piece.block;
    handle.engine ? handle.engine->machine.transfers.copy(from, to) : copy_on_host(from, to);
  }
}

void exchange_with_span(const View& view, std::span<const std::byte> span, std::string_view routine,
                        Mode mode, Layout layout) {
  const Window& window = Internals::window(view);
  if (is_empty(window)) {
    if (!span.empty())
      reject("{}: the view is {} x {}, but the span is not empty", routine, window.rows, window.cols);
    return;
  }
  const Storage& storage = *Internals::handle(view)->storage;
  const std::int64_t size = std::ssize(span) / size_of(storage.shape().type);
  if (size != window.rows * window.cols) {
    reject("{}: the view is {} x {}, which is {} elements, but the span has {}", routine, window.rows,
           window.cols, window.rows * window.cols, size);
  }
  if (storage.is_borrowed()) {
    const Footprint theirs{reinterpret_cast<std::intptr_t>(span.data()), std::ssize(span), std::ssize(span),
                           1};
    if (overlaps(storage.footprint_of(window), theirs)) {
      reject("{}: the span overlaps the borrowed {} x {} view itself", routine, window.rows, window.cols);
    }
  }
  const View ordered = layout == Layout::row_major ? view.transposed() : view;
  with_pieces(ordered, routine, mode, Holder::none,
              [&](const auto& pieces) { exchange(ordered, pieces, span.data(), mode); });
}

// What a Mapping owns.
class MappedView {
 public:
  MappedView(View view, bool writable) : view_(std::move(view)), writable_(writable) {
    if (!storage().is_borrowed()) refuse_forked_child();
    // First, so that no call of another thread queues up behind the wait.
    storage().add_mapping(window());
    const auto failure = failure_of([&] {
      // A claim, so that calls which still read the elements end before the user changes them in place.
      with_pieces(view_, "map", writable ? Mode::claim : Mode::read, Holder::mapping,
                  [&](const auto& pieces) { expose(pieces); });
    });
    if (!failure) return;
    storage().remove_mapping(window());
    failure->raise();
  }

  ~MappedView() {
    if (is_forked_child() && !storage().is_borrowed()) return;
    if (writable_) {
      // A failure stays with the elements, and the next use of them throws it.
      const auto failure = failure_of([&] {
        with_pieces(view_, "unmap", Mode::overwrite, Holder::mapping, [&](const auto& pieces) {
          if (copy_) exchange(view_, pieces, data_, Mode::overwrite);
        });
      });
      if (failure) log(LogLevel::warning, "{}", failure->message);
    }
    storage().remove_mapping(window());
  }

  std::byte* data() const { return data_; }

 private:
  Storage& storage() const { return *Internals::handle(view_)->storage; }
  const Window& window() const { return Internals::window(view_); }

  void expose(const std::vector<Piece>& pieces) {
    const Block& first = pieces.front().block;
    const bool is_packed =
        (first.rows == 1 || first.row_stride == 1) && (first.cols == 1 || first.col_stride == first.rows);
    if (pieces.size() == 1 && first.device == nullptr && is_packed && !first.conjugated) {
      data_ = first.host + first.offset * size_of(first.type);
      return;
    }
    copy_ = std::make_unique<HostBlock>(view_.rows() * view_.cols() * size_of(first.type));
    data_ = copy_->data();
    exchange(view_, pieces, data_, Mode::read);
  }

  View view_;
  bool writable_;
  std::unique_ptr<HostBlock> copy_;
  std::byte* data_ = nullptr;
};

// Copies a storage into new shards, and switches to them only if all of it arrived.
void move_elements(Engine& engine, Storage& storage, const std::shared_ptr<const Shards>& destination) {
  const Window whole = storage.everything();
  const auto failure = failure_of([&] {
    const auto source = storage.shards();
    retry_with_caches_freed(engine.machine.devices, [&] { source->materialize(whole, false); });
    destination->materialize(whole, true);
    copy_elements({*source, whole}, {*destination, whole},
                  [&](const Block& from, const Block& to) { engine.machine.transfers.copy(from, to); });
  });
  storage.finish_move(failure ? nullptr : destination);
  if (failure) failure->raise();
}

}  // namespace

View View::matrix(ElementType type, const Placement& placement, std::int64_t rows, std::int64_t cols) {
  if (rows < 0 || cols < 0) reject("Matrix: the size {} x {} is negative; the lower limit is 0", rows, cols);
  return create(placement, {type, rows, cols, false}, "Matrix");
}

View View::vector(ElementType type, const Placement& placement, std::int64_t size) {
  if (size < 0) reject("Vector: the size {} is negative; the lower limit is 0", size);
  return create(placement, {type, size, 1, true}, "Vector");
}

void View::write(std::span<const std::byte> from, Layout layout) const {
  exchange_with_span(*this, from, "write", Mode::overwrite, layout);
}

void View::read(std::span<std::byte> to, Layout layout) const {
  exchange_with_span(*this, to, "read", Mode::read, layout);
}

std::shared_ptr<std::byte> View::map(bool writable) const {
  if (is_empty(window_)) return nullptr;
  const auto mapped = std::make_shared<MappedView>(*this, writable);
  return {mapped, mapped->data()};
}

void View::migrate(const Placement& placement) const {
  Engine& engine = *engine_of(placement, "migrate");
  if (!handle_) return;
  if (handle_->storage->is_foreign())
    reject("migrate: {} memory cannot move; use clone()", handle_->engine ? "wrapped" : "borrowed");
  if (handle_->engine.get() != &engine) reject("migrate: the placement belongs to another Context");
  Storage& storage = *handle_->storage;
  const Window whole = storage.everything();
  storage.check_unmapped(whole, "migrate", "the storage");  // before anything is allocated
  const Home home = Internals::home(placement);
  if (storage.future_shards()->home() == home) return;

  auto destination = engine.allocate(home, storage.shape());
  if (is_empty(whole)) {
    storage.announce_move(destination);
    return storage.finish_move(std::move(destination));
  }
  // Another thread's routine of many steps must find the same home at each of them.
  const std::vector<Access> accesses{{handle_->storage, whole, Mode::move, "the matrix"}};
  Reservation reservation(engine.scheduler, "migrate", accesses);
  storage.announce_move(destination);
  const auto job = std::make_shared<SerialJob>(
      "migrate", accesses, engine.home_device(storage, whole),
      [&engine, &storage, moved = std::move(destination)] { move_elements(engine, storage, moved); });
  job->reservation = &reservation;
  const auto failure = failure_of([&] { engine.scheduler.submit(job, engine.default_stream); });
  if (!failure) return;
  if (failure->kind == ErrorKind::invalid_argument) storage.finish_move(nullptr);  // it was never queued
  failure->raise();
}

View View::clone(ElementType type, const Placement& placement, bool is_vector) const {
  const auto& engine = engine_of(placement, "clone");
  if (handle_ && handle_->engine && handle_->engine != engine)
    reject("clone: the placement belongs to another Context");
  View result = is_vector ? vector(type, placement, rows()) : matrix(type, placement, rows(), cols());
  if (!is_empty(window_)) copy(Internals::make_stream(engine, engine->default_stream), *this, result);
  return result;
}

}  // namespace clquilt::detail
