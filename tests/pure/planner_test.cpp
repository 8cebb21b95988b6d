#include "plan/planner.hpp"

#include <algorithm>
#include <cmath>

#include "support/rig.hpp"

using namespace clquilt::detail;

namespace {

constexpr Index gibibyte = Index{1} << 30;

MachineModel gpus(std::size_t count) {
  MachineModel machine;
  for (std::size_t i = 0; i < count; ++i)
    machine.devices.push_back({"gpu", 55e12, 55e9, 18 * gibibyte, 6 * gibibyte, false, i});
  return machine;
}

GemmModel product_on(std::optional<std::size_t> home, Index m, Index n, Index k, Index batch = 1) {
  const auto whole = [&](Index rows, Index cols) {
    return std::vector<Placed>{{{{0, batch}, {0, rows}, {0, cols}}, home}};
  };
  return {.batch = batch, .m = m, .n = n, .k = k, .a = whole(m, k), .b = whole(k, n), .c = whole(m, n)};
}

PlanOptions using_all(const MachineModel& machine) {
  PlanOptions options;
  for (std::size_t device = 0; device < machine.devices.size(); ++device) options.devices.push_back(device);
  return options;
}

std::vector<Placed> cyclic_columns(const GemmModel& gemm, Index block, std::size_t devices) {
  std::vector<Placed> pieces;
  for (Index col = 0; col < gemm.n; col += block) {
    pieces.push_back({{{0, 1}, {0, gemm.m}, {col, std::min(col + block, gemm.n)}}, pieces.size() % devices});
  }
  return pieces;
}

void cover(std::vector<Index>& counts, const GemmModel& gemm, const Box& box, Index terms) {
  for (Index matrix = box.batch.begin; matrix < box.batch.end; ++matrix) {
    for (Index col = box.cols.begin; col < box.cols.end; ++col) {
      for (Index row = box.rows.begin; row < box.rows.end; ++row) {
        counts.at(static_cast<std::size_t>(row + (col + matrix * gemm.n) * gemm.m)) += terms;
      }
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("pure");

TEST_CASE("on random machines, tiles cover each output element once and keep to the limits") {
  Random random(100);
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    MachineModel machine = gpus(static_cast<std::size_t>(random.between(1, 9)));
    for (DeviceModel& device : machine.devices) {
      device.flops_per_second = std::pow(10, 9 + 2 * random.real());
      device.workspace = random.between(64, 512) << 10;
      device.max_allocation = device.workspace / 4;
      device.is_cpu = random.coin();
    }
    GemmModel gemm = product_on({}, random.between(1, 120), random.between(1, 120), random.between(1, 999),
                                round % 5 == 0 ? random.between(2, 12) : 1);
    if (gemm.batch == 1 && random.coin())
      gemm.c = cyclic_columns(gemm, random.between(1, 50), machine.devices.size());
    PlanOptions options = using_all(machine);
    options.always_split = random.coin();
    options.tile = random.coin() ? random.between(4, 60) : 0;

    const GemmPlan plan = make_plan(machine, gemm, options);
    std::vector<Index> counts(static_cast<std::size_t>(gemm.batch * gemm.m * gemm.n));
    for (const Share& share : plan.shares) {
      double tiles = 0;
      for (TileCursor cursor(share, 0); !cursor.done(); ++tiles) {
        const TileTask task = cursor.next();
        const std::vector<TileTask> smaller = random.coin() ? shrink(task, true) : std::vector<TileTask>();
        for (const TileTask& part : smaller.empty() ? std::vector{task} : smaller)
          cover(counts, gemm, part.box, share.term_count());
      }
      CHECK(tiles == share.tile_count());
      const TileShape& tile = share.tile;
      CHECK(tile.batch * std::max(tile.rows, tile.cols) * tile.depth * 8 <=
            machine.devices[share.device].max_allocation);
      if (options.tile > 0) CHECK(std::max({tile.rows, tile.cols, tile.depth}) <= options.tile);
    }
    CHECK(std::ranges::count(counts, gemm.k) == std::ssize(counts));
    if (options.always_split &&
        (gemm.batch > 1 ? gemm.batch : std::max(gemm.m, gemm.n)) >= std::ssize(machine.devices)) {
      CHECK(plan.shares.size() == machine.devices.size());
    }
  }
}

TEST_CASE("a product is split only when that pays") {
  const MachineModel machine = gpus(2);
  const GemmPlan small = make_plan(machine, product_on(1, 512, 512, 512), using_all(machine));
  REQUIRE(small.shares.size() == 1);
  CHECK(small.shares[0].device == 1);
  CHECK(small.shares[0].traffic.total() == 0);
  CHECK(small.shares[0].tile_count() == 1);
  CHECK(make_plan(machine, product_on(1, 24576, 24576, 24576), using_all(machine)).shares.size() == 2);
}

TEST_CASE("a CPU that would not help a GPU is left out") {
  MachineModel machine = gpus(1);
  machine.devices.push_back({"cpu", 1e12, 8e9, gibibyte / 2, 16 * gibibyte, true, 1});
  for (Index n = 256; n <= 16384; n *= 2)
    CHECK(make_plan(machine, product_on(0, n, n, n), using_all(machine)).shares.size() == 1);
}

TEST_CASE("shares follow the devices' rates") {
  MachineModel machine = gpus(2);
  machine.devices[0].flops_per_second = 1e12;
  machine.devices[1].flops_per_second = 3e12;
  const GemmPlan plan = make_plan(machine, product_on({}, 16384, 16384, 16384), using_all(machine));
  REQUIRE(plan.shares.size() == 2);
  CHECK(plan.shares[1].flops / plan.shares[0].flops == doctest::Approx(3).epsilon(0.05));
}

TEST_CASE("the owner of a spread output computes it") {
  const MachineModel machine = gpus(2);
  GemmModel gemm = product_on({}, 16384, 32768, 8192);
  gemm.c = cyclic_columns(gemm, 8192, 2);
  for (const Share& share : make_plan(machine, gemm, using_all(machine)).shares) {
    CHECK(share.regions.size() == 2);
    CHECK(share.traffic.staged == 0);
  }
}

TEST_CASE("no cost overflows at m = n = k = 2^21") {
  constexpr Index n = Index{1} << 21;
  MachineModel machine = gpus(64);
  machine.host_bytes_per_second = 64 * 55e9;
  const GemmPlan plan = make_plan(machine, product_on({}, n, n, n), using_all(machine));
  double flops = 0;
  for (const Share& share : plan.shares) flops += share.flops;
  CHECK(flops == 0x1p64);
  CHECK(plan.seconds == doctest::Approx(0x1p64 / 64 / 55e12).epsilon(0.05));
  CHECK(describe(machine, product_on({}, n, n, n), plan).find("on 64 devices") != std::string::npos);
}

TEST_CASE("a small output of a long spread sum is cut along k, where the terms live") {
  const MachineModel machine = gpus(4);
  GemmModel gemm = product_on(0, 256, 256, 1 << 22);
  gemm.a.clear();
  gemm.b.clear();
  for (Index panel = 0; panel < 64; ++panel) {
    const Range terms = Range{0, gemm.k}.part(panel, gemm.k / 64);
    gemm.a.push_back({{{0, 1}, {0, 256}, terms}, panel % 4});
    gemm.b.push_back({{{0, 1}, terms, {0, 256}}, panel % 4});
  }
  const GemmPlan plan = make_plan(machine, gemm, using_all(machine));
  CHECK(plan.adds_partial_sums);
  REQUIRE(plan.shares.size() == 4);
  for (const Share& share : plan.shares) CHECK(share.traffic.total() == 256 * 256 * 8);
}

TEST_CASE("inputs that fit are kept, and fetched once") {
  const MachineModel machine = gpus(1);
  const Share share = make_plan(machine, product_on({}, 16384, 16384, 16384), {{0}}).shares.at(0);
  CHECK((share.walk.keeps_a && share.walk.keeps_b));
  CHECK(share.traffic.uploaded == 4 * gibibyte);
}

TEST_CASE("a 16-bit output is never cut along k") {
  const MachineModel machine = gpus(1);
  GemmModel gemm = product_on({}, 512, 512, 1'000'000);
  gemm.input_size = gemm.output_size = 2;
  CHECK(make_plan(machine, gemm, {{0}, false, 64}).shares[0].tile.depth == 1'000'000);
}

TEST_SUITE_END();
