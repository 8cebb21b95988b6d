#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "execute/plan_memory.hpp"
#include "execute/scheduler.hpp"
#include "kernels/gemm/gemm_kernels.hpp"
#include "runtime/process.hpp"

namespace clquilt::detail {

// What a Context is. Only the user's handles own it, and no job or worker, so it is never destroyed on one of
// its own threads. The members go in reverse: the scheduler drains and joins before any device closes.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  explicit Engine(const Settings& settings);

  DeviceState& device(std::size_t index) const { return *machine.devices[index]; }

  // Those of `devices` that should compute in `type`: dropped ones only if there are no others.
  // Throws ErrorKind::no_device, naming `routine`, if none supports the type.
  std::vector<std::size_t> usable(const std::vector<std::size_t>& devices, ElementType type,
                                  std::string_view routine) const;
  // The device of the window's first element, or the context's first device if that is on the host.
  DeviceState& home_device(const Storage& storage, const Window& window) const;
  // Memory for a new storage, or for one that migrates. It may wait for pending calls.
  std::shared_ptr<const Shards> allocate(const Home& home, const StorageShape& shape);

  Machine machine;
  const std::vector<TuningEntry> tuning;
  std::deque<GemmKernels> kernels;  // one for each device
  std::shared_ptr<StreamState> default_stream;
  std::vector<std::shared_ptr<StreamState>> device_streams;
  PlanMemory plans;
  Scheduler scheduler;

 private:
  ExitHook exit_hook_;
};

// What a Matrix or a Vector owns. A job holds the storage alone.
struct StorageHandle {
  StorageHandle(std::shared_ptr<Engine> owner, std::shared_ptr<Storage> elements)
      : engine(std::move(owner)), storage(std::move(elements)) {}

  ~StorageHandle() {
    if (!storage->is_foreign()) storage->abandon();
  }

  // The storage, or a twin if it is the user's memory.
  std::shared_ptr<Storage> for_call(Engine& caller) const {
    return storage->is_foreign() ? storage->lend_to(caller.machine) : storage;
  }

  std::shared_ptr<Engine> engine;  // null if borrowed
  std::shared_ptr<Storage> storage;
};

}  // namespace clquilt::detail
