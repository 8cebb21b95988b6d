// Selectors, on an imaginary machine, and environment variables.
#include "runtime/selector.hpp"
#include "runtime/settings.hpp"
#include "support/rig.hpp"

using namespace clquilt::detail;

namespace {

FoundDevice imaginary(std::size_t platform, const char* hardware, const char* name, const char* vendor,
                      cq::DeviceKind kind, int units) {
  return {nullptr,
          platform,
          hardware,
          {.info = {.name = name,
                    .vendor = vendor,
                    .platform = "",
                    .version = "",
                    .kind = kind,
                    .compute_units = units},
           .clock_mhz = 2000,
           .float_vector_width = 8}};
}

std::vector<Selected> choose(std::string_view selector) {
  const std::vector<FoundDevice> machine{
      imaginary(0, "pci 1", "Quadro P400", "NVIDIA Corporation", cq::DeviceKind::gpu, 3),
      imaginary(0, "pci 2", "GeForce RTX 4090", "NVIDIA Corporation", cq::DeviceKind::gpu, 128),
      imaginary(1, "cpu", "Xeon", "Intel", cq::DeviceKind::cpu, 8),
      imaginary(2, "cpu", "cpu-skylake/avx512", "GenuineIntel", cq::DeviceKind::cpu, 8)};
  return select_devices(selector, machine);
}

std::string indices(std::string_view selector) {
  std::string text;
  for (const Selected& selected : choose(selector)) text += std::to_string(selected.index);
  return text;
}

}  // namespace

TEST_SUITE_BEGIN("pure");

TEST_CASE("the default takes each physical device once, fastest first") {
  CHECK(indices("") == "102");
  CHECK(indices(" , ") == "102");
  CHECK(indices("-quadro") == "12");
  CHECK(indices("-xeon") == "103");
  CHECK(indices("all") == "1023");
}

TEST_CASE("a selector keeps its order, in any case and spacing") {
  CHECK(indices("2,0") == "20");
  CHECK(indices(" CPU , Gpu,") == "210");
  CHECK(indices("nVidia, - Quadro") == "1");
  CHECK(indices("Name : 4090") == "1");
  CHECK(indices("name:skylake/avx") == "3");
  CHECK(indices("0,0") == "00");
  CHECK(indices("0,gpu") == "01");
  CHECK(choose("cpu / 2") == std::vector<Selected>{{2, 2}});
}

TEST_CASE("a selector that matches nothing lists what exists") {
  for (const char* selector : {"radeon", "4", "4090", "0,radeon", "-all", "99999999999999999999"}) {
    check_error(cq::ErrorKind::no_device, {"matches no device", "1: GeForce RTX 4090", "driver"},
                [&] { choose(selector); });
  }
  for (const char* selector : {"cpu/0", "cpu/", "cpu/two", "cpu/-1", "/2", "-", "name:", "-cpu/2"}) {
    check_rejected({selector}, [&] { choose(selector); });
  }
}

TEST_CASE("an option beats its variable") {
  const ScopedVariable devices("CLQUILT_DEVICES", "gpu");
  const ScopedVariable route("CLQUILT_ROUTE", " Staged ");
  const ScopedVariable limit("CLQUILT_MEMORY_LIMIT", "1.5 GiB");
  const ScopedVariable isolate("CLQUILT_ISOLATE", "TRUE");
  const Settings inherited = resolve_settings({});
  CHECK(inherited.selector == "gpu");
  CHECK(inherited.route == cq::Route::staged);
  CHECK(inherited.memory_limit == Index{3} << 29);
  CHECK(inherited.isolate == true);
  const Settings given = resolve_settings({"cpu", cq::Route::automatic, 0, false});
  CHECK(given.selector == "cpu");
  CHECK(given.route == cq::Route::automatic);
  CHECK(given.memory_limit == 0);
  CHECK(given.isolate == false);
}

TEST_CASE("sizes take units, and a bad variable is named") {
  for (const auto& [text, bytes] :
       {std::pair("4096", 4096), {"512m", 512 << 20}, {"2MB", 2'000'000}, {"1e6", 1'000'000}}) {
    const ScopedVariable limit("CLQUILT_MEMORY_LIMIT", text);
    CHECK(resolve_settings({}).memory_limit == bytes);
  }
  for (const auto& [name, text] : {std::pair("CLQUILT_MEMORY_LIMIT", "1,5G"),
                                   {"CLQUILT_MEMORY_LIMIT", "-1"},
                                   {"CLQUILT_MEMORY_LIMIT", "lots"},
                                   {"CLQUILT_MEMORY_LIMIT", "1e30"},
                                   {"CLQUILT_ROUTE", "fast"},
                                   {"CLQUILT_ISOLATE", "2"},
                                   {"CLQUILT_KERNELS", "x"}}) {
    const ScopedVariable bad(name, text);
    check_rejected({name, text}, [] { resolve_settings({}); });
  }
  check_rejected({"memory_limit is -5"}, [] { resolve_settings({.memory_limit = -5}); });
}

TEST_SUITE_END();
