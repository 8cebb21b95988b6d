// What the GEMM families ask of imaginary devices.
#include <map>
#include <set>

#include "kernels/gemm/family.hpp"
#include "pure/devices.hpp"
#include "runtime/programs.hpp"
#include "support/rig.hpp"

namespace {

using namespace cq::detail;

// By program and kernel.
using GlobalSizes = std::map<std::string, std::set<std::int64_t>>;

class GridRecorder final : public Launcher {
 public:
  GridRecorder(DeviceProperties device, GlobalSizes& sizes) : device_(std::move(device)), sizes_(sizes) {}

  const DeviceProperties& device() const override { return device_; }
  Kernel& kernel(const ProgramSpec& program, std::string_view name) override {
    const std::string key =
        std::string(program.name).append(program.options).append(device_options(device_)).append(name);
    return kernels_.try_emplace(key, nullptr, program.name, key, device().max_work_group).first->second;
  }
  std::shared_ptr<Buffer> scratch(std::int64_t /*bytes*/) override { return nullptr; }
  void run(Kernel& kernel, Grid grid, std::initializer_list<KernelArgument> /*arguments*/) override {
    sizes_[kernel.name()].insert(grid.groups * grid.group_size);
  }
  void run_generated(const GeneratedProgram& /*program*/, Grid /*grid*/,
                     std::span<const KernelArgument> /*arguments*/) override {}

 private:
  DeviceProperties device_;
  GlobalSizes& sizes_;
  std::map<std::string, Kernel> kernels_;
};

}  // namespace

TEST_SUITE_BEGIN("pure");

TEST_CASE("families: a kernel has one grid on a PoCL device and on all its sub-devices") {
  constexpr auto type = ElementType::float32;
  for (const GemmFamily* family : {&cpu_gemm, &portable_gemm}) {
    GlobalSizes sizes;
    for (const int units : {1, 2, 16}) {
      GridRecorder recorder(cpu_device(units), sizes);
      for (const std::int64_t side : {1, 64, 3000}) {
        const DeviceMatrix matrix{.col_stride = 5000};
        family->launch(recorder, {type, type, side, side, 5000, 1, matrix, matrix, 0, matrix});
      }
    }
    REQUIRE_FALSE(sizes.empty());
    for (const auto& kernel : sizes) CHECK_MESSAGE(kernel.second.size() == 1, kernel.first);
  }
}

TEST_CASE("families: llvmpipe never gets the long loops of the CPU family, whatever it reports") {
  const DeviceProperties llvmpipe = llvmpipe_device();
  CHECK_FALSE(cpu_gemm.suits(llvmpipe, ElementType::float32, cq::Math::full));
  CHECK(portable_gemm.suits(llvmpipe, ElementType::float32, cq::Math::full));
  CHECK(cpu_gemm.suits(cpu_device(8, "Xeon", Driver::other), ElementType::float32, cq::Math::full));
}

TEST_SUITE_END();
