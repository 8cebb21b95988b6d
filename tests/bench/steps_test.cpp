// The simulator must list the steps that the library really takes. The library is watched from outside:
// through its printed plan, its statistics and its trace.
#include "plan/simulator/steps.hpp"
#include "files.hpp"

#include <clquilt/clquilt.hpp>
#include <nlohmann/json.hpp>

#include <array>
#include <cinttypes>
#include <map>
#include <random>
#include <sstream>

namespace steps_test {
namespace {

namespace cq = clquilt;
namespace model = bench::model;
using bench::Queue;

constexpr std::size_t device_count = 2;
constexpr std::int64_t element_bytes = sizeof(float);

// What one device did.
struct Activity {
  std::int64_t launches = 0;
  double flops = 0;
  std::vector<std::int64_t> writes;  // the bytes of each transfer from the host, in order
  std::vector<std::int64_t> reads;   // and to the host
};

struct Run {
  std::array<Activity, device_count> devices{};
  model::Traffic traffic{};
};

// Follows the trace file, which the library opens once in a process.
class Trace {
 public:
  Trace() { setenv("CLQUILT_TRACE", (folder_ / "trace.json").c_str(), 1); }
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() { unsetenv("CLQUILT_TRACE"); }

  // The transfers since the last call. The file has a line for each event.
  Run take() {
    const std::string text = folder_.get("trace.json");
    std::istringstream lines(text.substr(position_));
    position_ = text.rfind("\n]}");
    std::multimap<double, nlohmann::json> transfers;  // by their start
    for (std::string line; std::getline(lines, line);) {
      if (line.find("\"tid\"") == std::string::npos) continue;
      const auto event = nlohmann::json::parse(line.substr(0, line.rfind('}') + 1));
      if (event["name"] == "thread_name") rows_[event["tid"]] = event["args"]["name"];
      if (event["name"] == "write" || event["name"] == "read") transfers.emplace(event["ts"], event);
    }
    Run run;
    for (const auto& [start, event] : transfers) {
      Activity& device = run.devices.at(std::stoul(rows_.at(event["tid"]).substr(std::size("device"))));
      (event["name"] == "write" ? device.writes : device.reads).push_back(event["args"]["bytes"]);
    }
    return run;
  }

 private:
  Folder folder_;
  std::size_t position_ = 0;
  std::map<int, std::string> rows_;  // such as "device 0 (name): inbound"
};

enum class Home { pinned, borrowed, first_device, spread };

// One operand, in the library and as the planner sees it.
struct TestOperand {
  TestOperand(const cq::Context& context, Home home, std::int64_t rows, std::int64_t cols)
      : values(static_cast<std::size_t>(rows * cols), 1.0F),
        pieces{{{{0, 1}, {0, rows}, {0, cols}}, std::nullopt}} {
    if (home == Home::borrowed) {
      matrix = cq::borrow(values.data(), rows, cols);
      pieces[0].is_pageable = true;
    } else if (home == Home::pinned) {
      matrix = cq::Matrix<float>(cq::pinned(context), rows, cols);
    } else {
      matrix = cq::Matrix<float>(home == Home::spread ? cq::spread(context) : context.device(0), rows, cols);
      pieces.clear();
      for (const cq::ShardBuffer& shard : matrix.shards()) {
        pieces.push_back({{{0, 1}, {shard.row, shard.row + shard.rows}, {shard.col, shard.col + shard.cols}},
                          shard.device.index()});
      }
    }
  }

  // This also drops its replicas.
  void write() const { matrix.write(std::vector(values)); }

  std::vector<float> values;
  std::vector<model::Placed> pieces;
  cq::Matrix<float> matrix;
};

// Which device does what depends on the machine's speed, so that alone is read from the library's plan.
std::vector<model::Share> partition_in(const std::string& plan, const model::GemmModel& gemm) {
  std::vector<model::Share> shares;
  std::istringstream lines(plan);
  std::int64_t next_term = 0;
  for (std::string line; std::getline(lines, line);) {
    model::Box box = gemm.output();
    std::int64_t terms = 0;
    if (std::sscanf(line.c_str(), " rows [%" SCNd64 ", %" SCNd64 "), columns [%" SCNd64 ", %" SCNd64,
                    &box.rows.begin, &box.rows.end, &box.cols.begin, &box.cols.end) == 4) {
      shares.push_back({.device = shares.size(), .regions = {box}, .terms = {{0, gemm.k}}});
    } else if (std::sscanf(line.c_str(), " a partial sum of %" SCNd64, &terms) == 1) {
      shares.push_back(
          {.device = shares.size(), .regions = {box}, .terms = {{next_term, next_term + terms}}});
      next_term += terms;
    }
  }
  return shares;
}

Run simulated_run(const model::GemmModel& gemm, const model::GemmPlan& plan, cq::Route route) {
  Run run;
  for (const bench::Step& step : bench::list_steps(gemm, plan).steps) {
    Activity& device = run.devices.at(step.device);
    if (step.queue == Queue::compute) {
      ++device.launches;
      device.flops += step.box.volume() * static_cast<double>(step.terms.size()) * gemm.flops_per_term;
      continue;
    }
    if (step.home && route == cq::Route::migrate) {
      run.traffic.migrated += step.bytes;
      continue;
    }
    const bool is_inbound = step.queue == Queue::inbound;
    const auto bytes = static_cast<std::int64_t>(step.bytes);
    (is_inbound ? device.writes : device.reads).push_back(bytes);
    if (step.home) {
      (is_inbound ? run.devices.at(*step.home).reads : run.devices.at(*step.home).writes).push_back(bytes);
      run.traffic.staged += step.bytes;
    } else {
      (is_inbound ? run.traffic.uploaded : run.traffic.downloaded) += step.bytes;
    }
  }
  return run;
}

void add_statistics(Run& run, const cq::Statistics& before, const cq::Statistics& after) {
  const auto growth = [&](std::int64_t cq::Statistics::*counter) {
    return static_cast<double>(after.*counter - before.*counter);
  };
  run.traffic = {.uploaded = growth(&cq::Statistics::uploaded_bytes),
                 .downloaded = growth(&cq::Statistics::downloaded_bytes),
                 .migrated = growth(&cq::Statistics::migrated_bytes),
                 .staged = growth(&cq::Statistics::staged_bytes)};
  for (std::size_t index = 0; index < device_count; ++index) {
    run.devices[index].launches = after.devices[index].launches - before.devices[index].launches;
    run.devices[index].flops = after.devices[index].flops - before.devices[index].flops;
  }
}

std::string listed(std::vector<std::int64_t> sizes, bool keeps_order) {
  if (!keeps_order) std::ranges::sort(sizes);
  return nlohmann::json(sizes).dump();
}

void check_same(const Run& real, const Run& simulated) {
  CHECK(real.traffic.uploaded == simulated.traffic.uploaded);
  CHECK(real.traffic.downloaded == simulated.traffic.downloaded);
  CHECK(real.traffic.migrated == simulated.traffic.migrated);
  CHECK(real.traffic.staged == simulated.traffic.staged);
  for (std::size_t index = 0; index < device_count; ++index) {
    CAPTURE(index);
    const Activity& did = real.devices[index];
    const Activity& should = simulated.devices[index];
    CHECK(did.launches == should.launches);
    CHECK(did.flops == should.flops);
    // One thread at a time feeds a device, so its uploads have a fixed order, which follows that of the tiles
    // and panels. Finished tiles, and what other devices stage to it, may overtake each other.
    const bool has_fixed_order = simulated.traffic.staged == 0;
    CHECK(listed(did.writes, has_fixed_order) == listed(should.writes, has_fixed_order));
    CHECK(listed(did.reads, false) == listed(should.reads, false));
  }
}

struct Case {
  std::array<Home, 3> homes;  // of a, b and c
  bool is_deep = false;       // then the devices share the terms of each sum
};

void compare_steps(const cq::Context& context, cq::Route route, const Case& item, Trace& trace,
                   std::mt19937& engine) {
  const auto between = [&](std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine()) % (high - low + 1);
  };
  model::GemmModel gemm{.m = item.is_deep ? between(8, 12) : between(70, 150),
                        .n = item.is_deep ? between(8, 12) : between(70, 150),
                        .k = item.is_deep ? between(900, 1100) : between(50, 130),
                        .input_size = element_bytes,
                        .output_size = element_bytes,
                        .reads_c = between(0, 1) == 1};
  const std::int64_t tile = between(24, 48);
  const TestOperand a(context, item.homes[0], gemm.m, gemm.k);
  const TestOperand b(context, item.homes[1], gemm.k, gemm.n);
  const TestOperand c(context, item.homes[2], gemm.m, gemm.n);
  gemm.a = a.pieces;
  gemm.b = b.pieces;
  gemm.c = c.pieces;

  const cq::Stream stream(context, {.split = cq::Split::always, .tile = tile, .reproducible = true});
  const int beta = gemm.reads_c ? 1 : 0;
  cq::gemm(stream, 1, a.matrix, b.matrix, beta, c.matrix);  // the first use checks the kernels
  for (const TestOperand* operand : {&a, &b, &c}) operand->write();
  context.wait();
  std::ostringstream printed;
  printed << cq::plan_gemm(stream, 1, a.matrix, b.matrix, beta, c.matrix);
  INFO("homes ", item.homes[0], item.homes[1], item.homes[2], ", beta ", beta, ", route ", route, ": ",
       printed.str());

  trace.take();
  const cq::Statistics before = context.statistics();
  cq::gemm(stream, 1, a.matrix, b.matrix, beta, c.matrix);
  context.wait();
  Run real = trace.take();
  add_statistics(real, before, context.statistics());

  const model::DeviceModel cpu{.name = "cpu",
                               .flops_per_second = 1e11,
                               .link_bytes_per_second = 8e9,
                               .workspace = 1 << 30,
                               .max_allocation = 1 << 28,
                               .is_cpu = true};
  const std::vector<model::Share> partition = partition_in(printed.str(), gemm);
  REQUIRE(partition.size() == device_count);
  const model::GemmPlan plan =
      estimate({{cpu, cpu}}, gemm, partition, {.devices = {0, 1}, .always_split = true, .tile = tile});
  CHECK(plan.adds_partial_sums == item.is_deep);
  check_same(real, simulated_run(gemm, plan, route));
}

}  // namespace

TEST_CASE("the simulator lists the launches and transfers that the library makes" *
          doctest::test_suite("steps")) {
  using enum Home;
  Trace trace;
  std::mt19937 engine(13);
  for (const cq::Route route : {cq::Route::staged, cq::Route::migrate}) {
    const cq::Context context({.devices = "pocl/2", .route = route, .memory_limit = 0, .isolate = false});
    for (const Case& item : {Case{{pinned, pinned, pinned}}, Case{{borrowed, borrowed, borrowed}},
                             Case{{first_device, first_device, first_device}}, Case{{spread, spread, spread}},
                             Case{{spread, pinned, first_device}}, Case{{borrowed, first_device, spread}},
                             Case{{pinned, pinned, pinned}, true}}) {
      compare_steps(context, route, item, trace, engine);
    }
  }
}

}  // namespace steps_test
