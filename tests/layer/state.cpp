#include "state.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace strict {
namespace layer {
namespace {

/// One mistake in a loop must not eat the memory.
constexpr size_t most_violations = 1000;

const pid_t first_process = getpid();

/// A library's destructor runs after the program's globals are gone, so their mistakes count too.
[[gnu::destructor]] void fail_on_untaken_violations() {
  // A forked child may have inherited a locked mutex.
  if (getpid() != first_process) return;
  const auto violations = take_violations();
  if (violations.empty()) return;
  for (const Violation& violation : violations) fmt::print(stderr, "strict layer: {}\n", violation.message);
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

const std::shared_ptr<Context>& no_context() {
  struct Blank {
    std::shared_ptr<Context> context = std::make_shared<Context>();
  };
  return immortal<Blank>().context;
}

void report(const Lock&, Kind kind, std::string message) {
  if (state().violations.size() < most_violations) state().violations.push_back({kind, std::move(message)});
}

}  // namespace layer

using layer::Lock;
using layer::state;

std::vector<Violation> take_violations() {
  const Lock lock;
  return std::exchange(state().violations, {});
}

LiveObjects live_objects() {
  const Lock lock;
  return {state().contexts.size(),
          state().queues.size(),
          state().buffers.size(),
          state().events.size(),
          state().programs.size() - state().locked_programs,
          state().kernels.size(),
          state().buffer_bytes};
}

void report_leaks(const LiveObjects& baseline) {
  const LiveObjects live = live_objects();
  const Lock lock;
  for (const auto& [name, count] : {std::pair{"contexts", &LiveObjects::contexts},
                                    {"queues", &LiveObjects::queues},
                                    {"buffers", &LiveObjects::buffers},
                                    {"events", &LiveObjects::events},
                                    {"programs", &LiveObjects::programs},
                                    {"kernels", &LiveObjects::kernels}}) {
    if (live.*count <= baseline.*count) continue;
    report(lock, Kind::leaked_object,
           fmt::format("live {}: {}, where {} were expected", name, live.*count, baseline.*count));
  }
}

std::int64_t peak_buffer_bytes() {
  const Lock lock;
  return state().peak_buffer_bytes;
}

void reset_peak_buffer_bytes() {
  const Lock lock;
  state().peak_buffer_bytes = state().buffer_bytes;
}

std::int64_t calls(Call call) {
  const Lock lock;
  return state().calls.at(static_cast<size_t>(call));
}

}  // namespace strict
