#include "faults.hpp"

#include "gates.hpp"

namespace strict {
namespace layer {
namespace {

struct Progress {
  FaultPlan plan;
  std::int64_t seen = 0;
  std::string failed_function{};
};

using Faults = std::map<const Fault*, Progress>;
Faults& faults(const Lock&) { return immortal<Faults>(); }

bool counts(const FaultPlan& plan, Call call, const Site& site) {
  if (plan.effect == Effect::through_event && call < Call::read) return false;
  if (plan.effect == Effect::lose_context && site.context == no_context()) return false;
  return site.matches(plan.target) &&
         (plan.calls.empty() || std::find(plan.calls.begin(), plan.calls.end(), call) != plan.calls.end());
}

void lose(Context& context) {
  {
    const Lock lock;
    context.lost = true;
  }
  state().changed.notify_all();
  // Held commands have to end, and PoCL cannot fail them safely: they run, and are reported as failed.
  open_gates([&](const Gate& gate) { return gate.context.get() == &context; });
}

}  // namespace

Verdict judge(Call call, const char* function, const Site& site) {
  Verdict verdict;
  bool losing = false;
  {
    const Lock lock;
    ++state().calls.at(static_cast<size_t>(call));
    if (site.context->lost) return {.at_once = CL_OUT_OF_RESOURCES};
    for (auto& [fault, progress] : faults(lock)) {
      const FaultPlan& plan = progress.plan;
      if (!counts(plan, call, site)) continue;
      const std::int64_t past = ++progress.seen - plan.nth;
      if (past < 0 || past >= plan.times) continue;
      if (past == 0) progress.failed_function = function;
      (plan.effect == Effect::through_event ? verdict.through_event : verdict.at_once) = plan.status;
      losing |= plan.effect == Effect::lose_context;
    }
  }
  if (losing) lose(*site.context);
  return verdict;
}

}  // namespace layer

using layer::Lock;

Fault::Fault(FaultPlan plan) { layer::faults(Lock()).emplace(this, layer::Progress{std::move(plan)}); }

Fault::~Fault() { layer::faults(Lock()).erase(this); }

bool Fault::reached() const { return !failed_function().empty(); }

std::string Fault::failed_function() const { return layer::faults(Lock()).at(this).failed_function; }

void lose_context(cl_context context) {
  if (const auto object = layer::state().contexts.find(context)) layer::lose(*object->site.context);
}

}  // namespace strict
