#include "nvidia/programs.hpp"

#include <algorithm>
#include <clquilt/stream.hpp>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

#include "kernels/factor/strips.hpp"
#include "kernels/gemm/emulated/config.hpp"
#include "kernels/gemm/search_space.hpp"
#include "kernels/spectral/merges.hpp"
#include "kernels/spectral/panels.hpp"
#include "runtime/programs.hpp"

namespace {

using namespace clquilt::detail;
using clquilt::Math;

DeviceProperties nvidia_gpu(const char* name, int compute_capability, int compute_units) {
  return {.info = {.name = name,
                   .vendor = "NVIDIA Corporation",
                   .platform = "NVIDIA CUDA",
                   .version = "OpenCL 3.0 CUDA",
                   .kind = clquilt::DeviceKind::gpu,
                   .compute_units = compute_units,
                   .supports_double = true},
          .driver = Driver::nvidia,
          .opencl_version = 300,
          .compute_capability = compute_capability,
          .clock_mhz = 1700,
          .local_memory = 48 << 10,
          .max_work_group = 1024};
}

class ProgramRecorder final : public Launcher {
 public:
  ProgramRecorder(const DeviceProperties& device, std::vector<NvidiaProgram>& programs)
      : device_(device), programs_(programs) {}

  const DeviceProperties& device() const override { return device_; }
  Kernel& kernel(const ProgramSpec& program, std::string_view /*name*/) override {
    if (seen_.emplace(program.name, program.options).second)
      programs_.push_back({program, device_.compute_capability});
    return kernel_;
  }
  // Not null, since launch code takes null for no scratch. Nothing follows the pointer.
  std::shared_ptr<Buffer> scratch(std::int64_t /*bytes*/) override {
    return {std::shared_ptr<Buffer>(), reinterpret_cast<Buffer*>(this)};
  }
  void run(Kernel& /*kernel*/, Grid /*grid*/, std::initializer_list<KernelArgument> /*arguments*/) override {}
  void run_generated(const GeneratedProgram& /*program*/, Grid /*grid*/,
                     std::span<const KernelArgument> /*arguments*/) override {}

 private:
  const DeviceProperties& device_;
  std::vector<NvidiaProgram>& programs_;
  std::set<std::pair<std::string_view, std::string>> seen_;
  Kernel kernel_{nullptr, "unused", "unused", device_.max_work_group};
};

// Products of many shapes, in each orientation, aligned or not.
std::vector<GemmProblem> problems_of(ElementType type, ElementType output, Math math) {
  constexpr std::int64_t leading = 1 << 20;
  constexpr DeviceMatrix column_major{.col_stride = leading};
  constexpr DeviceMatrix row_major{.row_stride = leading};
  constexpr DeviceMatrix unaligned{.offset = 1, .col_stride = leading + 1};
  constexpr std::array<std::int64_t, 6> extents{16, 128, 512, 1024, 2048, 8192};
  std::vector<GemmProblem> problems;
  for (const std::int64_t m : extents) {
    for (const std::int64_t n : extents) {
      for (const std::int64_t k : {16, 8192}) {
        for (const DeviceMatrix& a : {column_major, row_major, unaligned}) {
          for (const DeviceMatrix& b : {column_major, row_major, unaligned}) {
            problems.push_back({.type = type,
                                .output = output,
                                .m = m,
                                .n = n,
                                .k = k,
                                .alpha = 1,
                                .a = a,
                                .b = b,
                                .beta = 0,
                                .c = column_major,
                                .math = math});
          }
        }
      }
    }
  }
  return problems;
}

void launch_products(Launcher& launcher, ElementType type) {
  const DeviceProperties& device = launcher.device();
  for (const ElementType output : {type, sum_type(type)}) {
    for (const Math math : {Math::full, Math::tf32}) {
      if (math == Math::tf32 && type != ElementType::float32) continue;
      if (!nvidia_gemm.suits(device, type, math)) continue;
      for (GemmProblem problem : problems_of(type, output, math)) {
        nvidia_gemm.launch(launcher, problem);
        problem.band = Band::of(clquilt::Uplo::lower);
        if (sum_type(type) == type) nvidia_gemm.launch(launcher, problem);
      }
    }
  }
  if (!nvidia_gemm.suits(device, type, Math::full)) return;
  // The tuner may choose other counts of stages.
  const GemmProblem largest = problems_of(type, type, Math::full).back();
  for (const Parameters& parameters : nvidia_space(device, type).candidates)
    tuned_launch(parameters, device, type)(launcher, largest);
}

void launch_emulation(Launcher& launcher, ElementType type) {
  const GemmProblem problem = problems_of(type, type, Math::emulated).back();
  const EmulationConfig config{tensor_core_kernel(launcher.device()).value(), problem.m, problem.n};
  launch_emulated_squares(launcher, problem, config, {launcher, problem, config}, nullptr);
}

void launch_strips(Launcher& launcher, ElementType type) {
  for (const std::int64_t rows : {100, 1000, 400000}) {
    const Block strip{.type = type, .rows = rows, .cols = 2, .col_stride = rows};
    launch_lu_strip(launcher, Waits::yes, strip, {.type = ElementType::int64, .rows = strip.cols, .cols = 1},
                    0);
    launch_qr_strip(launcher, Waits::yes, strip, {.type = type, .rows = strip.cols, .cols = 1});
    launch_cholesky_nvidia(launcher, strip);
  }
}

void launch_spectral(Launcher& launcher, ElementType type) {
  const Block square{.type = type, .rows = 100, .cols = 100, .col_stride = 100};
  for (const auto launch : {launch_tridiagonal_panel, launch_bidiagonal_panel})
    launch(launcher, {square, square, square, square});
  if (type == ElementType::float64)
    launch_merge(launcher, Condensed::tridiagonal, MergePhase::solve, 0, {square, square, square, square},
                 true);
}

// The cards with the least local memory get the same tiles, so they count as one setting.
std::vector<std::string> settings_of(const NvidiaProgram& program) {
  const int capability = program.compute_capability;
  std::vector<std::string> settings{capability == 80 || capability == 90 ? std::to_string(capability)
                                                                         : "other"};
  std::istringstream options(program.spec.options);
  for (std::string option; options >> option;) {
    if (!option.starts_with("-DCAPABILITY") && !option.starts_with("-cl-nv")) settings.push_back(option);
  }
  return settings;
}

}  // namespace

std::vector<NvidiaProgram> record_nvidia_programs() {
  using enum ElementType;
  std::vector<NvidiaProgram> programs;
  for (const DeviceProperties& device :
       {nvidia_gpu("NVIDIA H100", 90, 132), nvidia_gpu("NVIDIA A100", 80, 108),
        nvidia_gpu("NVIDIA GeForce RTX 3090", 86, 82), nvidia_gpu("NVIDIA GeForce RTX 4090", 89, 128),
        nvidia_gpu("NVIDIA B200", 100, 148), nvidia_gpu("NVIDIA GeForce RTX 5090", 120, 170)}) {
    ProgramRecorder recorder(device, programs);
    for (const ElementType type : {float32, float64, complex64, complex128, float16, bfloat16}) {
      launch_products(recorder, type);
      if (sum_type(type) != type) continue;
      launch_emulation(recorder, type);
      launch_strips(recorder, type);
      launch_spectral(recorder, type);
    }
  }
  return programs;
}

std::vector<NvidiaProgram> covering_all_pairs(const std::vector<NvidiaProgram>& programs) {
  std::map<std::string, std::size_t> numbers;  // of the pairs
  std::vector<std::vector<std::size_t>> pairs_of_programs;
  for (const NvidiaProgram& program : programs) {
    auto& pairs = pairs_of_programs.emplace_back();
    const auto add = [&](const std::string& pair) {
      pairs.push_back(
          numbers.try_emplace(std::string(program.spec.name) + pair, numbers.size()).first->second);
    };
    add("sm_" + std::to_string(program.compute_capability));
    const std::vector<std::string> settings = settings_of(program);
    for (auto first = settings.begin(); first != settings.end(); ++first) {
      for (auto second = first; second != settings.end(); ++second) add(*first + *second);
    }
  }

  std::vector<bool> is_covered(numbers.size());
  const auto count_new = [&](const std::vector<std::size_t>& pairs) {
    return std::ranges::count_if(pairs, [&](std::size_t pair) { return !is_covered[pair]; });
  };
  std::vector<NvidiaProgram> chosen;
  while (std::ranges::count(is_covered, false) > 0) {
    const auto best = std::ranges::max_element(pairs_of_programs, {}, count_new);
    for (const std::size_t pair : *best) is_covered[pair] = true;
    chosen.push_back(programs[static_cast<std::size_t>(best - pairs_of_programs.begin())]);
  }
  return chosen;
}
