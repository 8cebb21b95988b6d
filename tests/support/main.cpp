// CLQUILT_DEVICES and the other variables choose what a run tests. CLQUILT_TEST_NEEDS holds a selector that
// must match, or the run is skipped.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>
#include <optional>

#include "runtime/selector.hpp"
#include "strict.hpp"
#include "support/rig.hpp"

namespace {

constexpr int skipped = 77;

std::optional<cq::Context> shared;

// Charges the layer's findings to the test case that caused them.
struct StrictListener : doctest::IReporter {
  explicit StrictListener(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override { name = test.m_name; }
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override { collect(); }
  static void collect() {
    for (const strict::Violation& violation : strict::take_violations()) {
      std::cout << "strict layer, in \"" << name << "\": " << violation.message << '\n';
      ++violations;
    }
  }

  void report_query(const doctest::QueryData& /*data*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& stats) override { cases = stats.numTestCasesPassingFilters; }
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*error*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*data*/) override {}
  void log_message(const doctest::MessageData& /*data*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}

  static inline std::string name;
  static inline int violations = 0;
  static inline unsigned cases = 0;
};
REGISTER_LISTENER("strict", 1, StrictListener);

}  // namespace

const cq::Context& shared_context() {
  if (!shared) shared.emplace();
  return *shared;
}

int main(int argc, char** argv) {
  if (const char* needs = std::getenv("CLQUILT_TEST_NEEDS")) {
    if (error_of([&] { cq::detail::select_devices(needs, cq::detail::find_devices()); })) {
      std::cout << "SKIPPED: this machine has no device that matches \"" << needs << "\"\n";
      return skipped;
    }
  }
  const char* const layers = std::getenv("OPENCL_LAYERS");
  if (layers != nullptr && std::string_view(layers).find("strict_layer") != std::string_view::npos &&
      !strict::active()) {
    std::cout << "OPENCL_LAYERS names the strict layer, but the OpenCL loader did not load it\n";
    return EXIT_FAILURE;
  }
  const int status = doctest::Context(argc, argv).run();
  shared.reset();
  strict::report_leaks();
  StrictListener::name = "the end of the run";
  StrictListener::collect();
  return status != 0 || StrictListener::violations > 0 || StrictListener::cases == 0 ? EXIT_FAILURE
                                                                                     : EXIT_SUCCESS;
}
