#include "common/failure.hpp"
#include "peers/cuda.hpp"
#include "peers/loaders.hpp"

#include <algorithm>

namespace bench {
namespace {

constexpr int default_algorithm = -1;

enum class Emulation { off, on };

// cublasComputeType_t. COMPUTE_32F never rounds float inputs to TF32.
int compute_type(const Problem& problem, Emulation emulation) {
  constexpr int compute_32f = 68;
  constexpr int compute_64f = 70;
  constexpr int compute_32f_fast_tf32 = 77;
  constexpr int compute_32f_emulated_16bfx9 = 78;
  constexpr int compute_64f_emulated_fixedpoint = 79;
  const bool is_double = facts(problem.type).sum == Type::float64;
  if (emulation == Emulation::on)
    return is_double ? compute_64f_emulated_fixedpoint : compute_32f_emulated_16bfx9;
  if (problem.may_use_tf32()) return compute_32f_fast_tf32;
  return is_double ? compute_64f : compute_32f;
}

class Cublas final : public GemmRunner {
 public:
  Cublas(Cuda cuda, Workload& workload, Emulation emulation)
      : cuda_(std::move(cuda)), workload_(workload), emulation_(emulation) {
    if (emulation == Emulation::on) emulate_eagerly();
    cuda_.copy(a_.array.get(), workload.a.data(), workload.a.size());
    cuda_.copy(b_.array.get(), workload.b.data(), workload.b.size());
  }

  void poison() override { cuda_.fill(c_.array.get(), poison_byte, workload_.c.size()); }
  void fetch() override { cuda_.copy(workload_.c.data(), c_.array.get(), workload_.c.size()); }

 private:
  using Stride = long long;
  using Address = const void*;

  struct Resident {
    CudaOwned<std::byte> array;
    std::byte* first;
    int ld;
    Stride stride;
  };

  Resident allocate(const Bytes& host, const Operand& operand) const {
    CudaOwned<std::byte> array = cuda_.allocate_on_device(host.size());
    std::byte* const first = first_element(array.get(), workload_.problem.type, operand, 0);
    return {std::move(array), first, narrow(operand.ld), operand.stride()};
  }

  // The default workspace would hold only small blocks of the slices.
  void emulate_eagerly() {
    constexpr int eager = 2;
    constexpr std::size_t most_bytes = std::size_t{16} << 30;
    const std::size_t bytes = std::min(
        4 * (workload_.a.size() + workload_.b.size() + workload_.c.size()) + (256 << 20), most_bytes);
    workspace_ = cuda_.allocate_on_device(bytes);
    CudaFunction<BlasHandle*, std::byte*, std::size_t>(cuda_.blas(), "cublasSetWorkspace_v2")(
        handle_.get(), workspace_.get(), bytes);
    CudaFunction<BlasHandle*, int>(cuda_.blas(), "cublasSetEmulationStrategy")(handle_.get(), eager);
  }

  void multiply() override {
    const Problem& problem = workload_.problem;
    const auto call = [&](const auto& routine, auto... operands) {
      routine(handle_.get(), transpose_code(problem.orientation.a), transpose_code(problem.orientation.b),
              narrow(problem.m), narrow(problem.n), narrow(problem.k), address_of_one(problem.type),
              operands..., compute_type(problem, emulation_), default_algorithm);
    };
    const int type = cuda_data_type(problem.type);
    if (problem.batch == 1) {
      call(gemm_, a_.first, type, a_.ld, b_.first, type, b_.ld, address_of_zero(), c_.first, type, c_.ld);
    } else {
      call(batched_gemm_, a_.first, type, a_.ld, a_.stride, b_.first, type, b_.ld, b_.stride,
           address_of_zero(), c_.first, type, c_.ld, c_.stride, narrow(problem.batch));
    }
  }

  void wait() override { cuda_.synchronize(); }

  Cuda cuda_;
  Workload& workload_;
  Emulation emulation_;
  CudaOwned<std::byte> workspace_{nullptr, nullptr};
  CudaOwned<BlasHandle> handle_ = cuda_.create_handle("cublasCreate_v2", "cublasDestroy_v2");
  Resident a_ = allocate(workload_.a, workload_.problem.a());
  Resident b_ = allocate(workload_.b, workload_.problem.b());
  Resident c_ = allocate(workload_.c, workload_.problem.c());
  CudaFunction<BlasHandle*, int, int, int, int, int, Address, Address, int, int, Address, int, int, Address,
               void*, int, int, int, int>
      gemm_{cuda_.blas(), "cublasGemmEx"};
  CudaFunction<BlasHandle*, int, int, int, int, int, Address, Address, int, int, Stride, Address, int, int,
               Stride, Address, void*, int, int, Stride, int, int, int>
      batched_gemm_{cuda_.blas(), "cublasGemmStridedBatchedEx"};
};

}  // namespace

Peer load_cublas(const clquilt::Context& /*context*/, Home /*home*/) {
  const Cuda cuda;
  return {.description = "cuBLAS " + cuda.blas_version() + " on CUDA device 0, with resident operands",
          .make_runner = [cuda](Workload& workload) {
            return std::make_unique<Cublas>(cuda, workload, Emulation::off);
          }};
}

Peer load_cublas_emulated(const clquilt::Context& /*context*/, Home /*home*/) {
  const Cuda cuda;
  return {.description = "cuBLAS " + cuda.blas_version() + " with its own emulation on, and ample workspace",
          .make_runner = [cuda](Workload& workload) {
            if (has_16_bits(workload.problem.type)) fail<Unsupported>("it emulates no 16-bit product");
            return std::make_unique<Cublas>(cuda, workload, Emulation::on);
          }};
}

}  // namespace bench
