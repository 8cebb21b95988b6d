#pragma once

#include <clquilt/gemm.hpp>

#include "execute/sequence.hpp"

namespace clquilt::detail {

// One call of a routine: it takes the user's handles, checks them, and runs the routine's steps.
class Call {
 public:
  Call(const Stream& stream, std::string_view routine);

  std::string_view routine() const { return routine_; }
  // Those of the stream's that have not been dropped.
  std::int64_t count_working_devices() const;

  // These throw if the handle belongs to another context. Elements outside the band may belong to other
  // operands.
  Operand input(std::string_view name, const View& view, Band band = {}) {
    return declare(name, view, Mode::read, band);
  }
  Operand output(std::string_view name, const View& view, Band band = {}) {
    return declare(name, view, Mode::update, band);
  }
  Operand input(std::string_view name, const BatchView& batch) { return declare(name, batch, Mode::read); }
  Operand output(std::string_view name, const BatchView& batch) { return declare(name, batch, Mode::update); }
  // Rounds a number to the sum type of `type`.
  Coefficient scalar(std::string_view name, const ScalarArgument& scalar, ElementType type);
  // An output that the call returns as a value. It makes `run` wait.
  Operand output_on_host(std::string_view name, const HostValues& values);
  // A matrix to return, placed like `model`. In place of borrowed memory, that is a device with room, or
  // pinned memory.
  View new_matrix(const View& model, const StorageShape& shape) const;

  void check_same_shape(const Operand& first, const Operand& second) const;
  void check_one_element(const Operand& operand) const;
  // Throws unless a is square, and can stand on that side of the other operand.
  void check_square_fits(Side side, const Operand& a, const Operand& other) const;
  // Throws unless the input has a matrix for each of the other batch's, or one for all.
  void check_members(const Operand& input, const Operand& other) const;
  // Throws out_of_memory unless the devices that compute in the type have this many bytes free together.
  void check_room(ElementType type, double bytes) const;
  // Lets an output be the identical view of an operand other than a scalar.
  void allow_identical_operands() { allows_identical_ = true; }
  // Rules out TF32. Emulated products keep the precision of their type.
  void use_full_precision() { math_ = math_ == Math::tf32 ? Math::full : math_; }
  // Leaves out the devices with no room for a usual panel of a, unless none has room. Otherwise the fullest
  // device would narrow the panels of all.
  void avoid_full_devices(const Operand& a);

  // Throws if an output overlaps another operand, or if no device computes in `type`. Otherwise calls
  // `steps`, unless the outputs are empty. With flops above 0, the call reports its progress.
  void run(ElementType type, double flops, const std::function<void(Sequence&)>& steps);
  // What Sequence::multiply would do.
  Plan plan(Product product) const;

 private:
  Operand declare(std::string_view name, const View& view, Mode mode, Band band);
  Operand declare(std::string_view name, const BatchView& batch, Mode mode);
  void check_overlaps() const;
  std::vector<std::size_t> devices_for(ElementType type) const;

  Engine& engine_;
  const std::shared_ptr<StreamState>& stream_;
  std::string_view routine_;
  Math math_;
  std::vector<Use> operands_;
  std::vector<std::shared_ptr<Storage>> twins_;  // of the user's own memory
  std::vector<std::size_t> scalars_;             // positions in operands_
  bool allows_identical_ = false;
  std::int64_t panel_bytes_ = 0;
};

// Of a product of m x k and k x n.
inline double product_flops(ElementType type, std::int64_t m, std::int64_t n, std::int64_t k) {
  return Box{{0, m}, {0, n}, {0, k}}.volume() * flops_per_term(type);
}

}  // namespace clquilt::detail
