#include "peers/cuda.hpp"
#include "peers/loaders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

namespace bench {
namespace {

class CublasXt final : public GemmRunner {
 public:
  CublasXt(const Cuda& cuda, Workload& workload, bool pinned)
      : cuda_(cuda),
        workload_(workload),
        gemm_(cuda.blas(), fmt::format("cublasXt{}gemm", blas_letter(workload.problem.type))),
        a_(pinned ? pinned_copy(workload.a) : workload.a.span()),
        b_(pinned ? pinned_copy(workload.b) : workload.b.span()),
        c_(pinned ? pinned_copy(workload.c) : workload.c.span()) {
    Trial best = fastest_block(Pinning::disabled);
    if (!pinned) best = faster_with_pinning(best);
    configure(best.block, best.pinning);
    note_ = fmt::format("block size {}{}", best.block, note_);
  }

  void poison() override { fill_with_poison(c_); }
  void fetch() override {
    if (c_.data() != workload_.c.data()) copy_bytes(c_, workload_.c.span());
  }
  std::string note() const override { return note_; }

 private:
  using Size = std::size_t;
  using Address = const void*;

  // cublasXtPinnedMemMode_t: whether each call pins pageable operands, and unpins them when it ends.
  enum class Pinning { disabled = 0, enabled = 1 };

  struct Trial {
    int block = 0;
    Pinning pinning = Pinning::disabled;
    double seconds = std::numeric_limits<double>::infinity();
  };

  std::span<std::byte> pinned_copy(const Bytes& host) {
    const std::span copy(pinned_.emplace_back(cuda_.allocate_pinned(host.size())).get(), host.size());
    copy_bytes(host.span(), copy);
    return copy;
  }

  // A handle keeps device buffers for its block size, so each size gets a new one.
  void configure(int block, Pinning pinning) {
    handle_.reset();
    handle_ = cuda_.create_handle("cublasXtCreate", "cublasXtDestroy");
    std::vector<int> devices(static_cast<Size>(cuda_.device_count()));
    std::iota(devices.begin(), devices.end(), 0);
    CudaFunction<BlasHandle*, int, int*>(cuda_.blas(), "cublasXtDeviceSelect")(
        handle_.get(), cuda_.device_count(), devices.data());
    CudaFunction<BlasHandle*, int>(cuda_.blas(), "cublasXtSetBlockDim")(handle_.get(), block);
    CudaFunction<BlasHandle*, Pinning>(cuda_.blas(), "cublasXtSetPinningMemMode")(handle_.get(), pinning);
  }

  // Halving the block doubles the traffic, so the search runs downwards and ends once it is clearly losing.
  Trial fastest_block(Pinning pinning) {
    constexpr int smallest = 512;
    const Problem& problem = workload_.problem;
    Trial best;
    for (int block = 8192; block >= smallest; block /= 2) {
      if (block > smallest && block / 2 >= std::max({problem.m, problem.n, problem.k})) continue;
      try {
        configure(block, pinning);
        const double seconds = std::min(time(1), time(1));  // one of the two pays for the allocations
        if (seconds > 1.25 * best.seconds) break;
        if (seconds < best.seconds) best = {.block = block, .pinning = pinning, .seconds = seconds};
      } catch (const std::runtime_error&) {
        if (block == smallest) throw;  // a larger block may just not fit in the GPU
      }
    }
    return best;
  }

  // Tries the pinning mode, and notes how it did.
  Trial faster_with_pinning(const Trial& without) {
    try {
      const Trial with = fastest_block(Pinning::enabled);
      const bool wins = with.seconds < without.seconds;
      note_ = fmt::format(", pinning mode {}; {:.3g} s with it and {:.3g} s without", wins ? "on" : "off",
                          with.seconds, without.seconds);
      return wins ? with : without;
    } catch (const std::runtime_error& error) {
      note_ = fmt::format(", pinning mode off; with it {}", error.what());
      return without;
    }
  }

  void multiply() override {
    const Problem& problem = workload_.problem;
    const auto ld = [](const Operand& operand) { return static_cast<Size>(operand.ld); };
    for (std::int64_t matrix = 0; matrix < problem.batch; ++matrix) {
      gemm_(handle_.get(), transpose_code(problem.orientation.a), transpose_code(problem.orientation.b),
            static_cast<Size>(problem.m), static_cast<Size>(problem.n), static_cast<Size>(problem.k),
            address_of_one(problem.type), first_element(a_.data(), problem.type, problem.a(), matrix),
            ld(problem.a()), first_element(b_.data(), problem.type, problem.b(), matrix), ld(problem.b()),
            address_of_zero(), first_element(c_.data(), problem.type, problem.c(), matrix), ld(problem.c()));
    }
  }

  Cuda cuda_;
  Workload& workload_;
  // It returns when the result is in host memory.
  CudaFunction<BlasHandle*, int, int, Size, Size, Size, Address, Address, Size, Address, Size, Address, void*,
               Size>
      gemm_;
  std::vector<CudaOwned<std::byte>> pinned_;
  std::span<std::byte> a_;
  std::span<std::byte> b_;
  std::span<std::byte> c_;
  CudaOwned<BlasHandle> handle_{nullptr, nullptr};
  std::string note_;
};

}  // namespace

Peer load_cublasxt(const clquilt::Context& /*context*/, Home home) {
  const Cuda cuda;
  const bool pinned = home != Home::pageable;
  return {
      .description = fmt::format("cuBLASXt {} on {} CUDA device(s), with operands in {} host memory",
                                 cuda.blas_version(), cuda.device_count(), pinned ? "pinned" : "pageable"),
      .make_runner = [=](Workload& workload) { return std::make_unique<CublasXt>(cuda, workload, pinned); }};
}

}  // namespace bench
