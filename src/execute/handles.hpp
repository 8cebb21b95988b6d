// The way from the public handles to what is behind them, and back.
#pragma once

#include <clquilt/gemm.hpp>

#include "execute/engine.hpp"

namespace clquilt::detail {

struct Internals {
  // Every call passes through here, so this is where a forked child is refused.
  template <class Handle>
  static const std::shared_ptr<Engine>& engine(const Handle& handle) {
    refuse_forked_child();
    return handle.engine_;
  }
  static const std::shared_ptr<StreamState>& state(const Stream& stream) { return stream.state_; }
  static const std::shared_ptr<StorageHandle>& handle(const View& view) { return view.handle_; }
  static const Window& window(const View& view) { return view.window_; }
  static Home home(const Placement& placement) {
    return {placement.kind_, placement.devices_, placement.options_};
  }

  static Device make_device(std::shared_ptr<Engine> engine, std::size_t index) {
    return {std::move(engine), index};
  }
  static Stream make_stream(std::shared_ptr<Engine> engine, std::shared_ptr<StreamState> state) {
    return {std::move(engine), std::move(state)};
  }
  static View make_view(std::shared_ptr<StorageHandle> handle, const Window& window) {
    return {std::move(handle), window};
  }
  static Placement make_placement(std::shared_ptr<Engine> engine, Home home) {
    Placement placement;
    placement.engine_ = std::move(engine);
    placement.kind_ = home.kind;
    placement.devices_ = std::move(home.devices);
    placement.options_ = home.spread;
    return placement;
  }
  static Plan make_plan(std::vector<std::size_t> devices, double seconds, std::string text) {
    Plan plan;
    plan.devices_ = std::move(devices);
    plan.estimated_seconds_ = seconds;
    plan.text_ = std::move(text);
    return plan;
  }
};

// A new matrix or vector of zeros. It owns the engine itself, and not a stream that may own a progress
// callback.
inline View make_matrix(Engine& engine, const Home& home, const StorageShape& shape) {
  auto storage = std::make_shared<Storage>(engine.machine, shape, engine.allocate(home, shape));
  return Internals::make_view(make_driver_owner<StorageHandle>(engine.shared_from_this(), std::move(storage)),
                              {.rows = shape.rows, .cols = shape.cols});
}

// The devices' numbers. Throws, naming `caller`, if one is of another context or appears twice.
std::vector<std::size_t> device_numbers(const Engine& engine, const std::vector<Device>& devices,
                                        std::string_view caller);

}  // namespace clquilt::detail
