// Launches the NVIDIA family's kernels.
#include <algorithm>
#include <bit>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "cl/gemm/nvidia/mma.hpp"
#include "cl/gemm/nvidia/pack.hpp"
#include "cl/gemm/nvidia/splits.hpp"
#include "cl/gemm/nvidia/tiny.hpp"
#include "cl/gemm/nvidia/wgmma.hpp"
#include "kernels/common/elements.hpp"
#include "kernels/common/last_result.hpp"
#include "kernels/gemm/nvidia/config.hpp"
#include "kernels/gemm/nvidia/retarget.hpp"

namespace clquilt::detail {
namespace {

constexpr std::string_view mma_program = "gemm_nvidia_mma";
constexpr std::int64_t copy_bytes = 16;  // the widest asynchronous copy, and the copy engine's alignment
constexpr std::int64_t map_bytes = 256;  // two tensor descriptions
constexpr std::int64_t max_pack_scratch = std::int64_t{192} << 20;
constexpr std::int64_t tiny_side = 32;
constexpr std::int64_t pack_side = 64;
constexpr std::int64_t wgmma_group_size = 288;
constexpr std::int64_t helper_group_size = 256;

static_assert(max_pack_scratch + max_split_scratch < max_gemm_scratch);

std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

std::string options(ElementType input, ElementType output,
                    std::initializer_list<std::pair<std::string_view, std::int64_t>> macros) {
  std::string text = element_options(input, output);
  text.reserve(256);
  for (const auto& [name, value] : macros) {
    text.append(" -D").append(name).append("=").append(std::to_string(value));
  }
  return text;
}

// One input, seen in the same way for a and b: `width` is m or n.
struct Input {
  DeviceMatrix matrix;
  std::int64_t width;
  bool along_k;  // whether it is contiguous along k
};

Input operand_a(const GemmProblem& problem) { return {problem.a, problem.m, !problem.a.column_major()}; }
Input operand_b(const GemmProblem& problem) { return {problem.b, problem.n, problem.b.column_major()}; }

bool lines_aligned(const Input& operand, const GemmProblem& problem) {
  const DeviceMatrix& matrix = operand.matrix;
  const std::int64_t steps = matrix.offset | matrix.leading() | (problem.batch > 1 ? matrix.batch_stride : 0);
  return steps * size_of(problem.type) % copy_bytes == 0;
}

// Except for the 16-bit types, a copy must lie wholly inside its operand or wholly outside.
bool takes_wide_copies(const Input& operand, const GemmProblem& problem) {
  const std::int64_t line = operand.along_k ? problem.k : operand.width;
  return lines_aligned(operand, problem) && line * size_of(problem.type) % copy_bytes == 0;
}

// Both kernels start with the same parameters.
template <class... Rest>
void run_gemm(Launcher& launcher, Kernel& kernel, Grid grid, const GemmProblem& problem,
              const NvidiaConfig& config, Rest... rest) {
  const DeviceMatrix &a = problem.a, &b = problem.b, &c = problem.c;
  launcher.run(kernel, grid,
               {narrow(problem.m),
                narrow(problem.n),
                narrow(problem.k),
                narrow(config.split_depth),
                problem.lowest(),
                problem.highest(),
                value_argument(problem.type, problem.alpha),
                Reads{a.buffer},
                a.offset,
                a.leading(),
                a.batch_stride,
                Reads{b.buffer},
                b.offset,
                b.leading(),
                b.batch_stride,
                value_argument(problem.type, problem.beta),
                Writes{c.buffer},
                c.offset,
                c.col_stride,
                c.batch_stride,
                rest...});
}

void run_mma(Launcher& launcher, const GemmProblem& problem, const NvidiaConfig& config) {
  const NvidiaTile& tile = config.tile;
  const Input a = operand_a(problem), b = operand_b(problem);
  const bool is_narrow = config.instruction == NvidiaInstruction::narrow_mma;
  const bool wide =
      size_of(problem.type) == 2 || (takes_wide_copies(a, problem) && takes_wide_copies(b, problem));
  const int threads = 32 * tile.warps_down * tile.warps_across;
  const int capability = launcher.device().compute_capability;
  const auto format = [&] {
    // A compute unit has 65536 registers, which threads take in eights.
    const int registers = std::min(255, 65536 / (threads * tile.resident) / 8 * 8);
    return options(problem.type, problem.output,
                   {{"NARROW", is_narrow},
                    {"TILE_M", tile.rows},
                    {"TILE_N", tile.cols},
                    {"TILE_K", tile.depth},
                    {"STAGES", tile.stages},
                    {"WARPS_M", tile.warps_down},
                    {"WARPS_N", tile.warps_across},
                    {"A_ALONG_K", a.along_k},
                    {"B_ALONG_K", b.along_k},
                    {"COPY", wide ? copy_bytes / size_of(problem.type) : 1},
                    {"TRIANGLE", problem.is_triangular()},
                    {"CAPABILITY", capability}}) +
           " -cl-nv-maxrregcount=" + std::to_string(registers);
  };
  const std::tuple variant(problem.type, problem.output, is_narrow, tile, a.along_k, b.along_k, wide,
                           problem.is_triangular(), capability);
  Kernel& kernel =
      launcher.kernel({mma_program, cl_source::gemm_nvidia_mma, last_options(variant, format)}, "gemm");
  run_gemm(launcher, kernel, {count_tasks(problem, config), threads}, problem, config,
           narrow(problem.a.conjugated), narrow(problem.b.conjugated), Reads{problem.verdicts});
}

void run_wgmma(Launcher& launcher, GemmProblem problem, const NvidiaConfig& config, Buffer* maps) {
  Kernel& kernel = launcher.kernel({"gemm_nvidia_wgmma", cl_source::gemm_nvidia_wgmma,
                                    options(problem.type, problem.output,
                                            {{"TILE_N", config.tile.cols},
                                             {"STAGES", config.tile.stages},
                                             {"TRIANGLE", problem.is_triangular()},
                                             {"A_ALONG_K", operand_a(problem).along_k},
                                             {"B_ALONG_K", operand_b(problem).along_k}}),
                                    retarget_to_sm_90a},
                                   "gemm");
  // The copy engine wants an aligned stride even where it takes no step.
  if (problem.batch == 1) problem.a.batch_stride = problem.b.batch_stride = copy_bytes;
  const std::int64_t tasks = count_tasks(problem, config);
  const Grid grid{std::min<std::int64_t>(tasks, launcher.device().info.compute_units), wgmma_group_size};
  run_gemm(launcher, kernel, grid, problem, config, narrow(problem.batch), narrow(tasks), Writes{maps});
}

// The scratch that a product's kernels use, beside packed operands.
struct Scratch {
  std::shared_ptr<Buffer> maps;
  std::shared_ptr<Buffer> partial_sums;
};

Scratch make_scratch(Launcher& launcher, const GemmProblem& problem, const NvidiaConfig& config) {
  Scratch scratch;
  if (config.instruction == NvidiaInstruction::wgmma) {
    scratch.maps = launcher.scratch(map_bytes * launcher.device().info.compute_units);
  }
  if (const std::int64_t bytes = split_scratch(problem, config); bytes > 0) {
    scratch.partial_sums = launcher.scratch(bytes);
  }
  return scratch;
}

void add_splits(Launcher& launcher, const GemmProblem& problem, std::int64_t splits, Buffer* partial_sums) {
  Kernel& kernel = launcher.kernel(
      {"gemm_nvidia_splits", cl_source::gemm_nvidia_splits, element_options(problem.type, problem.output)},
      "add_splits");
  // Many splits mean few elements, too few to keep the memory busy with one thread each.
  const std::int64_t lanes = std::bit_floor(std::clamp(static_cast<unsigned>(splits / 8), 1U, 16U));
  const DeviceMatrix& c = problem.c;
  launcher.run(
      kernel, {ceil_div(problem.m * problem.n * problem.batch * lanes, helper_group_size), helper_group_size},
      {narrow(problem.m), narrow(problem.n), problem.lowest(), problem.highest(), narrow(problem.batch),
       narrow(splits), narrow(lanes), value_argument(problem.type, problem.alpha), Reads{partial_sums},
       value_argument(problem.type, problem.beta), Writes{c.buffer}, c.offset, c.col_stride, c.batch_stride});
}

void multiply(Launcher& launcher, const GemmProblem& problem, const NvidiaConfig& config,
              const Scratch& scratch) {
  GemmProblem first = problem;
  if (scratch.partial_sums) {
    first.output = sum_type(problem.type);
    first.alpha = 1;
    first.beta = 0;
    first.c = {
        .buffer = scratch.partial_sums.get(), .col_stride = problem.m, .batch_stride = problem.m * problem.n};
  }
  if (config.instruction == NvidiaInstruction::wgmma) {
    run_wgmma(launcher, first, config, scratch.maps.get());
  } else {
    run_mma(launcher, first, config);
  }
  if (scratch.partial_sums) {
    add_splits(launcher, problem, ceil_div(problem.k, config.split_depth), scratch.partial_sums.get());
  }
}

// Returns the copy as a k x width matrix.
DeviceMatrix pack(Launcher& launcher, const Input& operand, const GemmProblem& problem, Buffer* to) {
  Kernel& kernel = launcher.kernel(
      {"gemm_nvidia_pack", cl_source::gemm_nvidia_pack, element_options(problem.type, problem.type)}, "pack");
  const DeviceMatrix& from = operand.matrix;
  const std::int64_t leading = round_up(problem.k, pack_side);
  const DeviceMatrix packed{.buffer = to, .col_stride = leading, .batch_stride = leading * operand.width};
  launcher.run(
      kernel,
      {ceil_div(operand.width, pack_side) * ceil_div(problem.k, pack_side) * problem.batch,
       helper_group_size},
      {narrow(operand.width), narrow(problem.k), narrow(operand.along_k), Reads{from.buffer}, from.offset,
       from.leading(), from.batch_stride, Writes{to}, packed.offset, leading, packed.batch_stride});
  return packed;
}

// Packs what the kernel cannot read in place, in pieces that fit the scratch. A piece spans all of k, so that
// the 16-bit types still round once.
void multiply_packed(Launcher& launcher, const GemmProblem& problem, const NvidiaConfig& config, bool pack_a,
                     bool pack_b) {
  const std::int64_t bytes_per_line = round_up(problem.k, pack_side) * size_of(problem.type);
  GemmProblem most = problem;
  const auto a_lines = [&] { return pack_a ? most.m * most.batch : 0; };
  const auto b_lines = [&] { return pack_b ? most.n * most.batch : 0; };
  while (a_lines() + b_lines() > max_pack_scratch / bytes_per_line) {
    std::int64_t& extent = most.batch > 1 ? most.batch : a_lines() >= b_lines() ? most.m : most.n;
    const std::int64_t unit = most.batch > 1 ? 1 : 128;
    if (extent <= unit) return portable_gemm.launch(launcher, problem);
    extent = round_up(ceil_div(extent, 2), unit);
  }
  const Scratch scratch = make_scratch(launcher, most, config);
  const auto a_scratch = pack_a ? launcher.scratch(a_lines() * bytes_per_line) : nullptr;
  const auto b_scratch = pack_b ? launcher.scratch(b_lines() * bytes_per_line) : nullptr;

  for (const Range matrices : runs_of({0, problem.batch}, most.batch)) {
    for (const Range cols : runs_of({0, problem.n}, most.n)) {
      GemmProblem strip = problem.part({matrices, {0, problem.m}, cols}, {0, problem.k});
      if (pack_b) strip.b = pack(launcher, operand_b(strip), strip, b_scratch.get());
      for (const Range rows : runs_of({0, problem.m}, most.m)) {
        GemmProblem piece = strip.part({{0, strip.batch}, rows, {0, strip.n}}, {0, problem.k});
        if (pack_a) {
          piece.a = pack(launcher, operand_a(piece), piece, a_scratch.get());
          std::swap(piece.a.row_stride, piece.a.col_stride);
        }
        multiply(launcher, piece, config, scratch);
      }
    }
  }
}

bool is_tiny(const GemmProblem& problem) {
  return std::max({problem.m, problem.n, problem.k}) <= tiny_side && problem.batch == 1 &&
         problem.verdicts == nullptr && !problem.is_triangular() &&
         (problem.type == ElementType::float32 || problem.type == ElementType::float64);
}

void run_tiny(Launcher& launcher, const GemmProblem& problem) {
  const auto format = [&] { return element_options(problem.type, problem.type); };
  Kernel& kernel = launcher.kernel(
      {"gemm_nvidia_tiny", cl_source::gemm_nvidia_tiny, last_options(problem.type, format)}, "gemm");
  const auto layout = [](const DeviceMatrix& matrix, std::int64_t extent) {
    return Long4{matrix.offset, matrix.row_stride, matrix.col_stride, extent};
  };
  launcher.run(kernel, {problem.n, tiny_side},
               {value_argument(problem.type, problem.alpha), Reads{problem.a.buffer},
                layout(problem.a, problem.m), Reads{problem.b.buffer}, layout(problem.b, problem.k),
                value_argument(problem.type, problem.beta), Writes{problem.c.buffer}, layout(problem.c, 0)});
}

bool suits(const DeviceProperties& device, ElementType type, Math math) {
  if (device.driver != Driver::nvidia || device.compute_capability < 80) return false;
  return instruction_for(device, type, math) != NvidiaInstruction::mma || needs_double(type) ||
         has_full_rate_fp64(device);
}

double flops_per_second(const DeviceProperties& device, ElementType type) {
  // The power limit keeps a busy chip below its peak.
  const double sustained = size_of(type) == 2 ? 0.65 : 0.85;
  return sustained * flops_per_cycle(device, type, instruction_for(device, type, Math::full)) *
         device.info.compute_units * device.clock_mhz * 1e6;
}

void launch(Launcher& launcher, const GemmProblem& problem) {
  if (is_tiny(problem)) return run_tiny(launcher, problem);
  const DeviceProperties& device = launcher.device();
  const std::int64_t group_limit = launcher.group_limit(mma_program);
  const std::tuple choice(device.compute_capability, device.info.compute_units, has_full_rate_fp64(device),
                          problem.type, problem.output, problem.math, problem.band, problem.m, problem.n,
                          problem.k, problem.batch, straddles_cache_lines(problem),
                          problem.verdicts == nullptr, group_limit);
  const NvidiaConfig config =
      last_result(choice, [&] { return choose_nvidia_config(device, problem, group_limit); });
  launch_nvidia_gemm(launcher, problem, config);
}

}  // namespace

void launch_nvidia_gemm(Launcher& launcher, const GemmProblem& problem, const NvidiaConfig& config) {
  const bool is_wgmma = config.instruction == NvidiaInstruction::wgmma;
  if (is_wgmma || size_of(problem.type) == 2) {
    const Input b = operand_b(problem);
    const bool pack_a = !lines_aligned(operand_a(problem), problem);
    // wgmma has no way to transpose a b of TF32.
    const bool pack_b = !lines_aligned(b, problem) || (problem.type == ElementType::float32 && !b.along_k);
    if (pack_a || pack_b) return multiply_packed(launcher, problem, config, pack_a, pack_b);
  }
  multiply(launcher, problem, config, make_scratch(launcher, problem, config));
}

const GemmFamily nvidia_gemm{"nvidia", suits, flops_per_second, launch};

}  // namespace clquilt::detail
