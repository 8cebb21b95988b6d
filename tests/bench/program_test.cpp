// The program as a user runs it. Nothing here depends on how long anything takes.
#include "program.hpp"

#include <cmath>
#include <complex>

namespace {

constexpr double matrix_bytes = 96 * 96 * 4;

Json split_product(const std::string& flags) {
  Json result = run_json("gemm -n 96 --devices 0,0 --split always --repeats 2 " + flags)["results"][0];
  CHECK(result["clquilt"]["correct"] == true);
  return result;
}

template <class T>
void check_file_product(const std::string& a, const std::string& b, const bench::Shape& shape,
                        const std::vector<T>& expected, const std::string& flags = "") {
  const Folder folder;
  folder.put("a.npy", a);
  folder.put("b.npy", b);
  run_json("gemm --devices 0 --a a.npy --b b.npy --out c.npy " + flags, folder);
  const bench::NpyFile c = bench::inspect_npy(folder / "c.npy");
  CHECK(c.shape == shape);
  CHECK(!c.fortran_order);
  CHECK(elements_of<T>(c) == expected);
}

std::string floats(const std::string& shape, const std::vector<float>& values, bool fortran_order = false) {
  return npy(dictionary("=f4", shape, fortran_order), bytes_of(values));
}

template <class T>
std::string array(const std::string& type, const std::string& shape, const std::vector<T>& values) {
  return npy(dictionary(type, shape), bytes_of(values));
}

}  // namespace

TEST_SUITE_BEGIN("program");

TEST_CASE("a sweep's chart has each problem's speed, and an unwritable path stops the run at once") {
  const Folder folder;
  const Json results =
      run_json("gemm -n 0,64 --devices 0 --repeats 1 --vs one-device --svg chart.svg", folder)["results"];
  const std::string chart = folder.get("chart.svg");
  check_mentions(chart, "float NN 64 x 64 x 64");
  check_mentions(chart,
                 fmt::format("(ratio {:.2f})", results[1]["peers"]["one-device"]["ratio"].get<double>()));
  CHECK(chart.find("nan") == std::string::npos);
  const Outcome refused = run("gemm -n 64 --svg no/such/chart.svg");
  check_failure(refused, 1, "no/such");
  CHECK(refused.out.empty());
}

TEST_CASE("gemm says how much of each kind of data was emulated, and with what error") {
  const Outcome outcome =
      run("gemm -n 40 -k 512 --devices 0 --data log-normal,graded --vs native --repeats 1 --json",
          "CLQUILT_MATH=emulated CLQUILT_EMULATE=always CLQUILT_LOG=info");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  const Json results = Json::parse(outcome.out)["results"];
  CHECK(results[0]["data"] == "log-normal");
  CHECK(results[0]["emulated"] == 1);
  CHECK(results[0]["clquilt"]["largest_error"] > 0);
  CHECK(results[0]["clquilt"]["largest_error"] < results[0]["peers"]["native"]["largest_error"]);
  CHECK(results[1]["emulated"] == 0);
  check_mentions(outcome.errors, "k = 512 is 100.0% emulated");
  check_mentions(outcome.errors, "100.0% has no proof of its error bound");
}

TEST_CASE("devices lists the same device as text and as JSON") {
  const Json device = run_json("devices")["devices"].at(0);
  CHECK(device["memory_bytes"] > 0);
  check_mentions(run("devices").out, "0: " + device["name"].get<std::string>());
}

TEST_CASE("plan simulates a described machine with no driver, and draws it") {
  const Folder folder;
  const std::string plan = "plan --machine " MACHINES_FOLDER "/eight-gpus.json --type double -n 65536";
  const Outcome outcome = run(plan + " --svg run.svg --json", "OCL_ICD_VENDORS=/nonexistent", folder);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  const Json forecast = Json::parse(outcome.out);
  CHECK(forecast["shares"].size() == 8);
  CHECK(forecast["efficiency"] >= 0.85);
  CHECK(forecast["grid_bytes"] == 224 * 0x1p30);
  CHECK(forecast["bytes_moved"] <= 1.2 * 224 * 0x1p30);
  check_mentions(folder.get("run.svg"), "device 7 (GPU)");

  check_failure(run(plan + " --home device --svg other.svg", "", folder), 1, "the memory of device 0");
  check_failure(run("plan --machine absent.json", "", folder), 1, "cannot read absent.json");
  check_failure(run("plan --machine .", "", folder), 1, "cannot read .");
  CHECK(folder.file_count() == 1);
}

TEST_CASE("plan simulates many small tiles, and names its limit for more") {
  const std::string plan = "plan --machine " MACHINES_FOLDER "/h200.json --tile 16 ";
  // Each of the three matrices crosses the link once, so every later use of a panel found its replica.
  CHECK(run_json(plan + "-n 512")["bytes_moved"] == sizeof(float) * 3 * 512 * 512);
  check_failure(run(plan + "-n 4096"), 1, "more than 2000000 launches and transfers");
  check_failure(run(plan + "-n 2000000000"), 1, "more than 2000000 launches and transfers");
}

TEST_CASE("the other routines and the drop-in are timed and checked") {
  const Json results = run_json("routine -n 70 --devices 0 --repeats 1 --vs openblas")["results"];
  CHECK(results.size() == 16);
  for (const Json& result : results) {
    CHECK(result["clquilt"]["correct"] == true);
    // OpenBLAS has no truncated SVD.
    CHECK((result["routine"] == "truncated_svd" ? result["clquilt"]["product_seconds"] > 0
                                                : result["openblas"]["correct"] == true));
  }
  check_failure(run("routine trsm -n 2000000000"), 1, "host memory");
  CHECK(split_product("--vs dropin")["peers"]["dropin"]["correct"] == true);
}

TEST_CASE("a routine runs at each size of a list, and each ratio stands beside its size") {
  const std::string arguments = "routine -n 9,20 axpy,syrk --devices 0 --repeats 1 --vs one-device";
  const Json results = run_json(arguments)["results"];
  Json problems;
  for (const Json& result : results) problems.push_back({result["routine"], result["n"]});
  CHECK(problems == Json::parse(R"([["axpy", 9], ["axpy", 20], ["syrk", 9], ["syrk", 20]])"));
  const std::string text = run(arguments).out;
  const std::string last_line = text.substr(text.rfind('\n', text.size() - 2));
  check_mentions(last_line, "float syrk n = 20");
  check_mentions(last_line, " x one-device");
}

TEST_CASE("the factorizations are timed in complex types, and QR on a tall matrix") {
  const std::string flags = " --devices 0 --repeats 1 --vs openblas";
  // A result that fails its check would fail the run.
  CHECK(run_json("routine potrf,getrf,geqrf,inverse,eigh,svd -n 40 --type complex-float" + flags)["results"]
            .size() == 6);
  check_mentions(run("routine svd,truncated_svd -m 600 -n 20" + flags).out, "its products alone take");
  check_mentions(run("routine geqrf -m 600 -n 20" + flags).out, "float geqrf 600 x 20");
  check_failure(run("routine trsm --type complex-float"), 2, "trsm is timed only in float and double");
  check_failure(run("routine getrf -m 600 -n 20"), 2, "for geqrf and the SVDs");
  check_failure(run("routine geqrf -m 19 -n 20"), 2, "19 is less than n = 20");
  check_failure(run("routine axpy --suite factorizations"), 2, "axpy is no factorization");
}

TEST_CASE("every routine on batches is timed and checked, beside a loop") {
  const std::string arguments = "batch -n 9 --count 11 --devices 0 --repeats 1 --vs openblas";
  const Json results = run_json(arguments)["results"];
  CHECK(results.size() == 7);
  for (const Json& result : results) {
    CHECK(result["clquilt"]["correct"] == true);
    CHECK(result["openblas"]["correct"] == true);
  }
  check_mentions(run(arguments + " --home pinned").out, "float inverse 11 of n = 9");
  check_failure(run("batch -n 9 --type half"), 1, "only multiplied");
}

TEST_CASE("the summaries and the chart of the factorizations follow from their ratios") {
  const Folder folder;
  const std::string arguments =
      "routine --suite factorizations -n 40,9 --devices 0 --repeats 1 --vs one-device";
  const Json report = run_json(arguments + " --svg chart.svg", folder);
  REQUIRE(report["summaries"].size() == 3);
  const double first = report["results"][2]["one-device"]["ratio"];
  const double second = report["results"][3]["one-device"]["ratio"];
  const Json& summary = report["summaries"][1];
  CHECK(summary["routine"] == "getrf");
  CHECK(summary["geometric_mean"].get<double>() == doctest::Approx(std::sqrt(first * second)));
  CHECK(summary["worst"] == std::min(first, second));
  CHECK(summary["worst_n"] == (first < second ? 40 : 9));
  check_mentions(folder.get("chart.svg"), "float geqrf");
  CHECK(folder.get("chart.svg").find("nan") == std::string::npos);
  check_mentions(run(arguments).out, "float geqrf against one-device: geometric mean");
  check_failure(run("routine potrf --svg chart.svg"), 2, "--vs");
  check_failure(run(arguments + " --svg no/such/chart.svg"), 1, "no/such");
}

TEST_CASE("every timed run of a routine pays for the inputs that other devices need") {
  // Each device holds half of the columns of A. Either one fetches the other half, or the second fetches x
  // and sends back its half of the result. With replicas left over, only that half would move.
  const Json result =
      run_json("routine gemv-t -n 96 --devices 0,0 --home spread --repeats 2 --vs one-device")["results"][0];
  CHECK(result["clquilt"]["bytes_between_devices"] >= (96 + 48) * sizeof(float));
  CHECK(result["one-device"]["bytes_between_devices"] == 0);
}

TEST_CASE("a memory limit is kept, and one that holds no tile is named") {
  CHECK(split_product("--home pinned --memory-limit 256KiB")["clquilt"]["correct"] == true);
  check_failure(run("gemm -n 96 --home pinned --memory-limit 1000"), 1, "memory_limit is 1000");
  check_failure(run("gemm --memory-limit lots"), 2, "not a size");
}

TEST_CASE("lists run every combination, and the summary follows from the results") {
  Json report = run_json(
      "gemm --devices 0 -m 5 -n 17,33 --type float,complex-float --trans NN,ct --repeats 1 "
      "--vs one-device");
  REQUIRE(report["results"].size() == 8);
  Json& last = report["results"][7];
  CHECK(Json{last["type"], last["trans"], last["m"], last["n"], last["k"]} ==
        Json{"complex-float", "CT", 5, 33, 33});
  const double seconds = last["clquilt"]["median_seconds"];
  CHECK(last["clquilt"]["gflops"].get<double>() * 1e9 * seconds == doctest::Approx(8 * 5 * 33 * 33));

  std::vector<double> ratios;
  for (Json& result : report["results"]) {
    CHECK(result["clquilt"]["relative_error"] < 1e-6);
    CHECK(result["shares"] == Json{1});
    CHECK(result["bytes_moved"] == Json{{"migrated", 0}, {"staged", 0}, {"uploaded", 0}, {"downloaded", 0}});
    Json& peer = result["peers"]["one-device"];
    ratios.push_back(peer["median_seconds"].get<double>() /
                     result["clquilt"]["median_seconds"].get<double>());
    CHECK(peer["ratio"] == ratios.back());
  }
  Json& summary = report["summaries"][0];
  CHECK(summary["problems"] == 4);
  CHECK(summary["worst"] == std::min({ratios[0], ratios[1], ratios[2], ratios[3]}));
  CHECK(summary["geometric_mean"].get<double>() ==
        doctest::Approx(std::pow(ratios[0] * ratios[1] * ratios[2] * ratios[3], 0.25)));
}

TEST_CASE("every product of a split run pays for its transfers") {
  Json result = split_product("--route staged --plan");
  CHECK(result["shares"][0] > 0);
  CHECK(result["shares"][1] > 0);
  // The second device needs all of one input, so more than that moves unless a replica was reused.
  CHECK(result["bytes_moved"]["staged"] > matrix_bytes);
  CHECK(result["bytes_moved"]["uploaded"] == 0);
  CHECK(result["plan"].is_string());
  CHECK(split_product("--home spread --isolate")["bytes_moved"]["staged"] >= matrix_bytes);
}

TEST_CASE("every product on host operands uploads the inputs and downloads the output") {
  for (const std::string home : {"pinned", "pageable"}) {
    Json moved = split_product("--home " + home)["bytes_moved"];
    CHECK(moved["uploaded"] >= 2 * matrix_bytes);
    CHECK(moved["downloaded"] == matrix_bytes);
  }
}

TEST_CASE("a batch is run and counted whole") {
  Json result = run_json("gemm --devices 0 -n 9 --batch 7 --trans TN --repeats 1")["results"][0];
  Json& score = result["clquilt"];
  CHECK(score["correct"] == true);
  CHECK(score["gflops"].get<double>() * 1e9 * score["median_seconds"].get<double>() ==
        doctest::Approx(7 * 2 * 9 * 9 * 9));
}

TEST_CASE("latency checks its product") {
  Json report = run_json("latency --devices 0");
  CHECK(report["correct"] == true);
  CHECK(report["ratio"] ==
        report["product"]["median_seconds"].get<double>() / report["launch"]["median_seconds"].get<double>());
}

TEST_CASE("expression checks each result, and gives its rate as a part of the copy's") {
  const Json results = run_json("expression --devices 0 -n 70 --repeats 1")["results"];
  REQUIRE(results.size() == 9);
  for (const Json& result : results) CHECK(result["correct"] == true);
  const Json& first = results.front();
  CHECK(first["expression"] == "a + 2 * b * c");
  CHECK(first["ratio"].get<double>() == doctest::Approx(2 * first["other"]["median_seconds"].get<double>() /
                                                        first["clquilt"]["median_seconds"].get<double>()));
  CHECK(results.back()["against"] == "axpy");
  check_failure(run("expression --devices 0 -n 2000000"), 1, "bytes of host memory");
}

TEST_CASE("a stale result fails the run, and a generic OpenBLAS core is pointed out") {
  const Outcome outcome = run("gemm --devices 0 -n 16 --type float,half --repeats 1 --vs openblas",
                              "LD_LIBRARY_PATH='" BROKEN_OPENBLAS_FOLDER "':\"$LD_LIBRARY_PATH\"");
  check_failure(outcome, 3, "wrong result from openblas on float NN 16 x 16 x 16");
  check_mentions(outcome.out, "WRONG");
  check_mentions(outcome.out, "core Prescott, 7 threads");
  check_mentions(outcome.out, "skipped: it has no half product");
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2"))
    check_mentions(outcome.out, "WARNING: OpenBLAS runs its Prescott kernels");
#endif
}

TEST_CASE("a mistake on the command line gives status 2 and names it") {
  check_failure(run("gemm -n -5"), 2, "-5");
  check_failure(run("gemm -n 1e3"), 2, "'1e3' is not a whole number");
  check_failure(run("gemm --repeats 0"), 2, "--repeats");
  check_failure(run("gemm --type int"), 2, "complex-double");
  check_failure(run("gemm --trans NX"), 2, "NX");
  check_failure(run("gemm --vs mkl"), 2, "one-device");
  check_failure(run("gemm --a a.npy"), 2, "--b");
  check_failure(run("gemm --a a.npy --b b.npy -n 4"), 2, "excludes");
  check_failure(run("gemm --suite shapes -n 4"), 2, "excludes");
  check_failure(run("frobnicate"), 2, "frobnicate");
  CHECK(run("gemm --help").status == 0);
}

TEST_CASE("what the machine lacks gives status 1 and a reason") {
  const Folder no_drivers;
  check_failure(run("devices", "OCL_ICD_FILENAMES= OCL_ICD_VENDORS='" + no_drivers / "." + "'"), 1, "driver");
  check_failure(run("gemm --devices nonesuch"), 1, "nonesuch");
  check_failure(run("", "CLQUILT_DEVICES=nonesuch"), 1, "nonesuch");
  check_failure(run("gemm -n 1000000000"), 1, "1000000000 x 1000000000 x 1000000000 needs");
  check_failure(run("gemm --vs cublas", "CUDA_VISIBLE_DEVICES=-1"), 1, "the peer cublas is not available");
}

TEST_CASE("files in either order give their product in C order") {
  for (const std::string& a :
       {floats("(2, 3)", {1, 2, 3, 4, 5, 6}), floats("(2, 3)", {1, 4, 2, 5, 3, 6}, true)}) {
    check_file_product<float>(a, floats("(3, 2)", {1, 0, 0, 1, 2, 3}), {2, 2}, {7, 11, 16, 23});
    check_file_product<float>(a, floats("(3, 2)", {1, 0, 2, 0, 1, 3}, true), {2, 2}, {7, 11, 16, 23});
  }
}

TEST_CASE("vectors, empty arrays and complex numbers multiply as in NumPy") {
  const std::string vector = floats("(2,)", {1, 10});
  check_file_product<float>(vector, floats("(2, 3)", {1, 2, 3, 4, 5, 6}), {3}, {41, 52, 63});
  check_file_product<float>(floats("(3, 2)", {1, 2, 3, 4, 5, 6}), vector, {3}, {21, 43, 65});
  check_file_product<float>(floats("(2, 0)", {}), floats("(0, 2)", {}), {2, 2}, {0, 0, 0, 0});
  check_file_product<float>(floats("(0, 2)", {}), vector, {0}, {});
  const std::string complex = npy(dictionary("=c8", "(1,)"), bytes_of<float>({1, 2}));
  check_file_product<std::complex<float>>(complex, complex, {}, {{-3, 4}});
}

TEST_CASE("integers, booleans and mixed types give NumPy's product") {
  check_file_product<std::int64_t>(array<std::int64_t>("=i8", "(2,)", {1'000'000'007, -3}),
                                   array<std::int32_t>("=i4", "(2,)", {1'000'003, 1}), {},
                                   {1'000'003'007'000'018});
  // 200 * 200 + 7 wraps around to 71, as in NumPy.
  check_file_product<std::uint8_t>(array<std::uint8_t>("|u1", "(2,)", {200, 7}),
                                   array<std::uint8_t>("|u1", "(2,)", {200, 1}), {}, {71});
  check_file_product<std::uint8_t>(array<std::uint8_t>("|b1", "(2, 2)", {1, 1, 0, 0}),
                                   array<std::uint8_t>("|b1", "(2,)", {1, 1}), {2}, {1, 0});
  check_file_product<double>(floats("(1,)", {2}), array<double>("d", "(1,)", {0.1}), {}, {0.2});
  check_file_product<std::complex<float>>(floats("(1,)", {2}), array<float>("=c8", "(1,)", {3, 4}), {},
                                          {{6, 8}});
}

TEST_CASE("stacks of matrices are broadcast as in NumPy") {
  const std::string two_rows = floats("(2, 1, 2)", {1, 2, 3, 4});
  const std::string two_squares = floats("(2, 2, 2)", {1, 0, 0, 1, 0, 10, 100, 0});
  check_file_product<float>(two_rows, two_squares, {2, 1, 2}, {1, 2, 400, 30});
  check_file_product<float>(two_squares, floats("(2,)", {1, 2}), {2, 2}, {1, 2, 20, 100});
  check_file_product<float>(floats("(2, 1, 1, 2)", {1, 3, 2, 4}, true), two_squares, {2, 2, 1, 2},
                            {1, 2, 200, 10, 3, 4, 400, 30});
  check_file_product<float>(floats("(0, 1, 2)", {}), floats("(0, 2, 3)", {}), {0, 1, 3}, {});
}

TEST_CASE("--trans transposes or conjugates the matrices of a file") {
  check_file_product<float>(floats("(2, 3)", {1, 2, 3, 4, 5, 6}), floats("(1, 2)", {1, 10}), {3, 1},
                            {41, 52, 63}, "--trans TT");
  const std::string complex = array<float>("=c8", "(1,)", {3, 4});
  check_file_product<std::complex<float>>(complex, complex, {}, {{25, 0}}, "--trans CN");
  check_failure(run("gemm --a a.npy --b b.npy --trans NN,TN"), 2, "one value");
}

TEST_CASE("the output may be an input, and any name is text in JSON") {
  const Folder folder;
  folder.put("\xff\"1.npy", floats("(1, 1)", {3}));
  folder.put("123", floats("(1, 1)", {5}));
  Json settings = run_json("--devices 0 --a '\xff\"1.npy' --b 123 --out 123", folder)["settings"];
  CHECK(settings["a"] == "\uFFFD\"1.npy");
  CHECK(settings["out"] == "123");
  CHECK(elements_of<float>(bench::inspect_npy(folder / "123")) == std::vector<float>{15});
}

TEST_CASE("a bad file gives its cause and leaves the output alone") {
  const Folder folder;
  folder.put("good.npy", floats("(1, 2)", {1, 2}));
  folder.put("cut.npy", floats("(2, 2)", {1, 2, 3}));
  folder.put("old.npy", "old");
  check_failure(run("gemm --a good.npy --b cut.npy --out new.npy", "", folder), 1, "cut.npy: truncated");
  check_failure(run("gemm --a good.npy --b good.npy --out old.npy", "", folder), 1, "mismatched shapes");
  CHECK(folder.get("old.npy") == "old");
  CHECK(folder.file_count() == 3);
}

TEST_CASE("tune writes a file whose settings large products use, and small ones do not") {
  const Folder folder;
  const std::string variables = "CLQUILT_CACHE_DIR=. CLQUILT_LOG=info";
  folder.put("tuning.json", "damaged");
  const Outcome outcome = run("tune --devices pocl --seconds 1", variables, folder);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
  check_mentions(outcome.out, "chosen: ");
  CHECK(folder.get("tuning.json.kept-1") == "damaged");

  // Which setting wins depends on the timings.
  Json file = Json::parse(folder.get("tuning.json"));
  REQUIRE(file["entries"].size() == 1);
  file["entries"][0]["parameters"] = {
      {"panel_vectors", 2}, {"a_bytes", 2048}, {"max_depth", 16}, {"strip_cols", 48}};
  folder.put("tuning.json", file.dump());
  const Outcome large = run("gemm --devices pocl -n 515 --trans NN,TT --repeats 1", variables, folder);
  CHECK(large.status == 0);
  check_mentions(large.errors, "using the tuned setting for float");
  const Outcome skinny = run("gemm --devices pocl -n 515 -k 64 --repeats 1", variables, folder);
  CHECK(skinny.status == 0);
  CHECK(skinny.errors.find("tuned") == std::string::npos);
}

TEST_CASE("tune refuses a bad budget, and a folder that it cannot write to") {
  const Folder folder;
  folder.put("file", "");
  check_failure(run("tune --seconds 0"), 2, "whole number");
  check_failure(run("tune --devices pocl", "CLQUILT_CACHE_DIR=file/below", folder), 1, "cannot write");
}

TEST_SUITE_END();
