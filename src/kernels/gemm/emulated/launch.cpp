// Launches the kernels of an emulated product: split, guard, multiply, in double join, and the short sums.
#include <fmt/core.h>

#include "cl/gemm/emulated/guard.hpp"
#include "cl/gemm/emulated/join.hpp"
#include "cl/gemm/emulated/nvidia_mma.hpp"
#include "cl/gemm/emulated/nvidia_wgmma.hpp"
#include "cl/gemm/emulated/portable.hpp"
#include "cl/gemm/emulated/short_sums.hpp"
#include "cl/gemm/emulated/split.hpp"
#include "kernels/common/elements.hpp"
#include "kernels/gemm/emulated/config.hpp"
#include "kernels/gemm/nvidia/retarget.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t group_size = 256;
constexpr std::int64_t lines_per_split = 16;
constexpr std::int64_t cols_per_join = 32;

std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

// Which of the inputs a block cannot take over from the block before it.
struct Changed {
  bool a;
  bool b;
};

// The launches for one block of c.
class EmulatedBlock {
 public:
  EmulatedBlock(Launcher& launcher, const GemmProblem& whole, const Rect& part, PlaneKernel kernel,
                const EmulationScratch& scratch)
      : launcher_(launcher),
        problem_(whole.part({{0, 1}, part.rows, part.cols}, {0, whole.k})),
        shape_(problem_.type, problem_.m, problem_.n, problem_.k),
        kernel_(kernel),
        scratch_(scratch),
        verdicts_down_(ceil_div(whole.m, guarded_square)),
        first_verdict_(part.rows.begin / guarded_square + part.cols.begin / guarded_square * verdicts_down_) {
  }

  void split(Changed changed) const {
    const Range tasks{changed.a ? 0 : shape_.rows / lines_per_split,
                      (shape_.rows + (changed.b ? shape_.cols : 0)) / lines_per_split};
    const int registers = shape_.has_residues ? 128 : 64;
    launcher_.run(
        launcher_.kernel(program("emulated_split", cl_source::gemm_emulated_split, registers), "split"),
        grid(tasks.size()),
        {narrow(problem_.m), narrow(problem_.n), narrow(problem_.k), narrow(tasks.begin), narrow(tasks.end),
         Reads{problem_.a.buffer}, a_layout(), Reads{problem_.b.buffer}, b_layout(), Writes{scratch_.a.get()},
         Writes{scratch_.b.get()}});
  }

  void guard(Buffer* tally) const {
    launcher_.run(launcher_.kernel(program("emulated_guard", cl_source::gemm_emulated_guard, 128), "guard"),
                  grid(squares()),
                  {narrow(problem_.m), narrow(problem_.n), narrow(problem_.k), problem_.lowest(),
                   problem_.highest(), Reads{scratch_.a.get()}, Reads{scratch_.b.get()},
                   Writes{scratch_.verdicts.get()}, first_verdict_, narrow(verdicts_down_), Writes{tally}});
  }

  void multiply() const {
    Buffer* const c = shape_.has_residues ? nullptr : problem_.c.buffer;
    if (kernel_ == PlaneKernel::wgmma) {
      ProgramSpec spec = program("emulated_wgmma", cl_source::gemm_emulated_nvidia_wgmma);
      spec.rewrite_binary = retarget_to_sm_90a;
      return run_on_product(spec, "multiply", {wgmma_groups(), group_size + 32}, c);
    }
    run_on_product(kernel_ == PlaneKernel::mma
                       ? program("emulated_mma", cl_source::gemm_emulated_nvidia_mma, 255)
                       : program("emulated_portable", cl_source::gemm_emulated_portable),
                   "multiply", grid(shape_.tiles()), c);
  }

  void join() const {
    if (!shape_.has_residues) return;
    run_on_product(program("emulated_join", cl_source::gemm_emulated_join, 128), "join",
                   grid(shape_.parts * shape_.rows / 128 * ceil_div(problem_.n, cols_per_join)),
                   problem_.c.buffer);
  }

  void add_short_sums() const {
    launcher_.run(
        launcher_.kernel(program("emulated_short_sums", cl_source::gemm_emulated_short_sums), "short_sums"),
        grid(squares()),
        {narrow(problem_.m), narrow(problem_.n), narrow(problem_.k), problem_.lowest(), problem_.highest(),
         Reads{problem_.a.buffer}, a_layout(), Reads{problem_.b.buffer}, b_layout(), Reads{scratch_.a.get()},
         Reads{scratch_.b.get()}, Reads{scratch_.verdicts.get()}, first_verdict_, narrow(verdicts_down_),
         value_argument(problem_.type, problem_.alpha), Writes{problem_.c.buffer}, problem_.c.offset,
         problem_.c.col_stride});
  }

 private:
  std::int64_t squares() const {
    return ceil_div(problem_.m, guarded_square) * ceil_div(problem_.n, guarded_square);
  }
  // A group that takes several tiles loads one while it stores the last. But over many tiles of float the
  // groups drift apart, and no longer share their planes in the cache.
  std::int64_t wgmma_groups() const {
    const std::int64_t units = launcher_.device().info.compute_units;
    const bool would_drift = !shape_.has_residues && shape_.tiles() > 16 * units;
    return would_drift ? shape_.tiles() : std::min(shape_.tiles(), units);
  }
  Long4 a_layout() const {
    return {problem_.a.offset, problem_.a.row_stride, problem_.a.col_stride, problem_.a.conjugated};
  }
  Long4 b_layout() const {
    return {problem_.b.offset, problem_.b.col_stride, problem_.b.row_stride, problem_.b.conjugated};
  }

  ProgramSpec program(std::string_view name, std::string_view source, int max_registers = 0) const {
    std::string options =
        fmt::format("{} -DLINE_BYTES={} -DPORTABLE={:d}", element_options(problem_.type, problem_.type),
                    kernel_ == PlaneKernel::wgmma ? 128 : 64, kernel_ == PlaneKernel::portable);
    if (max_registers > 0 && launcher_.device().driver == Driver::nvidia)
      options += fmt::format(" -cl-nv-maxrregcount={}", max_registers);
    return {name, source, std::move(options)};
  }

  // PoCL must always get the same grid, so the kernels loop over their tasks.
  Grid grid(std::int64_t tasks) const {
    const DeviceProperties& device = launcher_.device();
    return {device.driver == Driver::pocl ? std::int64_t{8} * device.info.compute_units : tasks, group_size};
  }

  // With the PRODUCT_PARAMETERS of cl/gemm/emulated/product.cl.
  void run_on_product(const ProgramSpec& spec, std::string_view name, Grid groups, Buffer* c) const {
    launcher_.run(
        launcher_.kernel(spec, name), groups,
        {narrow(problem_.m), narrow(problem_.n), narrow(problem_.k), problem_.lowest(), problem_.highest(),
         Reads{scratch_.a.get()}, Reads{scratch_.b.get()}, Reads{scratch_.verdicts.get()}, first_verdict_,
         narrow(verdicts_down_), Writes{scratch_.residues.get()},
         value_argument(problem_.type, problem_.alpha), value_argument(problem_.type, problem_.beta),
         Writes{c}, problem_.c.offset, problem_.c.col_stride});
  }

  Launcher& launcher_;
  GemmProblem problem_;
  PlaneShape shape_;
  PlaneKernel kernel_;
  const EmulationScratch& scratch_;
  std::int64_t verdicts_down_;
  std::int64_t first_verdict_;
};

}  // namespace

EmulationScratch::EmulationScratch(Launcher& launcher, const GemmProblem& problem,
                                   const EmulationConfig& config) {
  const PlaneShape shape(problem.type, config.rows, config.cols, emulated_runs(problem.k).front().size());
  a = launcher.scratch(shape.a_bytes());
  b = launcher.scratch(shape.b_bytes());
  if (shape.has_residues) residues = launcher.scratch(shape.residue_bytes());
  verdicts = launcher.scratch(ceil_div(problem.m, guarded_square) * ceil_div(problem.n, guarded_square));
}

void launch_emulated_squares(Launcher& launcher, const GemmProblem& problem, const EmulationConfig& config,
                             const EmulationScratch& scratch, Buffer* tally) {
  for (const Range cols : runs_of({0, problem.n}, config.cols)) {
    for (const Range rows : runs_of({0, problem.m}, config.rows)) {
      const EmulatedBlock block(launcher, problem, {rows, cols}, config.kernel, scratch);
      block.split({.a = cols.begin == 0 || config.rows < problem.m, .b = rows.begin == 0});
      block.guard(tally);
      block.multiply();
      block.join();
      block.add_short_sums();
    }
  }
}

}  // namespace clquilt::detail
