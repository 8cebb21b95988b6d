// The host's side of cl/batch/teams.cl and cl/batch/packs.cl.
#pragma once

#include "kernels/batch/members.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {

// Whether the device takes the kernels whose names end in _cpu.
inline bool takes_packs(const DeviceProperties& device) { return segment_group_size(device) == 1; }
// The most columns that a GPU's work-item keeps in registers, if it has one row.
std::int64_t widest_row(const DeviceProperties& device, ElementType type);
// The rows that each work-item has of a member, unless the driver refuses groups that large.
std::int64_t rows_per_item(const DeviceProperties& device, std::int64_t rows);

inline Long4 layout_of(const Members& members) {
  return {members.first.offset, members.first.row_stride, members.first.col_stride, members.stride};
}

// A GPU's kernel, built for members of one range of sizes.
class TeamKernel {
 public:
  struct Shape {
    std::int64_t rows;
    std::int64_t width;  // WIDTH, unless the team is smaller
    std::int64_t registers = 128;
  };
  // The program has one kernel, with its name.
  TeamKernel(Launcher& launcher, std::string_view name, std::string_view source, ElementType type,
             Shape shape, const std::string& options = "");

  std::int64_t width() const { return width_; }
  void run(std::int64_t tasks, std::initializer_list<KernelArgument> arguments) const;

 private:
  Launcher& launcher_;
  std::int64_t width_;
  std::int64_t teams_ = 1;
  std::int64_t group_size_;
  Kernel* kernel_;
};

}  // namespace clquilt::detail
