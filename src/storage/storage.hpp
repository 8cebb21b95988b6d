#pragma once

#include <memory>
#include <mutex>
#include <string_view>

#include "storage/hazards.hpp"
#include "storage/machine.hpp"
#include "storage/shards.hpp"

namespace clquilt::detail {

// The elements behind a family of handles and views.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  Storage(Machine& machine, const StorageShape& shape, std::shared_ptr<const Shards> shards);
  // Over the user's own memory, with no context: borrowed on the host, or wrapped in a buffer.
  explicit Storage(const Block& foreign, const UserBuffer& wrapped = {});
  ~Storage();

  // A twin of foreign storage for one call. Its replicas and its damage go with it, since the user may
  // change the memory between calls.
  std::shared_ptr<Storage> lend_to(Machine& machine) const;

  const StorageShape& shape() const { return shape_; }
  Window everything() const { return {.rows = shape_.rows, .cols = shape_.cols}; }
  bool is_foreign() const { return is_foreign_; }
  bool is_wrapped() const { return root_ != nullptr; }
  bool is_borrowed() const { return is_foreign_ && !is_wrapped(); }
  // Whether footprints of the two can be compared. Those of foreign memory are real addresses, or positions
  // in a buffer.
  bool shares_addresses_with(const Storage& other) const {
    return this == &other || (is_foreign_ && other.is_foreign_ && root_ == other.root_);
  }
  Footprint footprint_of(const Window& window) const;

  // Changes with each queued write, and is never that of another storage.
  std::atomic<std::uint64_t> version{first_version()};

  // The user's last handle has gone.
  void abandon();
  bool is_abandoned() const { return abandoned_; }

  // Where the elements are now, for a job that is running.
  std::shared_ptr<const Shards> shards() const;
  // Where they will be once the queued migrations have run, for planning.
  std::shared_ptr<const Shards> future_shards() const;
  // Whether a kernel on `device` can use the window where it is, now and for any job queued now.
  bool stays_in_place(const Window& window, const DeviceState& device, bool overwrites = false) const;
  void announce_move(std::shared_ptr<const Shards> destination);
  // Ends an announced move. With null, it failed and the elements stay where they were.
  void finish_move(std::shared_ptr<const Shards> destination);

  // The window on `device`: in place, or else a copy, which becomes a replica if `cached`.
  HeldBlock fetch(const Window& window, DeviceState& device, bool cached) const;
  void drop_replicas(const Window& changed) const;

  // Windows that a Mapping holds. The messages name `routine` and `operand`.
  void check_unmapped(const Window& window, std::string_view routine, std::string_view operand) const;
  // Throws if it overlaps another.
  void add_mapping(const Window& window);
  void remove_mapping(const Window& window);
  // A ShardGuard counts as a mapping of everything, except to other guards.
  void add_loan();
  void remove_loan();

  // The scheduler's lock guards the rest.

  Hazards hazards;
  // The failure that left part of the window without a valid result, or null.
  std::shared_ptr<const Failure> damage_in(const Window& window) const;
  // Records that the window was overwritten: by a failed call, or with null by a successful one.
  void set_damage(const Window& window, std::shared_ptr<const Failure> cause);

 private:
  struct Damage {
    Window window;
    std::shared_ptr<const Failure> cause;
  };

  static std::uint64_t first_version();
  std::int64_t bytes() const { return shape_.rows * shape_.cols * size_of(shape_.type); }
  void refuse_if_mapped(const Window& window, std::string_view routine, std::string_view operand) const;

  Machine* machine_ = nullptr;
  StorageShape shape_;
  bool is_foreign_ = false;
  cl_mem root_ = nullptr;
  std::int64_t base_ = 0;
  std::int64_t ld_ = 0;
  mutable std::atomic<bool> has_replicas_{false};
  std::atomic<bool> abandoned_{false};
  std::vector<Damage> damage_;

  mutable std::mutex mutex_;
  std::shared_ptr<const Shards> shards_;
  std::shared_ptr<const Shards> future_shards_;
  int pending_moves_ = 0;
  std::vector<Window> mappings_;
  int loans_ = 0;
};

// A tile buffer on `device` that the pieces of `window` are congruent with.
HeldBlock allocate_tile(DeviceState& device, ElementType type, const Window& window);

}  // namespace clquilt::detail
