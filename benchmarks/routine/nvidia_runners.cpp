// The routines in cuBLAS and in cuSOLVER.
#include "peers/cuda.hpp"
#include "peers/loaders.hpp"
#include "routine/routine.hpp"

#include <algorithm>
#include <cstring>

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

// Calls the 64-bit interface, cusolverDnX..., which has newer algorithms than cusolverDnS... and
// cusolverDnD...
class CusolverRunner final : public RoutineRunner {
 public:
  explicit CusolverRunner(RoutineData& data) : data_(data) {
    cuda_.copy(b_.get(), data.b.data(), data.b.size());
    const Routine routine = data.problem.routine;
    const std::string query = name_ + "_bufferSize";
    std::byte *a = c_.get(), *tau = tau_.get();
    if (routine == Routine::potrf) call(query, lower, n_, type_, a, n_, type_, &device_bytes_, &host_bytes_);
    if (data.problem.has_pivots()) call(query, n_, n_, type_, a, n_, type_, &device_bytes_, &host_bytes_);
    if (routine == Routine::geqrf)
      call(query, m_, n_, type_, a, m_, type_, tau, type_, &device_bytes_, &host_bytes_);
    if (routine == Routine::svd) result_ = cuda_.allocate_on_device(data.c.size());
    if (data.problem.is_spectral())
      with_spectral_arguments(
          [&](auto... first) { call(query, first..., type_, &device_bytes_, &host_bytes_); });
    if (device_bytes_ > 0) device_workspace_ = cuda_.allocate_on_device(device_bytes_);
    if (host_bytes_ > 0) host_workspace_ = cuda_.allocate_pinned(host_bytes_);
    if (routine == Routine::inverse) prepare_inverse();
  }

  void reset() override {
    cuda_.copy(c_.get(), b_.get(), data_.c.size());
    if (identity_) cuda_.copy(result_.get(), identity_.get(), data_.c.size());
  }

  void run() override {
    // Every routine ends with the same arguments, though gesvdp has one more. The first is the type to
    // compute in.
    const auto ending_with = [&](auto... last) {
      return [this, last...](auto... first) {
        call(name_, first..., type_, device_workspace_.get(), device_bytes_, host_workspace_.get(),
             host_bytes_, info_.get(), last...);
      };
    };
    const auto factor = ending_with();
    double perturbation = 0;
    const Routine routine = data_.problem.routine;
    if (routine == Routine::potrf) factor(lower, n_, type_, c_.get(), n_);
    if (data_.problem.has_pivots()) factor(n_, n_, type_, c_.get(), n_, pivots_.get());
    if (routine == Routine::geqrf) factor(m_, n_, type_, c_.get(), m_, type_, tau_.get());
    if (routine == Routine::eigh) with_spectral_arguments(factor);
    if (routine == Routine::svd) with_spectral_arguments(ending_with(&perturbation));
    if (routine == Routine::inverse) {
      call("cusolverDnXgetrs", plain, n_, n_, type_, c_.get(), n_, pivots_.get(), type_, result_.get(), n_,
           info_.get());
    }
    cuda_.synchronize();
  }

  void fetch() override {
    cuda_.copy(data_.c.data(), result_ ? result_.get() : c_.get(), data_.c.size());
    if (data_.problem.routine == Routine::geqrf) cuda_.copy(data_.tau.data(), tau_.get(), data_.tau.size());
    if (data_.problem.is_spectral()) cuda_.copy(data_.values.data(), values_.get(), data_.values.size());
    if (data_.problem.routine == Routine::svd) cuda_.copy(data_.v.data(), v_.get(), data_.v.size());
    if (data_.problem.routine != Routine::getrf) return;
    const std::span<std::byte> pivots = std::as_writable_bytes(std::span(data_.pivots));
    cuda_.copy(pivots.data(), pivots_.get(), pivots.size());
    for (std::int64_t& pivot : data_.pivots) --pivot;  // it counts from 1
  }

 private:
  struct Handle;                   // what cusolverDnHandle_t points to
  struct Params;                   // what cusolverDnParams_t points to
  static constexpr int lower = 0;  // CUBLAS_FILL_MODE_LOWER
  static constexpr int plain = 0;  // CUBLAS_OP_N

  static std::string name_of_routine(const RoutineProblem& problem) {
    if (problem.is_spectral()) return problem.routine == Routine::eigh ? "syevd" : "gesvdp";
    return problem.has_pivots() ? "getrf" : blas_name(problem.routine);
  }

  // Calls `function` with the arguments that syevd or gesvdp shares with its query for workspace.
  template <class Function>
  void with_spectral_arguments(Function function) const {
    constexpr int with_vectors = 1, thin = 1;
    const int real_type = cuda_data_type(facts(data_.problem.type).sum);
    if (data_.problem.routine == Routine::eigh)
      return function(with_vectors, lower, n_, type_, c_.get(), n_, real_type, values_.get());
    function(with_vectors, thin, m_, n_, type_, c_.get(), m_, real_type, values_.get(), type_, result_.get(),
             m_, type_, v_.get(), n_);
  }

  // cuSOLVER has no getri, so it solves for an identity. That is made in the data's c, which is free until a
  // fetch.
  void prepare_inverse() {
    const std::size_t size = data_.c.size();
    const std::size_t element = facts(data_.problem.type).bytes;
    std::memset(data_.c.data(), 0, size);
    for (std::size_t offset = 0; offset < size; offset += static_cast<std::size_t>(n_ + 1) * element)
      std::memcpy(data_.c.data() + offset, address_of_one(data_.problem.type), element);
    identity_ = cuda_.allocate_on_device(size);
    result_ = cuda_.allocate_on_device(size);
    cuda_.copy(identity_.get(), data_.c.data(), size);
  }

  template <class Object>
  CudaOwned<Object> create_object(const std::string& create, const std::string& destroy) const {
    Object* object = nullptr;
    CudaFunction<Object**>(library_, create)(&object);
    return {object, library_.function<int(Object*)>(destroy)};
  }

  // The arguments' types make the signature: extents are int64_t, sizes size_t, and enumerations int.
  template <class... Parameters>
  void call(const std::string& name, Parameters... arguments) const {
    CudaFunction<Handle*, Params*, Parameters...>(library_, name)(handle_.get(), params_.get(), arguments...);
  }

  RoutineData& data_;
  std::int64_t m_ = data_.problem.m;
  std::int64_t n_ = data_.problem.n;
  int type_ = cuda_data_type(data_.problem.type);
  Cuda cuda_;
  SharedLibrary library_ = open_toolkit_library("cusolver");
  std::string name_ = "cusolverDnX" + name_of_routine(data_.problem);
  CudaOwned<Handle> handle_ = create_object<Handle>("cusolverDnCreate", "cusolverDnDestroy");
  CudaOwned<Params> params_ = create_object<Params>("cusolverDnCreateParams", "cusolverDnDestroyParams");
  CudaOwned<std::byte> b_ = cuda_.allocate_on_device(data_.b.size());
  CudaOwned<std::byte> c_ = cuda_.allocate_on_device(data_.c.size());
  CudaOwned<std::byte> tau_ = cuda_.allocate_on_device(data_.tau.size());
  CudaOwned<std::byte> values_ = cuda_.allocate_on_device(data_.values.size());
  CudaOwned<std::byte> v_ = cuda_.allocate_on_device(data_.v.size());
  CudaOwned<std::byte> pivots_ =
      cuda_.allocate_on_device(static_cast<std::size_t>(n_) * sizeof(std::int64_t));
  CudaOwned<std::byte> info_ = cuda_.allocate_on_device(sizeof(int));
  std::size_t device_bytes_ = 0;
  std::size_t host_bytes_ = 0;
  CudaOwned<std::byte> device_workspace_{nullptr, nullptr};
  CudaOwned<std::byte> host_workspace_{nullptr, nullptr};
  CudaOwned<std::byte> identity_{nullptr, nullptr};
  CudaOwned<std::byte> result_{nullptr, nullptr};  // if it is not left in c
};

}  // namespace

std::unique_ptr<RoutineRunner> cusolver_runner(RoutineData& data) {
  return std::make_unique<CusolverRunner>(data);
}

std::unique_ptr<RoutineRunner> cublas_runner(RoutineData& data) {
  return std::make_unique<CublasRunner>(data);
}

}  // namespace bench
