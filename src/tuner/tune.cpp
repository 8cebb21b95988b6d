// Shares the time among devices and types, and saves each result as soon as it is known.
#include <clquilt/detail/tune.hpp>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "execute/handles.hpp"
#include "tuner/device_arena.hpp"
#include "tuning/format.hpp"
#include "tuning/store.hpp"

namespace clquilt::detail {
namespace {

struct Subject {
  std::size_t device;
  ElementType type;
};

// Identical devices share an entry, so one stands for all.
std::vector<Subject> list_subjects(const Engine& engine, const std::vector<ElementType>& types) {
  std::vector<Subject> subjects;
  std::vector<TuningKey> seen;
  for (const ElementType type : types) {
    for (const std::size_t device : engine.usable(engine.default_stream->devices, type, "tune")) {
      const TuningKey key = tuning_key(engine.device(device).properties, "", type);
      if (std::ranges::count(seen, key) > 0) continue;
      seen.push_back(key);
      subjects.push_back({device, type});
    }
  }
  return subjects;
}

TuningEntry tune_subject(Engine& engine, const Subject& subject, double deadline,
                         const TuneProgress& progress) {
  DeviceState& device = engine.device(subject.device);
  const ElementType type = subject.type;
  const GemmFamily& family = engine.kernels[subject.device].family_for(type);
  const TuningKey key = tuning_key(device.properties, family.name, type);
  progress(fmt::format("{}, {}, {} kernels", device.name.text, name_of(type), family.name));

  const SearchSpace space = search_space(family, device.properties, type);
  if (space.candidates.empty()) {
    progress("  this device has no other legal configuration");
    return {key, std::nullopt};
  }
  std::optional<Parameters> earlier = find_parameters(engine.tuning, key);
  if (earlier && !tuned_launch(*earlier, device.properties, type)) earlier.reset();

  DeviceArena arena(device, engine.machine.transfers, family, type, deadline);
  progress(fmt::format("  the defaults: {}: {:.1f} GFLOP/s at n = {}", describe(space.start),
                       flops_per_term(type) * std::pow(arena.size(), 3) / arena.time(std::nullopt) / 1e9,
                       arena.size()));
  return {key, search(space, earlier, arena, progress)};
}

}  // namespace

void tune(const Context& context, const std::vector<ElementType>& types, double seconds,
          const TuneProgress& progress) {
  const double end = elapsed_seconds() + seconds;
  const std::optional<std::string> path = tuning_path();
  if (!path) reject("tune: there is no folder for the file; set CLQUILT_CACHE_DIR");
  require_writable_tuning(*path);

  Engine& engine = *Internals::engine(context);
  const std::vector<Subject> subjects = list_subjects(engine, types);
  auto subjects_left = static_cast<double>(subjects.size());
  for (const Subject& subject : subjects) {
    const double now = elapsed_seconds();
    const TuningEntry entry = tune_subject(engine, subject, now + (end - now) / subjects_left--, progress);
    const std::optional<std::string> kept = save_tuning(*path, entry);
    progress("  chosen: " + (entry.parameters ? describe(*entry.parameters) : "the defaults"));
    if (kept) progress(fmt::format("The earlier file could not be read, and is kept as {}", *kept));
  }
  progress(fmt::format("Wrote {}", *path));
}

}  // namespace clquilt::detail
