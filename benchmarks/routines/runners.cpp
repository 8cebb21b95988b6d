// The same routines in each library.
#include "peers/cuda.hpp"
#include "peers/loaders.hpp"
#include "routines/routine.hpp"

#include <clquilt/clquilt.hpp>

#include <cstring>

namespace bench {
namespace {

// Without a letter for the type, or a prefix.
std::string blas_name(Routine routine) {
  return std::string(routine_names[static_cast<std::size_t>(routine)].substr(0, 4));
}

template <class T>
class LibraryRunner final : public RoutineRunner {
 public:
  LibraryRunner(RoutineData& data, const clquilt::Context& context) : data_(data), context_(context) {
    a_.write(data.a.as<T>());
    b_.write(data.b.as<T>());
  }

  void reset() override {
    problem_.is_in_place() ? copy(context_, b_, c_) : fill(context_, 0, c_);
    context_.wait();
  }

  void run() override {
    constexpr auto left = clquilt::Side::left;
    constexpr auto lower = clquilt::Uplo::lower;
    const Routine routine = problem_.routine;
    if (routine == Routine::axpy) axpy(context_, 1, a_, c_);
    if (routine == Routine::dot) number_ = dot(context_, a_.col(0), b_.col(0));
    if (routine == Routine::nrm2) number_ = nrm2(context_, a_.col(0));
    if (routine == Routine::gemv) gemv(context_, 1, a_, b_.col(0), 0, c_.col(0));
    if (routine == Routine::gemv_transposed) gemv(context_, 1, a_.t(), b_.col(0), 0, c_.col(0));
    if (routine == Routine::symm) symm(context_, left, lower, 1, a_, b_, 0, c_);
    if (routine == Routine::syrk) syrk(context_, lower, 1, a_, 0, c_);
    if (routine == Routine::trmm) trmm(context_, left, lower, clquilt::Diag::non_unit, 1, a_, c_);
    if (routine == Routine::trsm) trsm(context_, left, lower, clquilt::Diag::non_unit, 1, a_, c_);
    context_.wait();
  }

  void fetch() override {
    c_.read(data_.c.as<T>());
    if (number_) data_.c.as<T>()[0] = *number_;
  }

 private:
  RoutineData& data_;
  const RoutineProblem& problem_ = data_.problem;
  clquilt::Context context_;
  clquilt::Matrix<T> a_{context_.device(0), problem_.n, problem_.a_cols()};
  clquilt::Matrix<T> b_{context_.device(0), problem_.n, problem_.b_cols()};
  clquilt::Matrix<T> c_{context_.device(0), problem_.c_rows(), problem_.b_cols()};
  std::optional<T> number_;
};

template <class T>
class OpenblasRunner final : public RoutineRunner {
 public:
  explicit OpenblasRunner(RoutineData& data) : data_(data) {}

  void reset() override {
    if (data_.problem.is_in_place()) return copy_bytes(data_.b.span(), data_.c.span());
    std::memset(data_.c.data(), 0, data_.c.size());
  }

  void run() override {
    constexpr int order = cblas_column_major, plain = 111, lower = 122, non_unit = 131, left = 141;
    const Routine routine = data_.problem.routine;
    const int n = narrow(data_.problem.n);
    T *a = data_.a.as<T>().data(), *b = data_.b.as<T>().data(), *c = data_.c.as<T>().data();
    if (routine == Routine::axpy) call(n, T(1), a, 1, c, 1);
    if (routine == Routine::dot) *c = call<T>(n, a, 1, b, 1);
    if (routine == Routine::nrm2) *c = call<T>(n, a, 1);
    if (routine == Routine::gemv || routine == Routine::gemv_transposed)
      call(order, routine == Routine::gemv ? plain : plain + 1, n, n, T(1), a, n, b, 1, T(0), c, 1);
    if (routine == Routine::symm) call(order, left, lower, n, n, T(1), a, n, b, n, T(0), c, n);
    if (routine == Routine::syrk) call(order, lower, plain, n, n, T(1), a, n, T(0), c, n);
    if (routine >= Routine::trmm) call(order, left, lower, plain, non_unit, n, n, T(1), a, n, c, n);
  }

  void fetch() override { wait_until_idle(); }

 private:
  template <class Result = void, class... Parameters>
  Result call(Parameters... arguments) const {
    return library_.function<Result(Parameters...)>(name_)(arguments...);
  }

  RoutineData& data_;
  SharedLibrary library_ = open_openblas();
  std::string name_ = (sizeof(T) == 4 ? "cblas_s" : "cblas_d") + blas_name(data_.problem.routine);
};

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

}  // namespace

std::unique_ptr<RoutineRunner> library_runner(RoutineData& data, const clquilt::Context& context) {
  if (data.problem.type == Type::float32) return std::make_unique<LibraryRunner<float>>(data, context);
  return std::make_unique<LibraryRunner<double>>(data, context);
}

std::unique_ptr<RoutineRunner> openblas_runner(RoutineData& data) {
  if (data.problem.type == Type::float32) return std::make_unique<OpenblasRunner<float>>(data);
  return std::make_unique<OpenblasRunner<double>>(data);
}

std::unique_ptr<RoutineRunner> cublas_runner(RoutineData& data) {
  return std::make_unique<CublasRunner>(data);
}

}  // namespace bench
