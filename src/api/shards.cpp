// Gives the user's own commands access to a view's buffers.
#include <clquilt/shards.hpp>

#include "core/log.hpp"
#include "execute/handles.hpp"

namespace clquilt {
namespace detail {
namespace {

// Counts as a write to the buffers of a window, on their devices' compute queues. So what those queues get
// after it follows all earlier calls, and later calls follow what they got before it.
class Handover final : public Job {
 public:
  // It takes the whole storage, since no other queue may use any part of a buffer that is being written.
  Handover(const Engine& engine, const std::shared_ptr<Storage>& storage, const Window& window, Mode mode)
      : Job("shards",
            {{storage, window, mode, "the view", {}, true},
             {storage, storage->everything(), Mode::move, "the storage", {}, true}},
            engine.home_device(*storage, window)),
        storage_(*storage),
        window_(window) {
    offer_short_path(0);
  }

 private:
  void launch(DeviceLauncher& launcher) override {
    const auto shards = storage_.shards();
    for (const Piece& piece : shards->pieces(window_)) {
      piece.block.device->compute.submit(launcher.commands(), {"handover"}, {{piece.block.buffer, true}},
                                         clEnqueueMarker);
    }
  }

  void start(Done done) override {
    done(failure_of([&] {
      CommandList commands;
      DeviceLauncher launcher(lead(), commands);
      launch(launcher);
      commands.wait();
    }));
  }

  Storage& storage_;
  Window window_;
};

}  // namespace
}  // namespace detail

using detail::Internals;

class ShardGuard::Loan {
 public:
  Loan(const detail::View& view, bool writable)
      : handle_(Internals::handle(view)), window_(Internals::window(view)), writable_(writable) {
    if (handle_->engine) detail::refuse_forked_child();
    // First, so that no migration can start after the check.
    handle_->storage->add_loan();
    const auto failure = detail::failure_of([&] {
      const auto refuse_host_memory = [&] {
        if (handle_->storage->future_shards()->device_of(window_) != nullptr) return;
        detail::reject("shards: the {} x {} view is in host memory and has no cl_mem; use map()", view.rows(),
                       view.cols());
      };
      if (!handle_->engine) refuse_host_memory();
      // This waits for a migration that has started to announce its destination.
      const std::vector<detail::Access> all{
          {handle_->storage, handle_->storage->everything(), detail::Mode::move, "the storage", {}, true}};
      detail::Reservation reservation(handle_->engine->scheduler, "shards", all);
      refuse_host_memory();
      const auto job = handover(detail::Mode::claim);
      job->reservation = &reservation;
      handle_->engine->scheduler.submit(job, handle_->engine->default_stream,
                                        detail::Scheduler::Wait::until_enqueued);
    });
    if (!failure) return;
    handle_->storage->remove_loan();
    failure->raise();
  }

  ~Loan() {
    if (detail::is_forked_child()) return;
    const auto failure = detail::failure_of([&] {
      handle_->engine->scheduler.submit(handover(writable_ ? detail::Mode::update : detail::Mode::claim),
                                        handle_->engine->default_stream);
    });
    if (failure) log(detail::LogLevel::warning, "{}", failure->message);
    handle_->storage->remove_loan();
  }

 private:
  std::shared_ptr<detail::Job> handover(detail::Mode mode) const {
    return std::make_shared<detail::Handover>(*handle_->engine, handle_->for_call(*handle_->engine), window_,
                                              mode);
  }

  std::shared_ptr<detail::StorageHandle> handle_;
  detail::Window window_;
  bool writable_;
};

ShardGuard::ShardGuard(const detail::View& view, bool writable) {
  if (is_empty(Internals::window(view))) return;
  loan_ = std::make_shared<Loan>(view, writable);
  const detail::StorageHandle& handle = *Internals::handle(view);
  const auto shards = handle.storage->shards();
  for (const auto& [part, block] : shards->pieces(Internals::window(view))) {
    shards_.push_back({Internals::make_device(handle.engine, block.device->index()),
                       block.buffer->export_native(), block.device->compute.native(), part.rows.begin,
                       part.cols.begin, block.rows, block.cols, block.offset, block.row_stride,
                       block.col_stride, block.conjugated});
  }
}

}  // namespace clquilt
