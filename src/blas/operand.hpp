// A routine's view of its arguments, and the checks that all routines share.
#pragma once

#include <clquilt/detail/view.hpp>
#include <string_view>

#include "execute/engine.hpp"

namespace clquilt::detail {

// A matrix, or a batch of them. Matrix i is `first`, moved by i * step in its own indices.
struct Operand {
  std::string_view name;
  Storage* storage = nullptr;  // may be null if it is empty
  Window first;
  Cell step{};
  std::int64_t count = 1;

  bool empty() const { return count == 0 || is_empty(first); }
  Box all() const { return {{0, count}, {0, first.rows}, {0, first.cols}}; }
  // The smallest window around a part of the operand.
  Window around(const Box& part) const;
  // Whether that window holds elements that are not in the part.
  bool has_gaps(const Box& part) const;
};

// Checks a call's operands one by one, and collects what its job will read and write.
class Call {
 public:
  Call(const Stream& stream, std::string_view routine);

  Engine& engine() const { return engine_; }
  const std::shared_ptr<StreamState>& stream() const { return stream_; }

  // These throw on a handle of another context.
  Operand operand(std::string_view name, const View& view);
  Operand operand(std::string_view name, const BatchView& batch);
  void check_disjoint(const Operand& output, const Operand& input) const;

  // Adds an operand that is not empty to the job's accesses.
  void use(const Operand& operand, Mode mode);
  std::vector<Access> take_accesses() { return std::move(accesses_); }

 private:
  Operand checked(Operand operand, const View& view);

  Engine& engine_;
  const std::shared_ptr<StreamState>& stream_;
  std::string_view routine_;
  std::vector<std::shared_ptr<Storage>> storages_;
  std::vector<Access> accesses_;
};

// The device of the window's first element, or the context's first device if that is on the host.
DeviceState& home_device(const Engine& engine, const Storage& storage, const Window& window);

}  // namespace clquilt::detail
