// The routines in clquilt and in OpenBLAS.
#include "common/stopwatch.hpp"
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
    if (problem_.routine >= Routine::inverse) {
      c_ = v_ = {};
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
    if (routine == Routine::eigh) keep(eigh(stream_, lower, b_));
    if (routine == Routine::svd) keep(svd(stream_, b_));
    if (routine == Routine::truncated_svd) keep(truncated_svd(stream_, b_, problem_.rank()));
    if constexpr (!is_complex<T>) run_blas(routine);
    stream_.wait();
  }

  void fetch() override {
    pivots_.read(data_.pivots);
    tau_.read(data_.tau.as<T>());
    c_.read(data_.c.as<T>());
    if (problem_.is_spectral()) values_.read(data_.values.as<Real>());
    if (problem_.routine >= Routine::svd) v_.read(data_.v.as<T>());
    if (number_) data_.c.as<T>()[0] = *number_;
  }

  std::optional<std::int64_t> bytes_between_devices() const override {
    return bytes_so_far() - bytes_at_reset_;
  }

  std::optional<double> time_products() override {
    if (problem_.routine != Routine::truncated_svd) return std::nullopt;
    const clquilt::TruncatedSvdOptions options;
    const std::int64_t width = std::min(problem_.rank() + options.oversampling, problem_.n);
    const clquilt::Matrix<T> q(home_.devices().front(), problem_.m, width);
    const clquilt::Matrix<T> z(home_.devices().front(), problem_.n, width);
    const auto multiply = [&] {
      for (std::int64_t iteration = 0; iteration <= options.iterations; ++iteration) {
        gemm(stream_, b_, z, q);
        gemm(stream_, b_.h(), q, z);
      }
      stream_.wait();
    };
    multiply();
    return seconds_of(multiply);
  }

 private:
  using Real = decltype(std::abs(T()));
  static constexpr clquilt::Side left = clquilt::Side::left;
  static constexpr clquilt::Uplo lower = clquilt::Uplo::lower;

  void keep(const clquilt::Eigensystem<T>& result) { keep({result.vectors, result.values, {}}); }
  void keep(const clquilt::SingularSystem<T>& result) {
    c_ = result.u;
    values_ = result.s;
    v_ = result.v;
  }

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
  clquilt::Matrix<T> c_{home_, problem_.c_rows(), problem_.c_cols()};
  clquilt::Vector<Real> values_;
  clquilt::Matrix<T> v_;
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
    if (routine == Routine::eigh) return diagonalize(n, c);
    if (routine == Routine::svd) return decompose(n, c);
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
    if (u_.empty()) return;
    std::ranges::copy(u_, data_.c.as<T>().begin());
    const auto n = static_cast<std::size_t>(data_.problem.n);
    for (std::size_t index = 0; index < n * n; ++index)
      data_.v.as<T>()[index] = from_complex<T>(std::conj(to_complex(v_adjoint_[index / n + index % n * n])));
  }

 private:
  using Real = decltype(std::abs(T()));

  // The workspaces are LAPACK's least, and room for blocks. They keep their size from one run to the next.
  void diagonalize(int n, T* c) {
    const std::int64_t size = n;
    const int room = resized(work_, 2 * size * size + 256 * size + 1);
    const int real_room = resized(real_work_, is_complex<T> ? room : 0);
    const int integer_room = resized(integer_work_, 5 * size + 3);
    int info = 0;
    const auto call_with = [&](const char* name, auto... real_workspace) {
      call_lapack(name, "V", "L", &n, c, &n, data_.values.as<Real>().data(), work_.data(), &room,
                  real_workspace..., integer_work_.data(), &integer_room, &info, std::size_t{1},
                  std::size_t{1});
    };
    is_complex<T> ? call_with("heevd", real_work_.data(), &real_room) : call_with("syevd");
  }

  void decompose(int n, T* c) {
    const std::int64_t size = n;
    const int m = narrow(data_.problem.m);
    const int room = resized(work_, 4 * size * size + 256 * (size + m));
    resized(real_work_, is_complex<T> ? size * (5 * size + 2 * data_.problem.m + 7) : 0);
    resized(integer_work_, 8 * size);
    resized(u_, m * size);
    resized(v_adjoint_, size * size);
    int info = 0;
    const auto call_with = [&](auto... real_workspace) {
      call_lapack("gesdd", "S", &m, &n, c, &m, data_.values.as<Real>().data(), u_.data(), &m,
                  v_adjoint_.data(), &n, work_.data(), &room, real_workspace..., integer_work_.data(), &info,
                  std::size_t{1});
    };
    is_complex<T> ? call_with(real_work_.data()) : call_with();
  }

  template <class Element>
  static int resized(std::vector<Element>& array, std::int64_t size) {
    array.resize(static_cast<std::size_t>(size));
    return narrow(size);
  }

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
  std::vector<Real> real_work_;
  std::vector<int> integer_work_;
  std::vector<T> u_;
  std::vector<T> v_adjoint_;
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
