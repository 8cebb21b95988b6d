#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <nlohmann/json.hpp>

#include "support/rig.hpp"

namespace {

struct Outcome {
  int status = -1;
  std::string output;  // of both streams

  bool says(std::string_view words) const { return output.find(words) != std::string::npos; }
};

Outcome run(const std::string& variables, const std::string& program) {
  FILE* pipe = popen((variables + " timeout 120 '" SUBJECT_PROGRAM "' " + program + " 2>&1").c_str(), "r");
  Outcome outcome;
  for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe))
    outcome.output += static_cast<char>(letter);
  outcome.status = WEXITSTATUS(pclose(pipe));
  return outcome;
}

// The sanitizers reserve far more address space than any such limit allows.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool can_limit_memory = false;
#else
constexpr bool can_limit_memory = true;
#endif

Outcome run_within(int kibibytes, const std::string& program) {
  return run("ulimit -v " + std::to_string(kibibytes) + "; OCL_ICD_VENDORS=pocl.icd", program);
}

struct Folder {
  Folder() { std::filesystem::create_directories(path); }
  ~Folder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / ("clquilt-process-" + std::to_string(getpid()));
};

}  // namespace

TEST_SUITE_BEGIN("process");

TEST_CASE("global handles and pending work end with status 0") {
  const Outcome globals = run("", "globals");
  CHECK(globals.status == 0);
  CHECK(globals.output == "late: 4000\n");
  for (const char* program : {"exit", "thread-exit"}) {
    const Outcome outcome = run("", program);
    CHECK_MESSAGE(outcome.status == 0, std::string(program), ": ", outcome.output);
  }
}

TEST_CASE("an exit from a progress callback ends with status 0") {
  const Outcome outcome = run("", "callback-exit");
  CHECK_MESSAGE(outcome.status == 0, outcome.output);
}

TEST_CASE("the program keeps its signal handlers, whether or not PoCL compiles") {
  for (const char* variables :
       {"POCL_SIGFPE_HANDLER=1", "POCL_SIGFPE_HANDLER=1 POCL_KERNEL_CACHE=0 CLQUILT_DEVICES=pocl"}) {
    const Outcome outcome = run(variables, "signals");
    CHECK(outcome.status == 0);
    CHECK(outcome.output == "4000\n");
  }
}

TEST_CASE("a matrix that the host has no room for gives out_of_memory" * doctest::skip(!can_limit_memory)) {
  const Outcome outcome = run_within(2'500'000, "huge");
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(outcome.says("out_of_memory: "), outcome.output);
}

TEST_CASE("with little host memory, a product is right or gives out_of_memory" *
          doctest::skip(!can_limit_memory)) {
  for (int kibibytes = 100'000; kibibytes <= 1'500'000; kibibytes += 100'000) {
    const Outcome outcome = run_within(kibibytes, "multiply");
    const bool is_right = outcome.status == 0 && outcome.output.ends_with("4000\n");
    const bool is_refused = outcome.status == 1 && outcome.says("out_of_memory: ");
    CHECK_MESSAGE((is_right || is_refused), kibibytes, " KiB gave status ", outcome.status, ": ",
                  outcome.output);
  }
}

TEST_CASE("the room for the drivers is checked before the loader starts any" *
          doctest::skip(!can_limit_memory)) {
  const Outcome outcome = run("ulimit -v 300000;", "multiply");
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(outcome.says("no room for starting the OpenCL drivers"), outcome.output);
}

TEST_CASE("no call returns while a kernel is being compiled") {
  const Outcome outcome = run("POCL_KERNEL_CACHE=0 CLQUILT_DEVICES=pocl", "thread-exit");
  CHECK_MESSAGE(outcome.status == 0, outcome.output);
}

TEST_CASE("a forked child gets a prompt error, and its parent goes on") {
  const Outcome outcome = run("", "fork");
  CHECK(outcome.status == 0);
  CHECK_MESSAGE(outcome.says("child: 0, parent: 4000"), outcome.output);
}

// This needs a loader that reads the variable, as NVIDIA's does. ocl-icd 2.3.1 ignores it.
TEST_CASE("the program keeps its list of drivers, for its children") {
  const Outcome outcome = run("OCL_ICD_FILENAMES=libpocl.so.2:libother.so", "drivers");
  CHECK(outcome.status == 0);
  CHECK_MESSAGE(outcome.says("libpocl.so.2:libother.so\n"), outcome.output);
}

TEST_CASE("with no driver, the error says how to get one") {
  const Folder empty;
  const Outcome outcome = run("OCL_ICD_FILENAMES= OCL_ICD_VENDORS='" + empty.path + "'", "multiply");
  CHECK(outcome.status == 1);
  CHECK_MESSAGE((outcome.says("no OpenCL driver") && outcome.says("pocl-opencl-icd")), outcome.output);
}

TEST_CASE("an unwritable or damaged kernel cache of PoCL gives an error that names POCL_CACHE_DIR") {
  const Folder folder;
  const auto run_with_cache = [](const std::string& path) {
    return run("CLQUILT_LOG=off OCL_ICD_VENDORS=pocl.icd POCL_CACHE_DIR='" + path + "'", "fill");
  };
  REQUIRE(run_with_cache(folder.path).status == 0);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path)) {
    if (entry.path().filename() == "program.bc") std::filesystem::resize_file(entry, 0);
  }
  std::ofstream(folder.path + "/file") << "not a folder";  // unlike permissions, this stops root too
  for (const char* place : {"", "/file", "/file/below"}) {
    const Outcome outcome = run_with_cache(folder.path + place);
    CHECK(outcome.status == 1);
    CHECK_MESSAGE(outcome.says("POCL_CACHE_DIR"), outcome.output);
  }
}

TEST_CASE("eight processes run side by side") {
  std::array<std::future<Outcome>, 8> outcomes;
  for (auto& outcome : outcomes) outcome = std::async(std::launch::async, run, "", "multiply");
  for (auto& outcome : outcomes) CHECK(outcome.get().output == "4000\n");
}

TEST_CASE("the log tells the choices, and at debug level each step") {
  const Outcome info = run("CLQUILT_LOG=info", "multiply");
  for (const char* words :
       {"opened device 1", "multiplies float with the", "route between device 0 and device 1: migrate"}) {
    CHECK_MESSAGE(info.says(words), info.output);
  }
  CHECK_FALSE(info.says("is queued"));
  const Outcome debug = run("CLQUILT_LOG=Debug", "multiply");
  for (const char* words : {"gemm #2 is queued", "gemm #2 starts", "ends on device 1", "gemm #2 ends"}) {
    CHECK_MESSAGE(debug.says(words), debug.output);
  }
  CHECK(run("CLQUILT_LOG=loud", "multiply").says("must be one of"));
}

TEST_CASE("the trace is JSON with a row for each queue, whose spans do not overlap") {
  const Folder folder;
  const std::string file = folder.path + "/trace.json";
  REQUIRE(run("CLQUILT_TRACE='" + file + "'", "exit").status == 0);
  const auto trace = nlohmann::json::parse(std::ifstream(file));
  std::map<int, std::string> names;
  std::map<int, std::map<double, double>> spans;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("name") == "thread_name") names[event.at("tid")] = event.at("args").at("name");
    if (event.at("ph") == "X") spans[event.at("tid")][event.at("ts")] = event.at("dur");
  }
  int busy_compute_rows = 0;
  for (const auto& [row, starts] : spans) {
    if (names.at(row).ends_with(": compute") && starts.size() >= 10) ++busy_compute_rows;
    double end = 0;
    for (const auto& [start, duration] : starts) CHECK(start >= std::exchange(end, start + duration) - 1);
  }
  CHECK(busy_compute_rows == 2);

  const Outcome unwritable = run("CLQUILT_TRACE='" + folder.path + "/missing/trace.json'", "multiply");
  CHECK((unwritable.says("cannot write") && unwritable.says("4000")));
}

TEST_SUITE_END();
