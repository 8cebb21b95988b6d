#include "peers/peers.hpp"

#include "common/failure.hpp"
#include "peers/loaders.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace bench {
namespace {

Peer load_one_device(const clquilt::Context& context, Home /*home*/) {
  return {.description = "clquilt on device 0 alone, with resident operands",
          .make_runner = [context](Workload& workload) -> std::unique_ptr<GemmRunner> {
            require_arithmetic(context.device(0), workload.problem.type);
            return make_library_gemm(workload, context, Home::device, {.devices = {context.device(0)}});
          }};
}

Peer load_native(const clquilt::Context& context, Home home) {
  return {.description = "clquilt with Math::full",
          .make_runner = [context, home](Workload& workload) -> std::unique_ptr<GemmRunner> {
            return make_library_gemm(workload, context, home, {}, clquilt::Math::full);
          }};
}

struct Loader {
  std::string_view name;
  Peer (*load)(const clquilt::Context&, Home);
};

constexpr std::array<Loader, 8> loaders{{{"openblas", load_openblas},
                                         {"clblast", load_clblast},
                                         {"cublas", load_cublas},
                                         {"cublas-emulated", load_cublas_emulated},
                                         {"cublasxt", load_cublasxt},
                                         {"dropin", load_dropin},
                                         {"one-device", load_one_device},
                                         {"native", load_native}}};

}  // namespace

std::vector<std::string> peer_names() {
  std::vector<std::string> names(loaders.size());
  std::ranges::transform(loaders, names.begin(), &Loader::name);
  return names;
}

Peer load_peer(const std::string& name, const clquilt::Context& context, Home home) {
  const auto* loader = std::ranges::find(loaders, name, &Loader::name);
  if (loader == loaders.end()) fail("there is no peer {}", name);
  try {
    Peer peer = loader->load(context, home);
    peer.name = name;
    return peer;
  } catch (const std::runtime_error& error) {
    fail("the peer {} is not available: {}", name, error.what());
  }
}

void require_arithmetic(const clquilt::Device& device, Type type) {
  if (facts(type).sum == Type::float64 && !device.supports<double>()) {
    fail<Unsupported>("device {} has no double precision", device.index());
  }
}

char blas_letter(Type type) {
  if (has_16_bits(type)) fail<Unsupported>("it has no {} product that sums in float", facts(type).name);
  return "SDCZ"[static_cast<int>(type)];
}

int narrow(std::int64_t extent) {
  if (!std::in_range<int>(extent)) fail<Unsupported>("{} is too large for its 32-bit interface", extent);
  return static_cast<int>(extent);
}

std::byte* first_element(std::byte* array, Type type, const Operand& operand, std::int64_t matrix) {
  return array + static_cast<std::size_t>(operand.start(matrix)) * facts(type).bytes;
}

// A complex number starts with its real part, so it serves for the real type too.
const void* address_of_one(Type type) {
  alignas(16) static constexpr std::complex<float> narrow_one = 1;
  alignas(16) static constexpr std::complex<double> wide_one = 1;
  if (facts(type).sum == Type::float64) return &wide_one;
  return &narrow_one;
}

const void* address_of_zero() {
  alignas(16) static constexpr std::complex<double> zero = 0;
  return &zero;
}

}  // namespace bench
