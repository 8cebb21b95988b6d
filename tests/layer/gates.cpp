#include "gates.hpp"

#include "settings.hpp"

namespace strict {
namespace layer {
namespace {

struct Catch {
  Target target;
  Work work;
  bool released = false;
  std::int64_t commands = 0;
};

using Holds = std::map<const Hold*, Catch>;
Holds& holds(const Lock&) { return immortal<Holds>(); }

std::vector<Gate>& closed_gates(const Lock&) { return immortal<std::vector<Gate>>(); }

bool keep_closed(const Gate& gate) {
  const Lock lock;
  if (gate.context->lost) return false;
  if (gate.hold) {
    const auto hold = holds(lock).find(gate.hold);
    if (hold == holds(lock).end() || hold->second.released) return false;
    ++hold->second.commands;
    state().changed.notify_all();
  }
  closed_gates(lock).push_back(gate);
  return true;
}

}  // namespace

cl_event create_shared_gate(const Context& context) {
  cl_event event = driver.clCreateUserEvent(context.handle, nullptr);
  driver.clRetainEvent(event);
  return event;
}

void set_and_release(cl_event event, cl_int status) {
  driver.clSetUserEventStatus(event, status);
  driver.clReleaseEvent(event);
}

void close_gate(const Gate& gate) {
  if (!keep_closed(gate)) set_and_release(gate.event);
}

bool open_gates(const std::function<bool(const Gate&)>& chosen, cl_int status) {
  std::vector<cl_event> events;
  std::erase_if(closed_gates(Lock()), [&](const Gate& gate) {
    if (!chosen(gate)) return false;
    events.push_back(gate.event);
    return true;
  });
  // Last first, so that no queue runs while gates further along it are being set.
  std::for_each(events.rbegin(), events.rend(), [&](cl_event event) { set_and_release(event, status); });
  return !events.empty();
}

std::vector<cl_event> gates_for(const Site& site, Call call) {
  std::vector<const Hold*> catching;
  {
    const Lock lock;
    for (const auto& [hold, rule] : holds(lock)) {
      if (!rule.released && site.matches(rule.target) && includes(rule.work, call)) catching.push_back(hold);
    }
  }
  std::vector<cl_event> events;
  for (const Hold* hold : catching) {
    events.push_back(create_shared_gate(*site.context));
    close_gate({events.back(), site.context, hold});
  }
  return events;
}

}  // namespace layer

using layer::holds;
using layer::Lock;

Hold::Hold(Target target, Work work) { holds(Lock()).emplace(this, layer::Catch{target, work}); }

Hold::~Hold() {
  release();
  holds(Lock()).erase(this);
}

bool Hold::wait_until_holding(std::int64_t commands, std::chrono::milliseconds timeout) const {
  Lock lock;
  return layer::state().changed.wait_for(lock, timeout,
                                         [&] { return holds(lock).at(this).commands >= commands; });
}

std::int64_t Hold::held() const { return holds(Lock()).at(this).commands; }

void Hold::release() {
  holds(Lock()).at(this).released = true;
  layer::open_gates([this](const layer::Gate& gate) { return gate.hold == this; });
}

}  // namespace strict
