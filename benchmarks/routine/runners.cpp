// The routines in clquilt and in OpenBLAS.
#include "peers/loaders.hpp"
#include "routine/routine.hpp"

#include <clquilt/clquilt.hpp>

#include <cctype>
#include <cstring>

namespace bench {
namespace {

template <class T>
class LibraryRunner final : public RoutineRunner {
 public:
  LibraryRunner(RoutineData& data, const clquilt::Context& context, const clquilt::Stream& stream,
                clquilt::Placement home)
      : data_(data), context_(context), stream_(stream), home_(std::move(home)) {
    write_inputs();
  }

  // The library keeps replicas of unchanged inputs on other devices, which would make a repeated run's
  // transfers free. Writing the inputs drops them.
  void reset() override {
    if (bytes_so_far() != bytes_at_reset_) write_inputs();
    if (problem_.routine == Routine::inverse) {
      c_ = {};
    } else {
      problem_.is_in_place() ? copy(stream_, b_, c_) : fill(stream_, 0, c_);
    }
    context_.wait();
    bytes_at_reset_ = bytes_so_far();
  }

  void run() override {
    const Routine routine = problem_.routine;
    if (routine == Routine::potrf) potrf(stream_, lower, c_);
    if (routine == Routine::getrf) getrf(stream_, c_, pivots_);
    if (routine == Routine::geqrf) geqrf(stream_, c_, tau_);
    if (routine == Routine::inverse) c_ = inverse(stream_, b_);
    if constexpr (!is_complex<T>) run_blas(routine);
    stream_.wait();
  }

  void fetch() override {
    pivots_.read(data_.pivots);
    tau_.read(data_.tau.as<T>());
    c_.read(data_.c.as<T>());
    if (number_) data_.c.as<T>()[0] = *number_;
  }

  std::optional<std::int64_t> bytes_between_devices() const override {
    return bytes_so_far() - bytes_at_reset_;
  }

 private:
  static constexpr clquilt::Side left = clquilt::Side::left;
  static constexpr clquilt::Uplo lower = clquilt::Uplo::lower;

  void run_blas(Routine routine) {
    if (routine == Routine::axpy) axpy(stream_, 1, a_, c_);
    if (routine == Routine::dot) number_ = dot(stream_, a_.col(0), b_.col(0));
    if (routine == Routine::nrm2) number_ = nrm2(stream_, a_.col(0));
    if (routine == Routine::gemv) gemv(stream_, 1, a_, b_.col(0), 0, c_.col(0));
    if (routine == Routine::gemv_transposed) gemv(stream_, 1, a_.t(), b_.col(0), 0, c_.col(0));
    if (routine == Routine::symm) symm(stream_, left, lower, 1, a_, b_, 0, c_);
    if (routine == Routine::syrk) syrk(stream_, lower, 1, a_, 0, c_);
    if (routine == Routine::trmm) trmm(stream_, left, lower, clquilt::Diag::non_unit, 1, a_, c_);
    if (routine == Routine::trsm) trsm(stream_, left, lower, clquilt::Diag::non_unit, 1, a_, c_);
  }

  void write_inputs() {
    a_.write(data_.a.as<T>());
    b_.write(data_.b.as<T>());
  }

  std::int64_t bytes_so_far() const {
    const clquilt::Statistics counters = context_.statistics();
    return counters.migrated_bytes + counters.staged_bytes;
  }

  RoutineData& data_;
  const RoutineProblem& problem_ = data_.problem;
  clquilt::Context context_;
  std::int64_t bytes_at_reset_ = bytes_so_far();
  clquilt::Stream stream_;
  clquilt::Placement home_;
  clquilt::Matrix<T> a_{home_, problem_.m, problem_.a_cols()};
  clquilt::Matrix<T> b_{home_, problem_.m, problem_.b_cols()};
  clquilt::Matrix<T> c_{home_, problem_.c_rows(), problem_.b_cols()};
  clquilt::Vector<std::int64_t> pivots_{home_.devices().front(), std::ssize(data_.pivots)};
  clquilt::Vector<T> tau_{home_.devices().front(), std::ssize(data_.tau.as<T>())};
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
    if (data_.problem.is_factorization()) return factor(n, c);
    if (routine == Routine::axpy) call(n, T(1), a, 1, c, 1);
    if (routine == Routine::dot) *c = call<T>(n, a, 1, b, 1);
    if (routine == Routine::nrm2) *c = call<T>(n, a, 1);
    if (routine == Routine::gemv || routine == Routine::gemv_transposed)
      call(order, routine == Routine::gemv ? plain : plain + 1, n, n, T(1), a, n, b, 1, T(0), c, 1);
    if (routine == Routine::symm) call(order, left, lower, n, n, T(1), a, n, b, n, T(0), c, n);
    if (routine == Routine::syrk) call(order, lower, plain, n, n, T(1), a, n, T(0), c, n);
    if (routine >= Routine::trmm) call(order, left, lower, plain, non_unit, n, n, T(1), a, n, c, n);
  }

  void become_idle() override { wait_until_idle(); }

  void fetch() override {
    std::ranges::transform(pivots_, data_.pivots.begin(), [](int pivot) { return pivot - 1; });
  }

 private:
  void factor(int n, T* c) {
    const Routine routine = data_.problem.routine;
    const int m = narrow(data_.problem.m);
    int info = 0;
    if (routine == Routine::potrf) call_lapack("potrf", "L", &n, c, &n, &info, std::size_t{1});
    if (data_.problem.has_pivots()) call_lapack("getrf", &n, &n, c, &n, pivots_.data(), &info);
    if (routine == Routine::inverse) call_with_workspace("getri", &n, c, &n, pivots_.data());
    if (routine == Routine::geqrf) call_with_workspace("geqrf", &m, &n, c, &m, data_.tau.as<T>().data());
  }

  template <class... Parameters>
  void call_with_workspace(const std::string& name, Parameters... first) {
    int room = -1;
    int info = 0;
    T wanted = 0;
    call_lapack(name, first..., &wanted, &room, &info);
    work_.resize(static_cast<std::size_t>(std::real(wanted)) + 1);
    room = narrow(std::ssize(work_));
    call_lapack(name, first..., work_.data(), &room, &info);
  }

  template <class... Parameters>
  void call_lapack(const std::string& name, Parameters... arguments) const {
    library_.function<void(Parameters...)>(letter_ + name + "_")(arguments...);
  }

  template <class Result = void, class... Parameters>
  Result call(Parameters... arguments) const {
    return library_.function<Result(Parameters...)>(cblas_name_)(arguments...);
  }

  RoutineData& data_;
  SharedLibrary library_ = open_openblas();
  char letter_ = static_cast<char>(std::tolower(blas_letter(data_.problem.type)));
  std::string cblas_name_ = "cblas_" + (letter_ + blas_name(data_.problem.routine));
  std::vector<int> pivots_ = std::vector<int>(data_.pivots.size());
  std::vector<T> work_;
};

}  // namespace

std::unique_ptr<RoutineRunner> library_runner(RoutineData& data, const clquilt::Context& context,
                                              const clquilt::Stream& stream, const clquilt::Placement& home) {
  return with_standard_type(data.problem.type, [&]<class T>(T) -> std::unique_ptr<RoutineRunner> {
    return std::make_unique<LibraryRunner<T>>(data, context, stream, home);
  });
}

std::unique_ptr<RoutineRunner> openblas_runner(RoutineData& data) {
  return with_standard_type(data.problem.type, [&]<class T>(T) -> std::unique_ptr<RoutineRunner> {
    return std::make_unique<OpenblasRunner<T>>(data);
  });
}

}  // namespace bench
