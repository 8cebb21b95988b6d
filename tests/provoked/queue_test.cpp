// The inside of a launch: what a small call leaves out, and that nothing is lost by it.
#include "execute/handles.hpp"
#include "strict.hpp"
#include "support/rig.hpp"

namespace {

// A kernel that stores its argument.
struct Setter {
  void launch(cq::detail::CommandList& commands, float value, cq::detail::Tracking tracking) const {
    cq::detail::DeviceLauncher launcher(device, commands, tracking);
    cq::detail::Kernel& kernel =
        launcher.kernel({"set", "kernel void set(global float* to, float x) { *to = x; }", ""}, "set");
    launcher.run(kernel, {1, 1}, {cq::detail::Writes{cell.block.buffer}, value});
  }

  float result_of(float value, cq::detail::Tracking tracking = cq::detail::Tracking::event) const {
    cq::detail::CommandList commands;
    launch(commands, value, tracking);
    float result = 0;
    engine.machine.transfers.copy_by_host(cell.block, on_host(&result));
    return result;
  }

  static cq::detail::Block on_host(const float* value) {
    return cq::detail::host_block(cq::detail::ElementType::float32, reinterpret_cast<const std::byte*>(value),
                                  1, 1);
  }

  cq::Context context{{.devices = "pocl"}};
  cq::detail::Engine& engine = *cq::detail::Internals::engine(cq::Stream(context));
  cq::detail::DeviceState& device = engine.device(0);
  cq::detail::HeldBlock cell = allocate_tile(device, on_host(nullptr));
};

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("an argument is set again only if its bits have changed") {
  Setter setter;
  CHECK_FALSE(std::signbit(setter.result_of(0.0F)));
  CHECK(std::signbit(setter.result_of(-0.0F)));
  CHECK(setter.result_of(2) == 2);
  const Index before = strict::calls(strict::Call::set_argument);
  CHECK(setter.result_of(2) == 2);
  CHECK(strict::calls(strict::Call::set_argument) == before);

  // The new buffer may well get the handle of the old one.
  setter.cell = {};
  setter.device.pool.free_caches();
  setter.cell = allocate_tile(setter.device, Setter::on_host(nullptr));
  CHECK(setter.result_of(2) == 2);
  CHECK(strict::calls(strict::Call::set_argument) == before + 1);
}

TEST_CASE("lazily tracked commands share one event, which they get only when they must") {
  constexpr auto lazy = cq::detail::Tracking::lazy;
  const Setter setter;
  setter.result_of(1);
  const Index markers = strict::calls(strict::Call::marker);
  const Index finishes = strict::calls(strict::Call::finish);
  CHECK(setter.result_of(2, lazy) == 2);
  CHECK(strict::calls(strict::Call::marker) == markers);
  CHECK(strict::calls(strict::Call::finish) == finishes + 1);

  cq::detail::CommandList first;
  cq::detail::CommandList second;
  for (int launch = 0; launch < 40; ++launch) setter.launch(first, 3, lazy);
  CHECK(strict::calls(strict::Call::marker) == markers + 1);  // a run is bounded
  strict::Hold hold;
  setter.launch(second, 4, cq::detail::Tracking::event);
  CHECK(strict::calls(strict::Call::marker) == markers + 2);
  first.wait();  // does not wait for the held one
  hold.release();
  second.wait();
  CHECK(strict::calls(strict::Call::finish) == finishes + 1);
}

TEST_SUITE_END();
