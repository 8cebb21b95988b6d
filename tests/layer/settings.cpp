#include "settings.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace strict {
namespace layer {
namespace {

struct Stack {
  Settings base;
  std::vector<const Settings*> all{&base};
};

std::vector<const Settings*>& in_force(const Lock&) { return immortal<Stack>().all; }

void tighten(std::optional<std::uint64_t>& limit, const std::optional<std::uint64_t>& other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

Pose combined_pose(const Lock& lock, std::optional<unsigned> device) {
  Pose combined;
  for (const Settings* settings : in_force(lock)) {
    for (const Pose& pose : settings->poses) {
      if (pose.device && pose.device != device) continue;
      combined.opencl_1_1 |= pose.opencl_1_1;
      combined.gpu |= pose.gpu || pose.driver != Driver::real;
      if (pose.driver != Driver::real) combined.driver = pose.driver;
      if (pose.radeon_bus) combined.radeon_bus = pose.radeon_bus;
      if (pose.compute_capability) combined.compute_capability = pose.compute_capability;
      combined.no_double |= pose.no_double;
      combined.watchdog |= pose.watchdog;
      tighten(combined.max_allocation, pose.max_allocation);
      tighten(combined.global_memory, pose.global_memory);
      tighten(combined.local_memory, pose.local_memory);
      tighten(combined.clock_mhz, pose.clock_mhz);
      tighten(combined.work_group_size, pose.work_group_size);
    }
  }
  tighten(combined.max_allocation, combined.global_memory);
  return combined;
}

bool mentions(const Program& program, const std::string& text) {
  return program.source.find(text) != std::string::npos || program.options.find(text) != std::string::npos;
}

}  // namespace

void read_environment() {
  const char* list = std::getenv("CLQUILT_STRICT");
  std::istringstream words(list ? list : "");
  const Lock lock;
  Settings& base = immortal<Stack>().base;
  for (std::string word; std::getline(words >> std::ws, word, ',');) {
    if (word == "opencl-1.1") {
      base.poses.push_back({.opencl_1_1 = true});
    } else if (word == "gpu") {
      base.poses.push_back({.gpu = true});
    } else if (word == "no-double") {
      base.poses.push_back({.no_double = true});
    } else if (word == "sm-80" || word == "sm-86" || word == "sm-120") {
      base.poses.push_back({.compute_capability = std::stoi(word.substr(3))});
    } else if (word == "blocking") {
      base.blocking = true;
    } else if (word == "slow-second") {
      base.slowdowns.push_back({.target = {.position = 1}, .factor = 3});
    } else if (!word.empty()) {
      fmt::print(stderr,
                 "CLQUILT_STRICT: '{}' is none of opencl-1.1, gpu, no-double, sm-80, sm-86, sm-120, blocking "
                 "and slow-second\n",
                 word);
      std::_Exit(EXIT_FAILURE);
    }
  }
}

Pose pose_of(const Lock& lock, const Device& device) {
  Pose pose = combined_pose(lock, device.index);
  pose.opencl_1_1 |= device.opencl_1_1;
  return pose;
}

bool platforms_pose_as_1_1(const Lock& lock) { return combined_pose(lock, std::nullopt).opencl_1_1; }

Driver platforms_driver(const Lock& lock) { return combined_pose(lock, std::nullopt).driver; }

bool allocates_everywhere(const Pose& pose) {
  return pose.driver == Driver::old_rusticl || pose.driver == Driver::intel;
}

void report_too_new(const Lock& lock, const char* function) {
  report(lock, Kind::too_new_call, fmt::format("{} does not exist in OpenCL 1.1", function));
}

void require_platform_1_2(const char* function) {
  const Lock lock;
  if (platforms_pose_as_1_1(lock)) report_too_new(lock, function);
}

bool includes(Work work, Call call) {
  if (work == Work::all) return true;
  if (work == Work::migrations) return call == Call::migrate;
  return work == Work::kernels ? call == Call::launch : call != Call::launch && call != Call::marker;
}

std::optional<Slowdown> slowdown_of(const Lock& lock, const Site& site, Call call) {
  std::optional<Slowdown> combined;
  for (const Settings* settings : in_force(lock)) {
    for (const Slowdown& slowdown : settings->slowdowns) {
      if (!site.matches(slowdown.target) || !includes(slowdown.work, call)) continue;
      if (!combined) combined.emplace();
      combined->factor *= slowdown.factor;
      combined->delay += slowdown.delay;
    }
  }
  return combined;
}

bool enqueues_block(const Lock& lock) {
  const auto& all = in_force(lock);
  return std::any_of(all.begin(), all.end(), [](const Settings* settings) { return settings->blocking; });
}

bool is_named_in(const Lock& lock, std::vector<std::string> Settings::*texts, const Program& program) {
  for (const Settings* settings : in_force(lock)) {
    for (const std::string& text : settings->*texts) {
      if (mentions(program, text)) return true;
    }
  }
  return false;
}

KernelLimit limit_of(const Lock& lock, const Program& program, const Device& device) {
  KernelLimit combined{.text = "", .work_group_size = pose_of(lock, device).work_group_size};
  for (const Settings* settings : in_force(lock)) {
    for (const KernelLimit& limit : settings->kernel_limits) {
      if (!mentions(program, limit.text)) continue;
      if (limit.launch_status) combined.launch_status = limit.launch_status;
      tighten(combined.work_group_size, limit.work_group_size);
    }
  }
  return combined;
}

}  // namespace layer

Provoke::Provoke(Settings settings) : settings_(std::move(settings)) {
  layer::in_force(layer::Lock()).push_back(&settings_);
}

Provoke::~Provoke() { std::erase(layer::in_force(layer::Lock()), &settings_); }

}  // namespace strict
