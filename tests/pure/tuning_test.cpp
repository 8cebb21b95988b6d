// The tuning file's text, the legal parameters and the search, with no device.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "pure/devices.hpp"
#include "support/rig.hpp"
#include "tuner/search.hpp"
#include "tuning/format.hpp"

namespace {

using namespace cq::detail;

// Every release must read this text as it stands. Never edit it: add a sample for a new version beside it.
constexpr std::string_view version_1 = R"({
  "format": "clquilt-tuning",
  "version": 1,
  "entries": [
    {"device": "cpu-znver3", "driver_version": "3.1", "compute_units": 16, "family": "cpu", "type": "float",
     "parameters": {"panel_vectors": 2, "a_bytes": 262144, "max_depth": 384, "strip_cols": 96}},
    {"device": "1080", "driver_version": "550.10", "compute_units": 20, "family": "portable",
     "type": "complex-float",
     "parameters": {"rows": 128, "cols": 64, "depth": 16, "item_rows": 8, "item_cols": 4}},
    {"device": "NVIDIA H100", "driver_version": "580.65", "compute_units": 132, "family": "nvidia",
     "type": "double", "parameters": {"rows": 128, "cols": 64, "depth": 16, "stages": 4}},
    {"device": "NVIDIA H100", "driver_version": "580.65", "compute_units": 132, "family": "nvidia",
     "type": "half", "parameters": null}
  ]
})";

const TuningKey cpu_key{"cpu-znver3", "3.1", 16, "cpu", "float"};
constexpr CpuParameters cpu_parameters{2, 262144, 384, 96};

std::string edited(std::string_view from, std::string_view to) {
  std::string text(version_1);
  REQUIRE(text.find(from) != std::string::npos);
  return text.replace(text.find(from), from.size(), to);
}

DeviceProperties gpu_device() {
  return {.info = {"NVIDIA H100", "", "", "", cq::DeviceKind::gpu, 132},
          .driver = Driver::nvidia,
          .compute_capability = 90,
          .local_memory = 48 << 10,
          .max_work_group = 1024};
}

// Candidates differ in their stages alone, and the clock moves by one for each product.
struct StagedArena : Arena {
  std::optional<std::string> find_defect(const Parameters& candidate) override {
    tried.push_back(std::get<NvidiaParameters>(candidate).stages);
    return tried.back() == wrong ? std::optional<std::string>("wrong") : std::nullopt;
  }
  double time(const std::optional<Parameters>& candidate) override {
    --budget;
    return candidate ? seconds_of(std::get<NvidiaParameters>(*candidate).stages) : 1;
  }
  double seconds_left() const override { return budget; }

  // The stages of the winner, or 0 for the defaults.
  int winner(const std::optional<Parameters>& earlier = {}) {
    SearchSpace space{NvidiaParameters{1, 1, 1, 1}, {}};
    for (int stages = 1; stages <= 8; ++stages)
      space.candidates.emplace_back(NvidiaParameters{1, 1, 1, stages});
    const auto found = search(space, earlier, *this, [](const std::string& /*line*/) {});
    return found ? std::get<NvidiaParameters>(*found).stages : 0;
  }

  std::function<double(int)> seconds_of = [](int stages) { return 1.0 / stages; };
  double budget = 1000;
  int wrong = 0;
  std::vector<int> tried;
};

}  // namespace

TEST_SUITE_BEGIN("pure");

TEST_CASE("tuning: a file of version 1 is read whole") {
  const TuningFile file = parse_tuning(version_1);
  CHECK(file.flaw == "");
  REQUIRE(file.entries.size() == 4);
  CHECK(find_parameters(file.entries, cpu_key) == Parameters(cpu_parameters));
  CHECK(find_parameters(file.entries, {"1080", "550.10", 20, "portable", "complex-float"}) ==
        Parameters(PortableParameters{128, 64, 16, 8, 4}));
  CHECK(find_parameters(file.entries, {"NVIDIA H100", "580.65", 132, "nvidia", "double"}) ==
        Parameters(NvidiaParameters{128, 64, 16, 4}));
  CHECK_FALSE(file.entries[3].parameters.has_value());
  CHECK_FALSE(find_parameters(file.entries, {"cpu-znver3", "3.1", 8, "cpu", "float"}).has_value());

  std::string types;
  for (int type = 0; type < 6; ++type) types += tuning_key({}, "", static_cast<ElementType>(type)).type + " ";
  CHECK(types == "float double complex-float complex-double half bfloat16 ");
}

TEST_CASE("tuning: an editor's marks and unknown fields change nothing") {
  for (const std::string& text :
       {"\xEF\xBB\xBF" + edited("\n", "\r\n\t"), edited("\"version\"", R"("note": [1], "version")"),
        edited("\"a_bytes\"", R"("later": "x", "a_bytes")"), edited("384", "384.0"),
        edited("portable", "later")}) {
    const TuningFile file = parse_tuning(text);
    CHECK(file.flaw == "");
    CHECK(find_parameters(file.entries, cpu_key) == Parameters(cpu_parameters));
  }
}

TEST_CASE("tuning: letter case does not matter, when reading or replacing an entry") {
  for (const std::string& text :
       {edited("\"cpu\"", "\"CPU\""), edited("\"float\"", "\"Float\""), edited("znver3", "ZnVer3"),
        edited("family", "Family"), edited("entries", "ENTRIES")}) {
    CHECK(find_parameters(parse_tuning(text).entries, cpu_key) == Parameters(cpu_parameters));
    CHECK(parse_tuning(with_entry(text, {cpu_key, cpu_parameters})).entries.size() == 4);
  }
}

TEST_CASE("tuning: a file in UTF-16 is refused with advice") {
  std::string little_endian;
  std::string big_endian;
  for (const char letter : version_1) {
    little_endian += {letter, '\0'};
    big_endian += {'\0', letter};
  }
  for (const std::string& text :
       {little_endian, big_endian, "\xFF\xFE" + little_endian, "\xFE\xFF" + big_endian})
    check_rejected({"save it as UTF-8"}, [&] { parse_tuning(text); });
}

TEST_CASE("tuning: a bad value costs only its entry") {
  for (const char* value : {"0", "-384", "1.5", "\"384\"", "null", "true", "[]", "4294967680", "1e300"}) {
    const TuningFile file = parse_tuning(edited("384", value));
    CHECK(file.flaw.starts_with("entry 1: \"max_depth\""));
    CHECK(file.entries.size() == 3);
  }
  CHECK(parse_tuning(edited("\"1080\"", "1080")).flaw == "entry 2: \"device\" must be text");
  CHECK(parse_tuning(edited("[", "[7, [], ")).entries.size() == 4);
}

TEST_CASE("tuning: a damaged, foreign or newer text is refused with its cause") {
  for (std::size_t size = 0; size < version_1.size(); size += 7) {
    check_rejected({"not JSON"}, [&] { parse_tuning(version_1.substr(0, size)); });
  }
  check_rejected({"not JSON"}, [] { parse_tuning(edited("384", "1e999")); });
  check_rejected({"format"}, [] { parse_tuning("[1]"); });
  check_rejected({"format"}, [] { parse_tuning(edited("clquilt-", "other-")); });
  check_rejected({"version 2"}, [] { parse_tuning(edited(": 1,", ": 2,")); });
  check_rejected({"entries"}, [] { parse_tuning(edited("entries", "items")); });
  const std::string deep = edited("384", std::string(100000, '[') + std::string(100000, ']'));
  check_rejected({"nests"}, [&] { with_entry(deep, {}); });
}

TEST_CASE("tuning: a new entry replaces its own key and keeps all else") {
  const std::string before = edited("\"rows\": 128", R"("later": {"x": 1}, "rows": "damaged")");
  const std::string after = with_entry(before, {cpu_key, CpuParameters{4, 1, 2, 3}});
  CHECK(find_parameters(parse_tuning(after).entries, cpu_key) == Parameters(CpuParameters{4, 1, 2, 3}));
  nlohmann::json old_document = nlohmann::json::parse(before);
  nlohmann::json new_document = nlohmann::json::parse(after);
  old_document["entries"].erase(0);
  new_document["entries"].erase(3);
  CHECK(old_document == new_document);
}

TEST_CASE("tuning: any device name stays text and finds its entry again") {
  for (const char* name : {"1080", "null", "", "a \"b\" \\ \n", "\xC2\xAE", "\xFF"}) {
    DeviceProperties device = cpu_device();
    device.info.name = device.driver_version = name;
    const TuningKey key = tuning_key(device, "cpu", ElementType::float32);
    const std::string text = with_entry(empty_tuning(), {key, cpu_parameters});
    CHECK(find_parameters(parse_tuning(text).entries, key) == Parameters(cpu_parameters));
  }
}

TEST_CASE("tuning: every family has legal candidates for every type") {
  for (int number = 0; number < 6; ++number) {
    const auto type = static_cast<ElementType>(number);
    for (const auto& [family, device] : {std::pair{&cpu_gemm, cpu_device()},
                                         {&portable_gemm, cpu_device()},
                                         {&portable_gemm, gpu_device()},
                                         {&nvidia_gemm, gpu_device()}}) {
      const SearchSpace space = search_space(*family, device, type);
      CHECK(space.candidates.size() > 1);
      CHECK(bool(tuned_launch(space.start, device, type)));
      for (const Parameters& candidate : space.candidates) CHECK(bool(tuned_launch(candidate, device, type)));
    }
  }
}

TEST_CASE("tuning: illegal parameters give no launch") {
  const auto is_legal = [](const Parameters& parameters, const DeviceProperties& device) {
    return bool(tuned_launch(parameters, device, ElementType::float32));
  };
  constexpr int most = max_parameter;
  CHECK(is_legal(cpu_parameters, cpu_device()));
  for (const CpuParameters parameters : {CpuParameters{3, 262144, 384, 96},
                                         {2, 1024, 384, 96},
                                         {2, 500000, 384, 96},
                                         {2, 262144, 380, 96},
                                         {2, 262144, 384, 90},
                                         {2, 262144, 384, 4800},
                                         {most, most, most, most},
                                         {1, 1, 1, 1}}) {
    CHECK_FALSE(is_legal(parameters, cpu_device()));
  }
  for (const PortableParameters parameters : {PortableParameters{96, 64, 8, 4, 4},
                                              {64, 64, 12, 4, 4},
                                              {64, 64, 8, 128, 4},
                                              {256, 256, 32, 16, 8},
                                              {128, 128, 8, 16, 16},
                                              {most, most, most, most, most},
                                              {1, 1, 1, 1, 1}}) {
    CHECK_FALSE(is_legal(parameters, gpu_device()));
  }
  for (const NvidiaParameters parameters :
       {NvidiaParameters{128, 128, 64, 1}, {96, 128, 64, 3}, {128, 128, 64, 99}}) {
    CHECK_FALSE(is_legal(parameters, gpu_device()));
  }
  CHECK(portable_space(llvmpipe_device(), ElementType::float32).candidates.empty());
}

TEST_CASE("the half settings that tuning files hold for an H100 stay legal") {
  for (const NvidiaParameters parameters :
       {NvidiaParameters{128, 256, 64, 4}, {128, 256, 64, 3}, {128, 64, 64, 8}, {128, 64, 64, 7}}) {
    CHECK(static_cast<bool>(tuned_launch(parameters, gpu_device(), ElementType::float16)));
  }
}

TEST_CASE("tuning: the fastest right candidate wins") {
  StagedArena arena;
  arena.wrong = 8;
  CHECK(arena.winner() == 7);
  CHECK(arena.tried == std::vector{2, 3, 4, 5, 6, 7, 8});
}

TEST_CASE("tuning: the defaults stand against a narrow or an unsteady lead") {
  StagedArena arena;
  arena.seconds_of = [](int /*stages*/) { return 0.98; };
  CHECK(arena.winner() == 0);
  arena.seconds_of = [turn = 0](int /*stages*/) mutable { return ++turn % 3 == 0 ? 1.1 : 0.5; };
  CHECK(arena.winner() == 0);
}

TEST_CASE("tuning: the search ends with its time, but always tries the earlier winner") {
  StagedArena arena;
  arena.budget = 15;
  CHECK(arena.winner() == 3);
  REQUIRE(arena.budget < 0);
  CHECK(arena.winner() == 0);
  CHECK(arena.winner(NvidiaParameters{1, 1, 1, 6}) == 6);
  CHECK(arena.tried == std::vector{2, 3, 6});
}

TEST_SUITE_END();
