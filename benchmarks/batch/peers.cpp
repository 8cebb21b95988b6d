// The routines on batches in OpenBLAS, and in NVIDIA's libraries. Their solve and inverse may overwrite a.
#include "batch/problem.hpp"
#include "common/workload.hpp"
#include "peers/cuda.hpp"
#include "peers/loaders.hpp"

#include <algorithm>
#include <cctype>

namespace bench {
namespace {

class OpenblasBatches final : public BatchRunner {
 public:
  explicit OpenblasBatches(BatchData& data) : data_(data) {
    load(potrf_, "potrf");
    load(getrf_, "getrf");
    load(potrs_, "potrs");
    load(getrs_, "getrs");
    load(getri_, "getri");
    load(trsm_, "trsm");
    copy_bytes(data.a.span(), factors_.span());
    if (problem_.takes_factors()) each_member([&](const Addresses& member) { factor(member); });
  }

  void reset() override {
    if (problem_.makes_factors()) copy_bytes(data_.a.span(), factors_.span());
    copy_bytes(data_.b.span(), data_.x.span());
  }

  void run() override {
    each_member([&](const Addresses& member) {
      if (problem_.makes_factors()) factor(member);
      substitute(member);
    });
  }

  void fetch() override {
    if (problem_.is_factorization()) copy_bytes(factors_.span(), data_.factors.span());
    if (problem_.routine == BatchRoutine::inverse) copy_bytes(factors_.span(), data_.x.span());
    std::ranges::transform(pivots_, data_.pivots.begin(), [](int pivot) { return pivot - 1; });
    wait_until_idle();
  }

 private:
  struct Addresses {
    void* a;
    void* x;
    int* pivots;
  };
  // Fortran takes every argument by address, and after them the length of each text.
  using Int = const int*;
  using Text = const char*;
  using Length = std::size_t;

  template <class Visit>
  void each_member(Visit visit) {
    for (std::size_t index = 0; index < static_cast<std::size_t>(problem_.count); ++index) {
      visit({factors_.data() + index * problem_.bytes_of_member(n_),
             data_.x.data() + index * problem_.bytes_of_member(sides_),
             &pivots_[index * static_cast<std::size_t>(n_)]});
    }
  }

  void factor(const Addresses& member) {
    problem_.is_cholesky() ? potrf_("L", &n_, member.a, &n_, &info_, 1)
                           : getrf_(&n_, &n_, member.a, &n_, member.pivots, &info_);
  }

  void substitute(const Addresses& member) {
    using enum BatchRoutine;
    const BatchRoutine routine = problem_.routine;
    if (routine == potrs) potrs_("L", &n_, &sides_, member.a, &n_, member.x, &n_, &info_, 1);
    if (routine == getrs || routine == solve)
      getrs_("N", &n_, &sides_, member.a, &n_, member.pivots, member.x, &n_, &info_, 1);
    if (routine == trsm)
      trsm_("L", "L", "N", "N", &n_, &sides_, address_of_one(problem_.type), member.a, &n_, member.x, &n_, 1,
            1, 1, 1);
    if (routine == inverse) getri_(&n_, member.a, &n_, member.pivots, work_.data(), &work_size_, &info_);
  }

  template <class Function>
  void load(Function*& function, const std::string& name) const {
    function =
        library_.function<Function>(static_cast<char>(std::tolower(blas_letter(problem_.type))) + name + "_");
  }

  BatchData& data_;
  const BatchProblem& problem_ = data_.problem;
  int n_ = narrow(problem_.n);
  int sides_ = narrow(problem_.sides());
  int info_ = 0;
  int work_size_ = narrow(64 * problem_.n);
  Bytes work_{problem_.bytes_of_member(64)};
  Bytes factors_{data_.a.size()};
  std::vector<int> pivots_ = std::vector<int>(data_.pivots.size());
  SharedLibrary library_ = open_openblas();
  void (*potrf_)(Text, Int, void*, Int, int*, Length) = nullptr;
  void (*getrf_)(Int, Int, void*, Int, int*, int*) = nullptr;
  void (*potrs_)(Text, Int, Int, void*, Int, void*, Int, int*, Length) = nullptr;
  void (*getrs_)(Text, Int, Int, void*, Int, Int, void*, Int, int*, Length) = nullptr;
  void (*getri_)(Int, void*, Int, Int, void*, Int, int*) = nullptr;
  void (*trsm_)(Text, Text, Text, Text, Int, Int, const void*, void*, Int, void*, Int, Length, Length, Length,
                Length) = nullptr;
};

class NvidiaBatches final : public BatchRunner {
 public:
  explicit NvidiaBatches(BatchData& data) : data_(data) {
    cuda_.copy(a_.get(), data.a.data(), data.a.size());
    cuda_.copy(b_.get(), data.b.data(), data.b.size());
    cuda_.copy(factors_.get(), a_.get(), data.a.size());
    if (problem_.takes_factors()) factor();
  }

  void reset() override {
    if (problem_.makes_factors()) cuda_.copy(factors_.get(), a_.get(), data_.a.size());
    cuda_.copy(x_.get(), b_.get(), data_.b.size());
  }

  void run() override {
    using enum BatchRoutine;
    constexpr int plain = 0, non_unit = 0, left = 0;
    const BatchRoutine routine = problem_.routine;
    std::byte *a = factor_addresses_.get(), *x = x_addresses_.get();
    int info = 0;
    if (routine == inverse && n_ <= 32) {
      in_cublas("matinv", n_, a, n_, x, n_, info_.get());
    } else {
      if (problem_.makes_factors()) factor();
      if (routine == inverse) in_cublas("getri", n_, a, n_, pivots_.get(), x, n_, info_.get());
    }
    if (routine == potrs) in_cusolver("potrs", lower, n_, sides_, a, n_, x, n_, info_.get());
    if (routine == getrs || routine == solve)
      in_cublas("getrs", plain, n_, sides_, a, n_, pivots_.get(), x, n_, &info);
    if (routine == trsm)
      in_cublas("trsm", left, lower, plain, non_unit, n_, sides_, address_of_one(problem_.type), a, n_, x,
                n_);
    cuda_.synchronize();
  }

  void fetch() override {
    if (!problem_.is_factorization()) return cuda_.copy(data_.x.data(), x_.get(), data_.x.size());
    cuda_.copy(data_.factors.data(), factors_.get(), data_.factors.size());
    std::vector<int> pivots(data_.pivots.size());
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(pivots));
    cuda_.copy(bytes.data(), pivots_.get(), bytes.size());
    std::ranges::transform(pivots, data_.pivots.begin(), [](int pivot) { return pivot - 1; });
  }

 private:
  struct SolverHandle;             // what cusolverDnHandle_t points to
  static constexpr int lower = 0;  // CUBLAS_FILL_MODE_LOWER

  void factor() const {
    std::byte* a = factor_addresses_.get();
    problem_.is_cholesky() ? in_cusolver("potrf", lower, n_, a, n_, info_.get())
                           : in_cublas("getrf", n_, a, n_, pivots_.get(), info_.get());
  }

  // The arguments' types make the signature. The count comes last.
  template <class... Parameters>
  void in_cublas(const std::string& name, Parameters... arguments) const {
    CudaFunction<BlasHandle*, Parameters..., int>(cuda_.blas(), "cublas" + batched(name))(
        blas_.get(), arguments..., count_);
  }
  template <class... Parameters>
  void in_cusolver(const std::string& name, Parameters... arguments) const {
    CudaFunction<SolverHandle*, Parameters..., int>(cusolver_, "cusolverDn" + batched(name))(
        solver_.get(), arguments..., count_);
  }
  std::string batched(const std::string& name) const { return blas_letter(problem_.type) + name + "Batched"; }

  CudaOwned<SolverHandle> create_solver() const {
    SolverHandle* handle = nullptr;
    CudaFunction<SolverHandle**>(cusolver_, "cusolverDnCreate")(&handle);
    return {handle, cusolver_.function<int(SolverHandle*)>("cusolverDnDestroy")};
  }

  // These routines take a batch as an array of pointers on the device.
  CudaOwned<std::byte> addresses_of(std::byte* first, std::int64_t cols) const {
    std::vector<std::byte*> addresses(static_cast<std::size_t>(count_));
    for (std::size_t index = 0; index < addresses.size(); ++index)
      addresses[index] = first + index * problem_.bytes_of_member(cols);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(addresses));
    CudaOwned<std::byte> array = cuda_.allocate_on_device(bytes.size());
    cuda_.copy(array.get(), bytes.data(), bytes.size());
    return array;
  }

  BatchData& data_;
  const BatchProblem& problem_ = data_.problem;
  int n_ = narrow(problem_.n);
  int sides_ = narrow(problem_.sides());
  int count_ = narrow(problem_.count);
  Cuda cuda_;
  SharedLibrary cusolver_ = open_toolkit_library("cusolver");
  CudaOwned<BlasHandle> blas_ = cuda_.create_handle("cublasCreate_v2", "cublasDestroy_v2");
  CudaOwned<SolverHandle> solver_ = create_solver();
  CudaOwned<std::byte> a_ = cuda_.allocate_on_device(data_.a.size());
  CudaOwned<std::byte> b_ = cuda_.allocate_on_device(data_.b.size());
  CudaOwned<std::byte> factors_ = cuda_.allocate_on_device(data_.a.size());
  CudaOwned<std::byte> x_ = cuda_.allocate_on_device(data_.b.size());
  CudaOwned<std::byte> pivots_ = cuda_.allocate_on_device(data_.pivots.size() * sizeof(int));
  CudaOwned<std::byte> info_ = cuda_.allocate_on_device(static_cast<std::size_t>(count_) * sizeof(int));
  CudaOwned<std::byte> factor_addresses_ = addresses_of(factors_.get(), n_);
  CudaOwned<std::byte> x_addresses_ = addresses_of(x_.get(), sides_);
};

}  // namespace

std::unique_ptr<BatchRunner> openblas_batch_runner(BatchData& data) {
  return std::make_unique<OpenblasBatches>(data);
}

std::unique_ptr<BatchRunner> nvidia_batch_runner(BatchData& data) {
  return std::make_unique<NvidiaBatches>(data);
}

}  // namespace bench
