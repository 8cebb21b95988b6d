#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "kernels/gemm/emulated/emulator.hpp"
#include "kernels/gemm/trial.hpp"
#include "kernels/gemm/tuned_gemm.hpp"

namespace clquilt::detail {

// A block of an operand, and the distance in elements to the same block of the batch's next matrix.
struct BatchedBlock {
  Block block{};
  std::int64_t batch_stride = 0;
};

// c = alpha a b + beta c on one device, in any order and conjugation. With no columns in a, c is only scaled.
struct BlockProduct {
  std::complex<double> alpha;
  BatchedBlock a{};
  BatchedBlock b{};
  std::complex<double> beta;
  BatchedBlock c;
  std::int64_t batch = 1;
  Band band{};  // of c
  Math math = Math::full;
  bool is_gemv = false;  // see launch_gemv
};

// One device's GEMM. For each precision it uses the best family that builds and passes a check.
class GemmKernels {
 public:
  GemmKernels(DeviceState& device, Transfers& transfers, const Settings& settings,
              const std::vector<TuningEntry>& tuning)
      : device_(device),
        transfers_(transfers),
        portable_only_(settings.portable_kernels),
        tuning_(tuning),
        emulator_(device, transfers, settings) {}

  // Modelled. It builds nothing.
  double flops_per_second(ElementType type) const;
  // Modelled: the factor on that rate which emulation brings. These two need no buffers in the problem.
  double gain(const GemmProblem& problem) const;
  std::string describe_emulation(const GemmProblem& problem) const;
  EmulationStatistics emulation_statistics() const { return emulator_.statistics(); }
  // Builds and checks the kernels on first use. Throws a Fault if no family works.
  void prepare(Precision precision);
  // A launcher that precompiles may be given blocks with no buffers.
  void launch(DeviceLauncher& launcher, const BlockProduct& product);
  // The one that works, after prepare.
  const GemmFamily& family_for(ElementType type);

 private:
  struct Choice {
    std::mutex mutex;
    std::atomic<const GemmFamily*> family{nullptr};
    bool portable_only = false;
    std::optional<Failure> unusable;
    TunedGemm tuned;
  };

  void prepare_family(Precision precision);
  void launch_in_parts(DeviceLauncher& launcher, const GemmProblem& problem, bool is_gemv);
  bool runs_too_long(const GemmProblem& problem);
  void launch_family(DeviceLauncher& launcher, const GemmProblem& problem);
  Choice& choice_for(Precision precision);
  const GemmFamily& best_family(ElementType type, Math math) const;
  void give_way(Choice& choice, const GemmFamily& family, const Failure& cause);

  DeviceState& device_;
  Transfers& transfers_;
  bool portable_only_;
  const std::vector<TuningEntry>& tuning_;
  // By input type, and whether the output's differs or TF32 is allowed: no type has both.
  std::array<std::array<Choice, 2>, element_type_count> choices_;
  Emulator emulator_;
};

}  // namespace clquilt::detail
