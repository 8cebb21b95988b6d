// The host's side of cl/common/segments.cl.
#pragma once

#include "core/band.hpp"
#include "kernels/common/elements.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// llvmpipe calls itself a CPU, but needs many work-items as a GPU does. PoCL needs one grid.
inline bool takes_stretches(const DeviceProperties& device) {
  return device.driver == Driver::pocl || (device.info.kind == DeviceKind::cpu && !device.is_llvmpipe());
}

// GROUP, for a kernel that sets no limit of its own.
std::int64_t segment_group_size(const DeviceProperties& device);
// The same, but halved down to 32 while the driver refuses that program.
std::int64_t segment_group_size(const Launcher& launcher, std::string_view program);

// The groups of that size to launch for so many tasks.
std::int64_t segment_groups(const DeviceProperties& device, std::int64_t group_size, std::int64_t tasks);

// A compute unit keeps enough loads in flight with this many groups.
inline constexpr int streaming_groups = 4;

// The options for a kernel of which each compute unit of an NVIDIA GPU is to hold this many groups.
std::string residency_options(const DeviceProperties& device, int groups);

class SegmentKernel {
 public:
  // The program has one kernel, with its name.
  SegmentKernel(Launcher& launcher, std::string_view name, std::string_view source, ElementType type,
                const std::string& options = "", std::int64_t max_group_size = 256);
  // For a caller that has read the group limit itself, which another thread may lower at any time.
  struct ExactGroup {
    std::int64_t size;
    bool has_fallback = false;  // whether `size` is the program's ProgramSpec::least_group_size
  };
  SegmentKernel(Launcher& launcher, std::string_view name, std::string_view source, ElementType type,
                const std::string& options, ExactGroup group);

  std::int64_t group_size() const { return group_size_; }
  bool is_serial() const { return group_size_ == 1; }
  // The rows of a segment, for a kernel whose segments need no common result.
  std::int64_t length() const { return is_serial() ? 65536 : lanes_ * group_size_; }
  std::int64_t groups_for(std::int64_t tasks) const;
  void run(std::int64_t tasks, std::initializer_list<KernelArgument> arguments) const;
  void run_one_group(std::initializer_list<KernelArgument> arguments) const {
    launcher_.run(kernel_, {1, group_size_}, arguments);
  }

 private:
  Launcher& launcher_;
  std::int64_t group_size_;
  std::int64_t lanes_;
  Kernel& kernel_;
};

inline Long4 layout_of(const Block& block) {
  return {block.offset, block.row_stride, block.col_stride, block.conjugated};
}
inline Long4 argument_of(const Band& band) { return {band.lowest, band.highest, band.diagonal, 0}; }

// Whether a kernel reads the block faster across than down.
inline bool is_better_transposed(const Block& block) {
  return block.is_row_major() || (block.rows == 1 && block.cols > 1);
}

}  // namespace clquilt::detail
