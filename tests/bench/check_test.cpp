// `clquilt-bench check`, on sound devices and on ones that the strict layer breaks.
#include "program.hpp"

namespace {

Outcome run_broken_check(const std::string& arguments, const std::string& provocation) {
  return run("check " + arguments, provocation + " LD_PRELOAD='" PROVOCATIONS_LIBRARY "'");
}

}  // namespace

TEST_SUITE_BEGIN("check");

TEST_CASE("every routine passes in every setup, and each route carries bytes") {
  const Json report = run_json("check --devices pocl/2 --type complex-float,half");
  CHECK(report["findings"] == Json::array());
  CHECK(report["devices"][1]["kernels"]["half"]["family"] == "cpu");
  CHECK(report["devices"][1]["kernels"]["half"]["gflops"] > 0);
  const Json& setups = report["setups"];
  REQUIRE(setups.size() == 10);
  for (const Json& setup : setups) {
    CHECK(setup["types"]["complex-float"]["right"] >= 55);
    CHECK(setup["types"]["half"]["right"] >= 7);
  }
  CHECK(setups[0]["migrated_bytes"] == 0);
  CHECK(setups[1]["staged_bytes"] == 0);
  CHECK(setups[8]["name"] == "all, spread, staged");
  CHECK((setups[8]["staged_bytes"] > 0 && setups[8]["migrated_bytes"] == 0));
  CHECK(setups[9]["name"] == "all, spread, migrate");
  CHECK(setups[9]["migrated_bytes"] > 0);
}

TEST_CASE("kernels that do nothing give status 3, and the other routines are still checked") {
  const Outcome outcome =
      run_broken_check("axpy,scal,gemm --devices pocl --type float", "MUTE_KERNELS=-DGROUP=");
  CHECK(outcome.status == 3);
  check_mentions(outcome.out,
                 "WRONG: float scal on device 0, resident: element (0, 0) of operand 1 is off by");
  check_mentions(outcome.out, "WRONG: float axpy on device 0, borrowed");
  check_mentions(outcome.out, "5 right, 8 wrong, 0 failed");
}

TEST_CASE("kernels that do not build give status 1, with the library's message") {
  const Outcome outcome =
      run_broken_check("gemm,axpy --devices pocl --type float --json", "FAIL_BUILDS=-DGROUP=");
  CHECK(outcome.status == 1);
  const Json report = Json::parse(outcome.out);
  REQUIRE(report["findings"].size() >= 4);
  CHECK(report["findings"][0]["kind"] == "failed");
  CHECK(report["findings"][0]["routine"] == "axpy");
  check_mentions(report["findings"][0]["message"], "build");
}

TEST_CASE("a type that the device lacks is skipped, and so are routes that need two devices") {
  const Outcome outcome = run("check gemm --devices pocl --type float,double", "CLQUILT_STRICT=no-double");
  CHECK(outcome.status == 0);
  check_mentions(outcome.out, "2 ok        skipped");
  check_mentions(outcome.out, "Routes between devices were skipped");
  check_failure(run("check gemmm"), 2, "least_squares");
}

TEST_SUITE_END();
