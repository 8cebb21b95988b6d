#include "check/setups.hpp"

#include <fmt/core.h>

#include <set>

namespace bench {
namespace {

// Small enough that every example takes several tiles, and lies in several panels.
constexpr std::int64_t setup_tile = 128;
constexpr clquilt::SpreadOptions setup_panels{.block = 64};

// Buffers migrate only within an OpenCL context.
bool any_share_a_context(const std::vector<clquilt::Device>& devices) {
  std::set<_cl_context*> contexts;
  for (const clquilt::Device& device : devices) contexts.insert(device.native_context());
  return contexts.size() < devices.size();
}

}  // namespace

Setups make_setups(clquilt::ContextOptions options) {
  options.route = clquilt::Route::staged;
  const clquilt::Context context(options);
  const std::vector<clquilt::Device> devices = context.devices();
  Setups setups;
  const auto add_tiled = [&](std::string name, const clquilt::Context& owner,
                             std::vector<clquilt::Device> computing,
                             std::optional<clquilt::Placement> placement) {
    setups.list.push_back({std::move(name),
                           owner,
                           {.devices = std::move(computing),
                            .split = clquilt::Split::always,
                            .tile = setup_tile,
                            .math = clquilt::Math::full},
                           std::move(placement)});
  };
  for (const clquilt::Device& device : devices)
    setups.list.push_back({fmt::format("device {}, resident", device.index()),
                           context,
                           {.devices = {device}, .math = clquilt::Math::full},
                           device});
  for (const clquilt::Device& device : devices) {
    add_tiled(fmt::format("device {}, pinned", device.index()), context, {device}, pinned(context));
    add_tiled(fmt::format("device {}, borrowed", device.index()), context, {device}, std::nullopt);
  }
  if (devices.size() == 1) {
    add_tiled("device 0, spread", context, devices, spread(context, setup_panels));
    setups.notes.emplace_back(
        "Routes between devices were skipped, since there is one device. --devices 0,0 opens it twice.");
    return setups;
  }
  add_tiled("all, pinned", context, devices, pinned(context));
  add_tiled("all, borrowed", context, devices, std::nullopt);
  add_tiled("all, spread, staged", context, devices, spread(context, setup_panels));
  if (!any_share_a_context(devices)) {
    setups.notes.emplace_back("Migration was skipped, since no two of the devices share an OpenCL context.");
    return setups;
  }
  options.route = clquilt::Route::migrate;
  const clquilt::Context migrating(options);
  add_tiled("all, spread, migrate", migrating, migrating.devices(), spread(migrating, setup_panels));
  return setups;
}

}  // namespace bench
