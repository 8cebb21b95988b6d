#pragma once

#include <algorithm>
#include <vector>

#include "storage/window.hpp"

namespace clquilt::detail {

class Job;

// The unfinished jobs that use one storage, from which program order follows.
class Hazards {
 public:
  // Calls `depend` with each job that must come before a new use of `area`. It may name a job twice.
  template <class Depend>
  void find(const Footprint& area, bool writes, Depend depend) const {
    for (const Use& use : writers_) {
      if (overlaps(use.area, area)) depend(*use.job);
    }
    if (!writes) return;
    for (const Use& use : readers_) {
      if (overlaps(use.area, area)) depend(*use.job);
    }
  }

  void add(Job& job, const Footprint& area, bool writes) {
    if (writes) {
      // Whoever would wait for a use that this write covers will wait for the write.
      const auto is_covered = [&](const Use& use) {
        return use.area == area ||
               (area.count == 1 && area.start <= use.area.start && use.area.end() <= area.end());
      };
      std::erase_if(readers_, is_covered);
      std::erase_if(writers_, is_covered);
    }
    (writes ? writers_ : readers_).push_back({&job, area});
  }

  void remove(const Job& job) {
    for (auto* uses : {&readers_, &writers_})
      std::erase_if(*uses, [&](const Use& use) { return use.job == &job; });
  }

 private:
  struct Use {
    Job* job;
    Footprint area;
  };

  std::vector<Use> readers_;
  std::vector<Use> writers_;
};

}  // namespace clquilt::detail
