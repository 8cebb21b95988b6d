#include "dropin/rates.hpp"

#include <clquilt/gemm.hpp>
#include <clquilt/level1.hpp>

#include "core/element.hpp"
#include "core/log.hpp"
#include "dropin/blas_call.hpp"
#include "dropin/devices.hpp"
#include "dropin/report.hpp"

namespace clquilt::dropin {
namespace {

// About what it takes to open and measure the devices. A program that spends less in large calls of one type
// cannot gain from them.
constexpr double opening_seconds = 0.5;

// Beside a product of the call's extents. Operations that wait for memory count several times.
double relative_work(const Arguments& arguments) {
  using enum Routine;
  const double for_job = arguments.letter_or(Field::jobz, 'V') == 'N' ? 0.5 : 1;
  // clang-format off
  switch (arguments.routine()) {
    case potrf: case posv: return 1.0 / 6;
    case getrf: case gesv: case potri: return 1.0 / 3;
    case syrk: case herk: case trmm: case trsm: case trtrs: return 0.5;
    case getri: case geqrf: case orgqr: case gels: return 2.0 / 3;
    case ormqr: return 1.5;
    case syevd: case syevr: return 4 * for_job;
    case gesdd: case gelsd: return 8 * for_job;
    default: return 1;
  }
  // clang-format on
}

double launches_per_column(Routine routine) {
  if (routine >= Routine::gelsd) return 4;
  return routine >= Routine::trmm ? 0.2 : 0;
}

Work work_of(const Arguments& arguments) {
  const Extents extents = arguments.extents();
  const auto rows = static_cast<double>(extents.rows);
  const auto cols = static_cast<double>(extents.cols);
  const auto depth = static_cast<double>(extents.depth);
  const auto right_sides =
      static_cast<double>(arguments.only_solves() ? 0 : arguments.integer_or(Field::nrhs, 0));
  const double terms = relative_work(arguments) * extents.volume() + rows * cols * right_sides;
  const double elements = (rows + cols) * depth + 2 * rows * cols + 3 * rows * right_sides;
  return {.flops = terms * flops_per_term(arguments.type()),
          .bytes = elements * static_cast<double>(size_of(arguments.type())),
          .launches = depth * launches_per_column(arguments.routine())};
}

// A first run may build kernels or start threads.
template <class Action>
double best_seconds(Action action) {
  double best = INFINITY;
  for (int run = 0; run < 3; ++run) {
    const Stopwatch watch;
    action();
    best = std::min(best, watch.seconds());
  }
  return best;
}

struct ProductRate {
  std::int64_t size;
  double flops;
};

// Doubles the size until a square product takes long enough to show its rate.
template <class SecondsOf>
ProductRate measure_products(ElementType type, std::int64_t max_size, SecondsOf seconds_of) {
  for (std::int64_t size = 64;; size *= 2) {
    const double seconds = seconds_of(size);
    if (seconds >= 2e-3 || size >= max_size)
      return {size, Extents{size, size, size}.volume() * flops_per_term(type) / seconds};
  }
}

// Each byte is 0x3f, so that the numbers are ordinary in each type. The reference BLAS may skip zeros.
std::vector<std::byte> square_of(ElementType type, std::int64_t size) {
  return std::vector(static_cast<std::size_t>(size * size * size_of(type)), std::byte{0x3f});
}

double measure_next(const Next& gemm) {
  const ElementType type = gemm.symbol.type;
  return measure_products(type, 2048,
                          [&](std::int64_t size) {
                            std::vector<std::byte> a = square_of(type, size);
                            std::vector<std::byte> c = a;
                            const BlasCall call{.routine = Routine::gemm,
                                                .type = type,
                                                .m = size,
                                                .n = size,
                                                .k = size,
                                                .alpha = 1,
                                                .a = a.data(),
                                                .b = a.data(),
                                                .c = c.data(),
                                                .lda = size,
                                                .ldb = size,
                                                .ldc = size};
                            return best_seconds([&] { call_next(call, gemm); });
                          })
      .flops;
}

DeviceRates measure_devices(ElementType type) {
  using detail::View;
  const Context& context = open_devices();
  const std::vector<Device> devices = context.devices();
  const auto able = std::ranges::find_if(
      devices, [&](const Device& device) { return !needs_double(type) || device.info().supports_double; });
  if (able == devices.end()) throw Error(ErrorKind::no_device, "no device computes in double");
  const Stream stream(context);
  const auto product_seconds = [&](std::int64_t size) {
    const View a = View::matrix(type, *able, size, size);
    const View c = View::matrix(type, *able, size, size);
    detail::fill(stream, {0.5}, a);
    return best_seconds([&] {
      detail::gemm(stream,
                   detail::GemmArguments<View>{.alpha = {1.0}, .a = a, .b = a, .beta = {0.0}, .c = c});
      stream.wait();
    });
  };
  const auto round_trip_seconds = [&](std::int64_t size) {
    std::vector<std::byte> elements = square_of(type, size);
    const View matrix = View::matrix(type, *able, size, size);
    return best_seconds([&] {
      matrix.write(elements);
      matrix.read(elements);
    });
  };
  const auto [size, flops] = measure_products(type, 4096, product_seconds);
  return {.flops = flops,
          .bytes = static_cast<double>(2 * size * size * size_of(type)) / round_trip_seconds(size),
          .least_seconds = 2 * round_trip_seconds(1) + product_seconds(1)};
}

// No thread waits for another's measurement, so neither a fork nor a BLAS that calls itself can hang here.
constexpr double being_measured = -1;

std::optional<double> rate_of_next(const Next& next) {
  Next* const gemm = find_gemm_beside(next);
  if (gemm == nullptr) return {};
  if (double unmeasured = 0; gemm->measured_rate.compare_exchange_strong(unmeasured, being_measured)) {
    gemm->measured_rate = measure_next(*gemm);
    detail::log(detail::LogLevel::info, "the next library's {} runs at {:.1f} GFLOP/s", gemm->symbol.name,
                gemm->measured_rate / 1e9);
  }
  return gemm->measured_rate > 0 ? std::optional(gemm->measured_rate.load()) : std::nullopt;
}

struct DevicesForType {
  std::atomic<double> unmodelled_seconds{0};
  std::atomic_flag has_begun;
  std::atomic<bool> is_measured{false};
  DeviceRates rates{};
};

DevicesForType& devices_for(ElementType type) {
  static constinit std::array<DevicesForType, 4> all{};
  return all[static_cast<std::size_t>(type)];
}

std::optional<DeviceRates> rates_of_devices(ElementType type, double seconds_at_stake) {
  DevicesForType& devices = devices_for(type);
  const bool is_due =
      !devices.has_begun.test() && devices.unmodelled_seconds + seconds_at_stake >= opening_seconds;
  if (is_due && !devices_might_hang() && !devices.has_begun.test_and_set()) {
    devices.rates = measure_devices(type);
    devices.is_measured = true;
    detail::log(detail::LogLevel::info,
                "the devices run {} products at {:.1f} GFLOP/s, and copy at {:.1f} GB/s", name_of(type),
                devices.rates.flops / 1e9, devices.rates.bytes / 1e9);
  }
  return devices.is_measured ? std::optional(devices.rates) : std::nullopt;
}

}  // namespace

std::optional<Model> model_of(const Arguments& arguments, const Next& next) noexcept {
  try {
    const Work work = work_of(arguments);
    const std::optional<double> next_rate = rate_of_next(next);
    if (!next_rate) return {};
    const std::optional<DeviceRates> devices = rates_of_devices(arguments.type(), work.flops / *next_rate);
    return devices ? std::optional(Model(work, *next_rate, *devices)) : std::nullopt;
  } catch (const std::exception& error) {
    report_failure(arguments.symbol(), &next, error.what());
    return {};
  }
}

void note_unmodelled_time(ElementType type, double seconds) {
  devices_for(type).unmodelled_seconds += seconds;
}

}  // namespace clquilt::dropin
