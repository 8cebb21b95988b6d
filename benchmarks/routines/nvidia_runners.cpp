// The routines in cuBLAS and in cuSOLVER.
#include "peers/cuda.hpp"
#include "peers/loaders.hpp"
#include "routines/routine.hpp"

#include <algorithm>

namespace bench {
namespace {

class CublasRunner final : public RoutineRunner {
 public:
  explicit CublasRunner(RoutineData& data) : data_(data) {
    cuda_.copy(a_.get(), data.a.data(), data.a.size());
    cuda_.copy(b_.get(), data.b.data(), data.b.size());
  }

  void reset() override {
    data_.problem.is_in_place() ? cuda_.copy(c_.get(), b_.get(), data_.c.size())
                                : cuda_.fill(c_.get(), std::byte{0}, data_.c.size());
  }

  void run() override {
    constexpr int plain = 0, lower = 0, non_unit = 0, left = 0;
    const Routine routine = data_.problem.routine;
    const int n = narrow(data_.problem.n);
    const auto *const one = address_of_one(data_.problem.type), *const zero = address_of_zero();
    std::byte *a = a_.get(), *b = b_.get(), *c = c_.get();
    if (routine == Routine::axpy) call(n, one, a, 1, c, 1);
    if (routine == Routine::dot) call(n, a, 1, b, 1, data_.c.data());
    if (routine == Routine::nrm2) call(n, a, 1, data_.c.data());
    if (routine == Routine::gemv || routine == Routine::gemv_transposed)
      call(routine == Routine::gemv ? plain : plain + 1, n, n, one, a, n, b, 1, zero, c, 1);
    if (routine == Routine::symm) call(left, lower, n, n, one, a, n, b, n, zero, c, n);
    if (routine == Routine::syrk) call(lower, plain, n, n, one, a, n, zero, c, n);
    // Its trmm is faster with an output of its own.
    if (routine == Routine::trmm) call(left, lower, plain, non_unit, n, n, one, a, n, b, n, c, n);
    if (routine == Routine::trsm) call(left, lower, plain, non_unit, n, n, one, a, n, c, n);
    cuda_.synchronize();
  }

  void fetch() override {
    if (data_.problem.routine != Routine::dot && data_.problem.routine != Routine::nrm2)
      cuda_.copy(data_.c.data(), c_.get(), data_.c.size());
  }

 private:
  template <class... Parameters>
  void call(Parameters... arguments) const {
    CudaFunction<BlasHandle*, Parameters...>(cuda_.blas(), name_)(handle_.get(), arguments...);
  }

  RoutineData& data_;
  Cuda cuda_;
  std::string name_ = "cublas" + (blas_letter(data_.problem.type) + blas_name(data_.problem.routine)) + "_v2";
  CudaOwned<BlasHandle> handle_ = cuda_.create_handle("cublasCreate_v2", "cublasDestroy_v2");
  CudaOwned<std::byte> a_ = cuda_.allocate_on_device(data_.a.size());
  CudaOwned<std::byte> b_ = cuda_.allocate_on_device(data_.b.size());
  CudaOwned<std::byte> c_ = cuda_.allocate_on_device(data_.c.size());
};

class CusolverRunner final : public RoutineRunner {
 public:
  explicit CusolverRunner(RoutineData& data) : data_(data) {
    cuda_.copy(b_.get(), data.b.data(), data.b.size());
    BlasHandle* handle = nullptr;
    CudaFunction<BlasHandle**>(library_, "cusolverDnCreate")(&handle);
    handle_.reset(handle);
    call("_bufferSize", data.problem.routine == Routine::potrf ? lower : n_, n_, c_.get(), n_, &room_);
    work_ = cuda_.allocate_on_device(static_cast<std::size_t>(room_ + 1) * facts(data.problem.type).bytes);
  }

  void reset() override { cuda_.copy(c_.get(), b_.get(), data_.c.size()); }

  void run() override {
    const Routine routine = data_.problem.routine;
    std::byte *c = c_.get(), *work = work_.get(), *marks = marks_.get(), *info = info_.get();
    if (routine == Routine::potrf) call("", lower, n_, c, n_, work, room_, info);
    if (routine == Routine::getrf) call("", n_, n_, c, n_, work, marks, info);
    if (routine == Routine::geqrf) call("", n_, n_, c, n_, marks, work, room_, info);
    cuda_.synchronize();
  }

  void fetch() override {
    cuda_.copy(data_.c.data(), c_.get(), data_.c.size());
    cuda_.copy(data_.tau.data(), marks_.get(), data_.tau.size());
    if (data_.problem.routine != Routine::getrf) return;
    std::ranges::transform(data_.tau.as<int>().first(data_.pivots.size()), data_.pivots.begin(),
                           [](int pivot) { return pivot - 1; });
  }

 private:
  static constexpr int lower = 0;

  template <class... Parameters>
  void call(const std::string& suffix, Parameters... arguments) const {
    CudaFunction<BlasHandle*, Parameters...>(library_, name_ + suffix)(handle_.get(), arguments...);
  }

  RoutineData& data_;
  int n_ = narrow(data_.problem.n);
  int room_ = 0;
  Cuda cuda_;
  SharedLibrary library_ = open_toolkit_library("cusolver");
  std::string name_ = "cusolverDn" + (blas_letter(data_.problem.type) + blas_name(data_.problem.routine));
  CudaOwned<BlasHandle> handle_{nullptr, library_.function<int(BlasHandle*)>("cusolverDnDestroy")};
  CudaOwned<std::byte> b_ = cuda_.allocate_on_device(data_.b.size());
  CudaOwned<std::byte> c_ = cuda_.allocate_on_device(data_.c.size());
  CudaOwned<std::byte> marks_ = cuda_.allocate_on_device(data_.tau.size());
  CudaOwned<std::byte> info_ = cuda_.allocate_on_device(sizeof(int));
  CudaOwned<std::byte> work_{nullptr, nullptr};
};

}  // namespace

std::unique_ptr<RoutineRunner> cusolver_runner(RoutineData& data) {
  return std::make_unique<CusolverRunner>(data);
}

std::unique_ptr<RoutineRunner> cublas_runner(RoutineData& data) {
  return std::make_unique<CublasRunner>(data);
}

}  // namespace bench
