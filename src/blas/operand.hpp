// A routine's view of its arguments, and the checks that all routines share.
#pragma once

#include <clquilt/scalar.hpp>
#include <string_view>

#include "execute/engine.hpp"
#include "storage/host_values.hpp"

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

// A checked Scalar.
struct Factor {
  // NaN while it is in `source`, so that no test for 0 or 1 holds.
  std::complex<double> value{};
  Operand source{};  // empty if the caller gave the value

  bool is_known() const { return source.empty(); }
  // The value, for a job that has started the general way and that uses the source.
  std::complex<double> read(Machine& machine) const;
};

// Checks a call's operands one by one, and collects what its job will read and write.
class Call {
 public:
  Call(const Stream& stream, std::string_view routine);

  std::string_view routine() const { return routine_; }
  Engine& engine() const { return engine_; }
  const std::shared_ptr<StreamState>& stream() const { return stream_; }

  // These throw on a handle of another context.
  Operand operand(std::string_view name, const View& view);
  Operand operand(std::string_view name, const BatchView& batch);
  // Rounds a value to the sum type of `type`. Throws if a vector has not one element, or overlaps `output`.
  Factor factor(std::string_view name, const ScalarArgument& scalar, ElementType type, const Operand& output);
  void check_same_shape(const Operand& first, const Operand& second) const;
  void check_disjoint(const Operand& output, const Operand& input) const;

  // Adds an operand that is not empty to the job's accesses.
  void use(const Operand& operand, Mode mode);
  // Adds the factor's source, if it has one.
  void use(const Factor& factor);
  // With the token of this thread's Lane, if it has one.
  std::vector<Access> take_accesses();

 private:
  Operand checked(Operand operand, const View& view);

  Engine& engine_;
  const std::shared_ptr<StreamState>& stream_;
  std::string_view routine_;
  std::vector<std::shared_ptr<Storage>> storages_;
  std::vector<Access> accesses_;
};

// These two are for a job that has started the general way, and that uses the operand.
void read_elements(Machine& machine, const Operand& from, const HostValues& to);
// `to` has one element.
void write_element(Machine& machine, std::complex<double> value, const Operand& to);

// Whether each element of one is the element of the other at the same indices.
bool are_identical(const Operand& from, const Operand& to);

// The device of the window's first element, or the context's first device if that is on the host.
DeviceState& home_device(const Engine& engine, const Storage& storage, const Window& window);

}  // namespace clquilt::detail
