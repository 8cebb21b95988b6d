// Context, Device and Stream.
#include <algorithm>

#include "execute/handles.hpp"
#include "execute/progress.hpp"
#include "runtime/selector.hpp"

namespace clquilt {

using detail::Internals;

namespace {

// What the handles of a stream with a progress callback own. No job does, so no worker destroys what the
// callback holds.
class CallbackOwner {
 public:
  CallbackOwner(std::shared_ptr<detail::Engine> engine, std::shared_ptr<detail::StreamState> state,
                std::function<void(const Progress&)> callback)
      : engine_(std::move(engine)), state_(std::move(state)), callback_(std::move(callback)) {
    state_->progress = &callback_;
  }
  ~CallbackOwner() { engine_->scheduler.wait(state_.get()); }

 private:
  std::shared_ptr<detail::Engine> engine_;
  std::shared_ptr<detail::StreamState> state_;
  std::function<void(const Progress&)> callback_;
};

}  // namespace

std::vector<std::size_t> detail::device_numbers(const Engine& engine, const std::vector<Device>& devices,
                                                std::string_view caller) {
  std::vector<std::size_t> numbers;
  for (const Device& device : devices) {
    if (Internals::engine(device).get() != &engine) {
      reject("{}: device {} ({}) belongs to another Context", caller, device.index(), device.name());
    }
    if (std::ranges::count(numbers, device.index()) > 0) {
      reject("{}: device {} ({}) is listed twice", caller, device.index(), device.name());
    }
    numbers.push_back(device.index());
  }
  return numbers;
}

std::vector<Device> detail::devices_matching(const Context& context, const std::string& selector) {
  const std::vector<FoundDevice> found = find_devices();
  std::vector<cl_device_id> wanted;
  for (const Selected& selected : select_devices(selector, found)) {
    const FoundDevice& whole = found[selected.index];
    for (const FoundDevice& device :
         selected.parts > 1 ? partition(whole, selected.parts) : std::vector{whole})
      wanted.push_back(device.id);
  }
  std::vector<Device> devices = context.devices();
  std::erase_if(devices, [&](const Device& device) {
    cl_device_id parent = nullptr;  // stays null where OpenCL 1.1 refuses the query
    clGetDeviceInfo(device.native_device(), CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, nullptr);
    return std::ranges::count(wanted, device.native_device()) + std::ranges::count(wanted, parent) == 0;
  });
  if (!devices.empty()) return devices;
  fail(ErrorKind::no_device,
       "the selector \"{}\" matches none of the devices that are open; name its devices in CLQUILT_DEVICES",
       selector);
}

std::vector<DeviceInfo> available_devices() {
  std::vector<DeviceInfo> devices;
  for (const detail::FoundDevice& found : detail::find_devices()) devices.push_back(found.properties.info);
  return devices;
}

const DeviceInfo& Device::info() const noexcept { return engine_->device(index_).properties.info; }
_cl_device_id* Device::native_device() const noexcept { return engine_->device(index_).id; }
_cl_context* Device::native_context() const noexcept { return engine_->device(index_).context.get(); }
_cl_command_queue* Device::native_queue() const noexcept { return engine_->device(index_).compute.native(); }

Context::Context(std::in_place_t, const detail::Settings& settings)
    : engine_(detail::make_driver_owner<detail::Engine>(settings)) {}

Context::Context(const ContextOptions& options) : Context(std::in_place, detail::resolve_settings(options)) {}

Context Context::adopt(const std::vector<_cl_command_queue*>& queues, const ContextOptions& options) {
  if (queues.empty()) detail::reject("Context::adopt: the list of queues is empty");
  if (!options.devices.empty() || options.isolate) {
    detail::reject("Context::adopt: the queues decide the option {}, so it must be unset",
                   options.isolate ? "isolate" : "devices");
  }
  detail::Settings settings = detail::resolve_settings(options);
  settings.queues = queues;
  return {std::in_place, settings};
}

std::vector<Device> Context::devices() const {
  std::vector<Device> devices;
  for (const auto& device : engine_->machine.devices)
    devices.push_back(Internals::make_device(engine_, device->index()));
  return devices;
}

Device Context::device(std::size_t index) const {
  const std::size_t count = engine_->machine.devices.size();
  if (index >= count)
    detail::reject("Context::device: there is no device {}; the context has {}", index, count);
  return Internals::make_device(engine_, index);
}

void Context::wait() const {
  detail::refuse_call_from_callback();
  detail::Engine& engine = *Internals::engine(*this);
  engine.scheduler.wait(nullptr);
  engine.scheduler.report(*engine.default_stream);
  for (const auto& stream : engine.device_streams) engine.scheduler.report(*stream);
}

Statistics Context::statistics() const {
  const detail::Transfers& transfers = engine_->machine.transfers;
  Statistics statistics{0, transfers.migrated, transfers.staged, transfers.uploaded, transfers.downloaded,
                        {}};
  for (const auto& device : engine_->machine.devices) {
    statistics.devices.push_back({device->launches, device->flops, device->pool.live(), device->pool.peak(),
                                  device->dropped, engine_->kernels[device->index()].emulation_statistics()});
    statistics.launches += statistics.devices.back().launches;
  }
  return statistics;
}

Context::operator Stream() const { return Internals::make_stream(engine_, engine_->default_stream); }

Stream::Stream(const Context& context, const StreamOptions& options) : engine_(Internals::engine(context)) {
  if (options.tile < 0)
    detail::reject("Stream: tile is {}, but must be a positive extent, or 0", options.tile);
  state_ = std::make_shared<detail::StreamState>();
  state_->devices = options.devices.empty() ? engine_->default_stream->devices
                                            : detail::device_numbers(*engine_, options.devices, "Stream");
  state_->split = options.split;
  state_->tile = options.tile;
  state_->math = options.math;
  state_->reproducible = options.reproducible;
  if (!options.progress) return;
  const auto owner = detail::make_driver_owner<CallbackOwner>(engine_, state_, options.progress);
  engine_ = {owner, engine_.get()};
}

Stream::Stream(const Device& device)
    : engine_(Internals::engine(device)), state_(engine_->device_streams[device.index()]) {}

void Stream::wait() const { wait_for(std::chrono::duration<double>::max()); }

WaitResult Stream::wait_for(std::chrono::duration<double> timeout) const {
  detail::refuse_call_from_callback();
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::years forever{100};  // anything much longer would overflow the clock
  detail::Scheduler::Deadline deadline;
  if (!(timeout >= forever)) {
    deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(std::max(timeout.zero(), timeout));
  }
  detail::Scheduler& scheduler = Internals::engine(*this)->scheduler;
  WaitResult result(scheduler.wait(state_.get(), deadline));
  if (result) scheduler.report(*state_);
  return result;
}

}  // namespace clquilt
