// The tuning file on disk, and tuned settings on a device.
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "execute/handles.hpp"
#include "strict.hpp"
#include "support/rig.hpp"
#include "tuner/device_arena.hpp"
#include "tuning/format.hpp"
#include "tuning/store.hpp"

namespace {

using namespace cq::detail;
namespace fs = std::filesystem;

// The smallest blocks that are legal. No rule chooses this depth, so it marks the tuned program.
constexpr CpuParameters tiny_blocks{2, 2048, 16, 48};
const std::string tuned_program = "-DMAX_DEPTH=16 ";

std::string contents_of(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

// An empty cache folder, in force for a scope.
struct Cache {
  ~Cache() { fs::remove_all(folder); }

  void put(const std::string& text) const {
    fs::create_directories(folder);
    std::ofstream(path) << text;
  }

  // What the library prints while it makes a context and gets a large product right.
  std::string warnings() const {
    fs::create_directories(folder);
    const std::string log = folder + "/log";
    const int original = dup(STDERR_FILENO);
    REQUIRE(std::freopen(log.c_str(), "w", stderr) != nullptr);
    const auto error = error_of([] {
      const cq::Context context({.devices = "pocl"});
      const cq::Matrix<float> ones = filled<float>(context.device(0), 515, 515, 1);
      const cq::Matrix<float> product(context.device(0), 515, 515);
      cq::gemm(context, ones, ones, product);
      CHECK(all_equal(product, 515));
    });
    std::fflush(stderr);
    dup2(original, STDERR_FILENO);
    close(original);
    CHECK_FALSE(error.has_value());
    return contents_of(log);
  }

  void check_warning(const std::string& cause) const {
    const std::string text = warnings();
    CHECK_MESSAGE(text.find(cause) != std::string::npos, "no \"", cause, "\" in: ", text);
  }

  std::string folder = fs::temp_directory_path() / ("clquilt-tuning-" + std::to_string(getpid()));
  std::string path = folder + "/tuning.json";
  ScopedVariable variable{"CLQUILT_CACHE_DIR", folder.c_str()};
};

TuningKey pocl_key() {
  const cq::Context context({.devices = "pocl"});
  return tuning_key(Internals::engine(context)->device(0).properties, "cpu", ElementType::float32);
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("tuning: the folder follows the environment") {
  const ScopedVariable home("HOME", "/users/someone");
  const ScopedVariable unset("CLQUILT_CACHE_DIR", "");
  const ScopedVariable relative("XDG_CACHE_HOME", "caches");
  CHECK(tuning_path() == "/users/someone/.cache/clquilt/tuning.json");
  const ScopedVariable absolute("XDG_CACHE_HOME", "/caches");
  CHECK(tuning_path() == "/caches/clquilt/tuning.json");
  const ScopedVariable own("CLQUILT_CACHE_DIR", "/own");
  CHECK(tuning_path() == "/own/tuning.json");
}

TEST_CASE("tuning: no file and a good file are silent, and any other gives a warning and the product") {
  const Cache cache;
  TuningKey key = pocl_key();
  CHECK(cache.warnings() == "");
  cache.put(with_entry(empty_tuning(), {key, tiny_blocks}));
  CHECK(cache.warnings() == "");
  cache.put(with_entry(empty_tuning(), {key, CpuParameters{2, 64, 16, 48}}));
  cache.check_warning("not legal");
  cache.put(with_entry(empty_tuning(), {key, CpuParameters{}}));
  cache.check_warning("entry 1");
  key.driver_version += " older";
  cache.put(with_entry(empty_tuning(), {key, tiny_blocks}));
  cache.check_warning("other devices or driver versions");
  cache.put("{");
  cache.check_warning("not JSON");
  fs::resize_file(cache.path, 5 << 20);
  cache.check_warning("larger than");
  fs::remove(cache.path);
  REQUIRE(mkfifo(cache.path.c_str(), 0600) == 0);
  cache.check_warning("not a regular file");
}

TEST_CASE("tuning: a setting that does not build, or computes nothing, gives way to the defaults") {
  const Cache cache;
  save_tuning(cache.path, {pocl_key(), tiny_blocks});
  {
    const strict::Provoke broken({.fail_builds = {tuned_program}});
    cache.check_warning("does not build");
  }
  const strict::Provoke mute({.mute_kernels = {tuned_program}});
  cache.check_warning("wrong float product");
}

TEST_CASE("tuning: a setting whose later variant does not build gives way for good") {
  const cq::Context context({.devices = "pocl"});
  DeviceState& device = Internals::engine(context)->device(0);
  TunedGemm tuned;
  tuned.adopt({{pocl_key(), tiny_blocks}}, device, cpu_gemm, ElementType::float32,
              [](const GemmLaunch& /*launch*/) { return std::nullopt; });
  const strict::Provoke broken({.fail_builds = {tuned_program}});
  const Index builds = strict::calls(strict::Call::build);
  CommandList commands;
  DeviceLauncher launcher(device, commands);
  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_FALSE(tuned.try_launch(launcher, square_problem(ElementType::float32, 512)));
    CHECK(strict::calls(strict::Call::build) == builds + 1);
  }
}

TEST_CASE("tuning: the arena passes extreme legal settings, and rejects broken ones") {
  const cq::Context context({.devices = "pocl", .memory_limit = 8 << 20});
  Engine& engine = *Internals::engine(context);
  DeviceArena arena(engine.device(0), engine.machine.transfers, cpu_gemm, ElementType::float32, 0);
  CHECK(arena.find_defect(tiny_blocks).value_or("") == "");
  CHECK(arena.find_defect(CpuParameters{4, 12289, 48, 96}).value_or("") == "");
  CHECK(arena.find_defect(PortableParameters{64, 32, 8, 8, 4}).value_or("") == "");
  const strict::Provoke broken({.fail_builds = {"-DMAX_DEPTH=32 "}, .mute_kernels = {"-DSTRIP_COLS=144"}});
  CHECK(arena.find_defect(CpuParameters{2, 8192, 32, 48}).has_value());
  CHECK(arena.find_defect(CpuParameters{2, 8192, 16, 144}) == "its product is wrong");
}

TEST_CASE("tuning: saving keeps an unreadable file, and the entries of simultaneous writers") {
  const Cache cache;
  const std::string newer = R"({"format": "clquilt-tuning", "version": 2})";
  const auto save = [&](int units) {
    return save_tuning(cache.path, {{"a", "1", units, "cpu", "float"}, {}});
  };
  cache.put("damaged");
  CHECK(save(1).has_value());
  cache.put(newer);
  CHECK(save(1).has_value());
  CHECK(contents_of(cache.path + ".kept-1") == "damaged");
  CHECK(contents_of(cache.path + ".kept-2") == newer);

  std::vector<std::future<std::optional<std::string>>> writers;
  for (int units = 2; units <= 8; ++units) writers.push_back(std::async(std::launch::async, save, units));
  for (auto& writer : writers) CHECK_FALSE(writer.get().has_value());
  CHECK(parse_tuning(contents_of(cache.path)).entries.size() == 8);
  CHECK(std::distance(fs::directory_iterator(cache.folder), {}) == 3);
}

TEST_SUITE_END();
