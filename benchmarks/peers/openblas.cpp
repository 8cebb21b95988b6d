#include "peers/loaders.hpp"
#include "peers/shared_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <thread>

namespace bench {
namespace {

// CBLAS takes real scalars by value and complex ones by address.
template <class Scalar>
class Openblas final : public GemmRunner {
 public:
  Openblas(const SharedLibrary& library, Workload& workload, Scalar one, Scalar zero)
      : workload_(workload),
        gemm_(library.function<Gemm>(
            fmt::format("cblas_{:c}gemm", std::tolower(blas_letter(workload.problem.type))))),
        one_(one),
        zero_(zero) {}

  double time(int calls) override {
    const double seconds = GemmRunner::time(calls);
    if (first_seconds_ == 0) first_seconds_ = seconds;
    return seconds;
  }
  std::string note() const override { return fmt::format("first call {:.3g} s", first_seconds_); }
  void become_idle() override { wait_until_idle(); }

 private:
  using Gemm = void(int layout, int transpose_a, int transpose_b, int m, int n, int k, Scalar alpha,
                    const void* a, int lda, const void* b, int ldb, Scalar beta, void* c, int ldc);

  void multiply() override {
    const Problem& problem = workload_.problem;
    for (std::int64_t matrix = 0; matrix < problem.batch; ++matrix) {
      gemm_(cblas_column_major, cblas_transpose(a_.transpose), cblas_transpose(b_.transpose),
            narrow(problem.m), narrow(problem.n), narrow(problem.k), one_,
            first_element(workload_.a.data(), problem.type, a_, matrix), narrow(a_.ld),
            first_element(workload_.b.data(), problem.type, b_, matrix), narrow(b_.ld), zero_,
            first_element(workload_.c.data(), problem.type, c_, matrix), narrow(c_.ld));
    }
  }

  Workload& workload_;
  Operand a_ = workload_.problem.a();
  Operand b_ = workload_.problem.b();
  Operand c_ = workload_.problem.c();
  Gemm* gemm_;
  Scalar one_;
  Scalar zero_;
  double first_seconds_ = 0;
};

// A release that does not know the processor falls back to kernels for a much older one. Gives the core
// type that would suit this processor, or nothing if `core` does.
std::string better_core([[maybe_unused]] std::string core) {
#ifdef __x86_64__
  std::ranges::transform(core, core.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const auto among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, core) > 0;
  };
  const bool lacks_avx2 = among({"unknown", "generic", "katmai", "prescott", "core2", "penryn", "dunnington",
                                 "nehalem", "atom", "opteron", "barcelona", "sandybridge"});
  if (__builtin_cpu_supports("avx512vl") && (lacks_avx2 || among({"haswell", "zen"}))) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && lacks_avx2) return "Haswell";
#endif
  return {};
}

std::unique_ptr<GemmRunner> make_cblas_gemm(const SharedLibrary& library, Workload& workload) {
  const Type type = workload.problem.type;
  if (type == Type::float32) return std::make_unique<Openblas<float>>(library, workload, 1.0F, 0.0F);
  if (type == Type::float64) return std::make_unique<Openblas<double>>(library, workload, 1.0, 0.0);
  return std::make_unique<Openblas<const void*>>(library, workload, address_of_one(type), address_of_zero());
}

}  // namespace

// OpenBLAS's threads spin for a while after loading and after each call, on the cores that the next
// library needs. For how long depends on the build, so watch the processor time of the process.
void wait_until_idle() {
  constexpr int most_windows = 50;
  for (int window = 0; window < most_windows; ++window) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (std::clock() - before < CLOCKS_PER_SEC / 500) return;
  }
}

SharedLibrary open_openblas() {
  return {{"libopenblas.so.0", "libopenblas.so"}, "Install OpenBLAS (libopenblas0 on Debian and Ubuntu)"};
}

Peer load_openblas(const clquilt::Context& /*context*/, Home /*home*/) {
  const SharedLibrary library = open_openblas();
  const std::string core = library.function<char*()>("openblas_get_corename")();
  const std::string configuration = library.function<char*()>("openblas_get_config")();
  if (configuration.find("USE64BITINT") != std::string::npos) {
    throw std::runtime_error(
        "this OpenBLAS was built with 64-bit integers; the usual 32-bit build is needed");
  }
  Peer peer;
  peer.description =
      fmt::format("{}, core {}, {} threads", configuration.substr(0, configuration.find(' ', 9)), core,
                  library.function<int()>("openblas_get_num_threads")());
  if (const std::string better = better_core(core); !better.empty()) {
    peer.warning = fmt::format(
        "OpenBLAS runs its {} kernels, which are too old for this processor, so ratios to it flatter "
        "clquilt. "
        "Set OPENBLAS_CORETYPE={}",
        core, better);
  }
  peer.make_runner = [library](Workload& workload) { return make_cblas_gemm(library, workload); };
  wait_until_idle();
  return peer;
}

Peer load_dropin(const clquilt::Context& /*context*/, Home /*home*/) {
  const SharedLibrary library({"libclquilt_blas.so.0"}, "It is built and installed beside libclquilt");
  return {.description = "libclquilt_blas through CBLAS, on the devices of CLQUILT_DEVICES",
          .make_runner = [library](Workload& workload) { return make_cblas_gemm(library, workload); }};
}

}  // namespace bench
