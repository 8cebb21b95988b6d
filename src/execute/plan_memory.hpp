#pragma once

#include <clquilt/detail/view.hpp>
#include <deque>
#include <mutex>

#include "plan/planner.hpp"

namespace clquilt::detail {

// The plans of a context's latest products, which tell where the replicas of their inputs are.
class PlanMemory {
 public:
  struct Input {
    std::uint64_t version;  // of its storage
    Window window;

    bool operator==(const Input&) const = default;
  };
  struct Key {
    GemmModel model;
    PlanOptions options;
    Input a;
    Input b;

    bool shares_input_with(const Key& other) const {
      return (a == other.a || b == other.b) && model == other.model && options == other.options;
    }
  };
  struct Found {
    GemmPlan plan;
    bool both_unchanged;
  };

  std::optional<Found> find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [earlier, plan] : entries_) {
      if (key.shares_input_with(earlier)) return Found{plan, key.a == earlier.a && key.b == earlier.b};
    }
    return std::nullopt;
  }

  void insert(Key key, GemmPlan plan) {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [&](const auto& entry) { return key.shares_input_with(entry.first); });
    entries_.emplace_front(std::move(key), std::move(plan));
    if (entries_.size() > capacity) entries_.pop_back();
  }

 private:
  static constexpr std::size_t capacity = 16;

  mutable std::mutex mutex_;
  std::deque<std::pair<Key, GemmPlan>> entries_;  // the newest first
};

}  // namespace clquilt::detail
