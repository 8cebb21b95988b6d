#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "kernels/gemm/family.hpp"
#include "kernels/gemm/tuned_gemm.hpp"
#include "storage/transfers.hpp"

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

// What decides the kernels of a product, beside its shape.
struct Precision {
  ElementType input;
  ElementType output;
  Math math = Math::full;  // for a float input only
};

// One device's GEMM. For each precision it uses the best family that builds and passes a check.
class GemmKernels {
 public:
  GemmKernels(DeviceState& device, Transfers& transfers, bool portable_only,
              const std::vector<TuningEntry>& tuning)
      : device_(device), transfers_(transfers), portable_only_(portable_only), tuning_(tuning) {}

  // Modelled. It builds nothing.
  double flops_per_second(ElementType type) const;
  // Builds and checks the kernels on first use. Throws a Fault if no family works.
  void prepare(Precision precision);
  // A launcher that precompiles may be given blocks with no buffers.
  void launch(DeviceLauncher& launcher, const BlockProduct& product);
  // The one that works, after prepare.
  const GemmFamily& family_for(ElementType type);

 private:
  using Launch = std::function<void(DeviceLauncher&, const GemmProblem&)>;

  struct Choice {
    std::mutex mutex;
    std::atomic<const GemmFamily*> family{nullptr};
    bool portable_only = false;
    std::optional<Failure> unusable;
    TunedGemm tuned;
  };

  void launch_in_parts(DeviceLauncher& launcher, const GemmProblem& problem, bool is_gemv);
  bool runs_too_long(const GemmProblem& problem);
  void launch_family(DeviceLauncher& launcher, const GemmProblem& problem);
  Choice& choice_for(Precision precision);
  const GemmFamily& best_family(ElementType type, Math math) const;
  void give_way(Choice& choice, const GemmFamily& family, const Failure& cause);
  std::optional<Failure> find_defect(const GemmFamily& family, const Launch& launch, Precision precision);

  DeviceState& device_;
  Transfers& transfers_;
  bool portable_only_;
  const std::vector<TuningEntry>& tuning_;
  // By input type, and whether the output's differs or TF32 is allowed: no type has both.
  std::array<std::array<Choice, 2>, element_type_count> choices_;
};

}  // namespace clquilt::detail
