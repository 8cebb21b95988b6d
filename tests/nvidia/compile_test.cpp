// Compiles the NVIDIA kernels with Clang in place of the driver, and leaves their PTX for ptxas.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "nvidia/programs.hpp"

namespace {

namespace fs = std::filesystem;

std::string text_of(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

// The options that start with -cl-nv go to the driver's assembler.
std::string compiler_options(const std::string& options) {
  std::istringstream words(options);
  std::string result;
  for (std::string word; words >> word;) {
    if (!word.starts_with("-cl-nv-")) result += ' ' + word;
  }
  return result;
}

// Clang 14 knows no target after sm_86. This gives its output the header that the driver's would have.
std::string with_driver_header(const std::string& ptx, int compute_capability) {
  const std::size_t after_target = ptx.find(',', ptx.find(".target sm_80"));
  REQUIRE(after_target != std::string::npos);
  return fmt::format(".version {}\n.target sm_{}{}", compute_capability < 100 ? "8.0" : "8.7",
                     compute_capability, ptx.substr(after_target));
}

// The sum of the arrays in lines such as ".shared .align 128 .b8 stages[57344];".
std::int64_t local_bytes(const std::string& ptx) {
  std::int64_t bytes = 0;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    const std::size_t bracket = line.find('[');
    if (line.starts_with(".shared ") && bracket != std::string::npos)
      bytes += std::stoll(line.substr(bracket + 1));
  }
  return bytes;
}

// For one work-group, by NVIDIA's table of compute capabilities.
std::int64_t max_local_bytes(int compute_capability) {
  return (compute_capability == 90 ? 227 : compute_capability == 80 ? 163 : 99) << 10;
}

void compile(const std::string& clang, const NvidiaProgram& program, const fs::path& stem) {
  const std::string source = stem.string() + ".cl";
  const std::string ptx_file = stem.string() + ".ptx";
  std::ofstream(source) << program.spec.source;
  const std::string command = fmt::format(
      "'{}' -cl-std=CL1.2 -target nvptx64-nvidia-nvcl -march=sm_80 -O1 -S -Wall -Werror -include '{}'{} '{}' "
      "-o '{}'",
      clang, SOURCE_FOLDER "/tests/nvidia/builtins.cl", compiler_options(program.spec.options), source,
      ptx_file);
  const bool compiles = std::system(command.c_str()) == 0;
  CHECK_MESSAGE(compiles, command);
  if (!compiles) return;

  std::string ptx = with_driver_header(text_of(ptx_file), program.compute_capability);
  if (program.spec.rewrite_binary != nullptr) ptx = program.spec.rewrite_binary(ptx);
  CHECK(ptx.find(".entry") != std::string::npos);
  CHECK_MESSAGE(local_bytes(ptx) <= max_local_bytes(program.compute_capability), ptx_file);
  CHECK_MESSAGE(ptx.find("//@") == std::string::npos, "an instruction is still a comment in ", ptx_file);
  std::ofstream(ptx_file) << "// " << program.spec.options << '\n' << ptx;
}

}  // namespace

TEST_CASE("the recorded launches reach every NVIDIA kernel" * doctest::test_suite("pure")) {
  const std::vector<NvidiaProgram> programs = record_nvidia_programs();
  int kernels = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(SOURCE_FOLDER "/cl")) {
    const std::string name = file.lexically_relative(SOURCE_FOLDER);
    if (file.extension() != ".cl" || name.find("nvidia") == std::string::npos) continue;
    const std::string text = text_of(file);
    const std::size_t kernel = std::min(text.find("\nkernel "), text.find("\nGROUP_KERNEL "));
    if (kernel == std::string::npos) continue;
    ++kernels;
    const auto holds_kernel = [&](const NvidiaProgram& program) {
      return program.spec.source.ends_with(text.substr(kernel));
    };
    CHECK_MESSAGE(std::ranges::any_of(programs, holds_kernel), name);
  }
  CHECK(kernels >= 6);
}

TEST_CASE("Clang compiles the NVIDIA kernels with each pair of their options" *
          doctest::test_suite("nvidia")) {
  const char* const clang = std::getenv("CLQUILT_TEST_CLANG");
  const char* const folder = std::getenv("CLQUILT_TEST_PTX_FOLDER");
  REQUIRE_MESSAGE((clang != nullptr && folder != nullptr), "run this case through tests/nvidia/check");
  const std::vector<NvidiaProgram> recorded = record_nvidia_programs();
  int count = 0;
  for (const NvidiaProgram& program : covering_all_pairs(recorded))
    compile(clang, program, fs::path(folder) / fmt::format("{}-{}", program.spec.name, ++count));
  MESSAGE("compiled ", count, " of ", recorded.size(), " variants");
}
