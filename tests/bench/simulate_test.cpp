// Plans on imaginary machines, run step by step, and the files that describe such machines.
#include "files.hpp"
#include "plan/simulator/machine_file.hpp"
#include "plan/simulator/timeline.hpp"

#include <cmath>
#include <numeric>
#include <random>

namespace {

namespace model = bench::model;

class Dice {
 public:
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  // From `low` up to `doublings` times doubled, evenly on a logarithmic scale.
  std::int64_t scaled(std::int64_t low, std::int64_t doublings) {
    return std::llround(static_cast<double>(low) *
                        std::exp2(static_cast<double>(between(0, 100 * doublings)) / 100));
  }

 private:
  std::mt19937_64 engine_{500};
};

model::MachineModel random_machine(Dice& dice) {
  model::MachineModel machine{{}, static_cast<double>(dice.scaled(20'000'000'000, 4))};
  for (auto count = dice.between(1, 6); count > 0; --count) {
    const std::int64_t workspace = dice.scaled(64 << 20, 7);
    machine.devices.push_back({"imaginary", static_cast<double>(dice.scaled(1'000'000'000'000, 4)),
                               static_cast<double>(dice.scaled(4'000'000'000, 4)), workspace,
                               workspace / dice.between(1, 4), dice.between(0, 3) == 0,
                               machine.devices.size()});
  }
  return machine;
}

// On the host, on one device, or in panels on all of them.
std::vector<model::Placed> random_home(Dice& dice, std::int64_t devices, std::int64_t rows,
                                       std::int64_t cols) {
  const model::Box whole{{0, 1}, {0, rows}, {0, cols}};
  const std::int64_t kind = dice.between(0, 3);
  if (kind == 0) return {{whole, std::nullopt, dice.between(0, 1) == 1}};
  if (kind == 1) return {{whole, dice.between(0, devices - 1)}};
  model::Range model::Box::*const axis = kind == 2 ? &model::Box::rows : &model::Box::cols;
  const std::int64_t width = (whole.*axis).size() / dice.between(1, 8) + 1;
  std::vector<model::Placed> panels;
  for (std::int64_t panel = 0; panel * width < (whole.*axis).size(); ++panel) {
    panels.push_back({whole, panel % devices});
    panels.back().box.*axis = (whole.*axis).part(panel, width);
  }
  return panels;
}

// Whether the element is on the kernel's device when the kernel starts.
bool has_arrived(const bench::Simulation& simulation, const bench::Step& kernel, char name,
                 const std::vector<model::Placed>& operand, const model::Box& element) {
  const auto holds = [&](const model::Box& box) { return box.intersect(element).volume() > 0; };
  return std::ranges::any_of(
             operand,
             [&](const model::Placed& piece) { return piece.device == kernel.device && holds(piece.box); }) ||
         std::ranges::any_of(simulation.steps, [&](const bench::Step& step) {
           return step.queue == bench::Queue::inbound && step.device == kernel.device &&
                  step.operand == name && step.end <= kernel.start && holds(step.box);
         });
}

// Follows one term of one element of c.
void check_term(const bench::Simulation& simulation, const model::GemmModel& gemm, Dice& dice) {
  const auto index = [&](std::int64_t extent) {
    const std::int64_t first =
        std::clamp<std::int64_t>(dice.between(-extent / 8, extent + extent / 8), 0, extent - 1);
    return model::Range{first, first + 1};
  };
  const model::Box element{{0, 1}, index(gemm.m), index(gemm.n)};
  const model::Range term = index(gemm.k);
  int kernels = 0;
  for (const bench::Step& step : simulation.steps) {
    if (step.queue != bench::Queue::compute || !step.terms.contains(term) ||
        step.box.intersect(element).volume() == 0)
      continue;
    ++kernels;
    CHECK(has_arrived(simulation, step, 'a', gemm.a, {element.batch, element.rows, term}));
    CHECK(has_arrived(simulation, step, 'b', gemm.b, {element.batch, term, element.cols}));
    if (gemm.reads_c && !simulation.plan.adds_partial_sums)
      CHECK(has_arrived(simulation, step, 'c', gemm.c, element));
  }
  CHECK(kernels == 1);
}

std::string machine_text(const std::string& device, const std::string& head = R"("version": 1)") {
  return R"({"format": "clquilt-machine", )" + head + R"(, "devices": [)" + device + "]}";
}

std::string refusal_of(const std::string& text) {
  try {
    bench::parse_machine(text, bench::Type::float64);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST_SUITE_BEGIN("simulate");

TEST_CASE("on random machines, each term is summed once, after its data has arrived, within the limits") {
  Dice dice;
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    const model::MachineModel machine = random_machine(dice);
    const auto devices = std::ssize(machine.devices);
    const bool is_deep = round % 5 == 0;
    model::GemmModel gemm{.m = dice.scaled(is_deep ? 8 : 200, 7),
                          .n = dice.scaled(is_deep ? 8 : 200, 7),
                          .k = dice.scaled(is_deep ? 20000 : 200, 7),
                          .reads_c = round % 2 == 0};
    gemm.a = random_home(dice, devices, gemm.m, gemm.k);
    gemm.b = random_home(dice, devices, gemm.k, gemm.n);
    gemm.c = random_home(dice, devices, gemm.m, gemm.n);
    model::PlanOptions options{std::vector<std::size_t>(machine.devices.size()), round % 3 == 0};
    std::iota(options.devices.begin(), options.devices.end(), 0);

    const bench::Simulation simulation = bench::simulate(machine, gemm, make_plan(machine, gemm, options));
    double flops = 0;
    for (const bench::Step& step : simulation.steps) {
      REQUIRE(step.end > step.start);
      CHECK(step.bytes <= static_cast<double>(machine.devices[step.device].max_allocation));
      flops += 2 * step.box.volume() * static_cast<double>(step.terms.size());
    }
    CHECK(flops == gemm.flops());
    for (int sample = 0; sample < 12; ++sample) check_term(simulation, gemm, dice);
    double planned_bytes = 0;
    for (const model::Share& share : simulation.plan.shares) {
      CHECK(simulation.peak_workspace[share.device] <=
            static_cast<double>(machine.devices[share.device].workspace));
      planned_bytes += share.traffic.total();
    }
    CHECK(simulation.bytes == doctest::Approx(planned_bytes).epsilon(0.2));
  }
}

TEST_CASE("a malformed machine file names the field and what would do") {
  const std::string rates = R"("gigaflops": 5, "link_gigabytes_per_second": 2)";
  const std::string good = "{" + rates + R"(, "memory": "1 GiB"})";
  const auto with = [&](const std::string& field) {
    return machine_text(good + ", {" + rates + R"(, "memory": 1e9, )" + field + "}");
  };
  CHECK(refusal_of(machine_text(good)) == "no error");
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "not JSON"},
           {machine_text(good).substr(0, 60), "not JSON"},
           {with(R"("count": 1e999)"), "not JSON"},
           {std::string(100000, '[') + std::string(100000, ']'),
            "the document is an array, but must be an object"},
           {"{}", R"(format is missing, but must be "clquilt-machine")"},
           {machine_text(good, R"("version": 2)"), "version is 2, but must be 1"},
           {machine_text(""), "devices is an empty array, but must be an array of one or more"},
           {machine_text("7"), "devices[0] is 7, but must be an object"},
           {machine_text("{" + rates + "}"), "devices[0].memory is missing, but must be a size"},
           {with(R"("memory_limit": 1000)"),
            "devices[1].memory_limit is 1000, but must be a size such as \"24 GiB\", and at least 262144"},
           {with(R"("max_allocation": "lots")"), "devices[1].max_allocation is \"lots\""},
           {with(R"("count": 2.5)"), "devices[1].count is 2.5, but must be a whole number from 1 to 256"},
           {with(R"("count": 256)"), "257 devices"},
           {with(R"("kind": "fpga")"), R"(must be "gpu" or "cpu")"},
           {with(R"("cuont": 2)"), "devices[1].cuont is not a known field; these are: name, count"},
           {with(R"("gigaflops": -1)"), "devices[1].gigaflops is -1, but must be a number"},
           {with(R"("gigaflops": {"float": 1})"), "devices[1].gigaflops.double is missing"},
           {machine_text(good, R"("version": 1, "host": {"gigabytes_per_second": "fast"})"),
            "host.gigabytes_per_second is \"fast\""}}) {
    check_mentions(refusal_of(text), words);
  }
}

TEST_CASE("a machine file in UTF-16 is told to use UTF-8, which may have a byte order mark") {
  const std::string text = machine_text(R"({"gigaflops": 5, "link_gigabytes_per_second": 2, "memory": 1e9})");
  std::string little_endian;
  std::string big_endian;
  for (const char letter : text) {
    little_endian += {letter, '\0'};
    big_endian += {'\0', letter};
  }
  for (const std::string& wide :
       {little_endian, big_endian, "\xff\xfe" + little_endian, "\xfe\xff" + big_endian})
    check_mentions(refusal_of(wide), "save it as UTF-8");
  CHECK(refusal_of("\xef\xbb\xbf" + text) == "no error");
}

TEST_CASE("a device's name stays text in the timeline") {
  const model::MachineModel machine{{{"<b>&\x01\xff\xEF\xBF\xBF", 1e12, 1e9, 1 << 30, 1 << 28}}};
  const std::vector<model::Placed> host{{{{0, 1}, {0, 99}, {0, 99}}, std::nullopt}};
  const model::GemmModel gemm{.m = 99, .n = 99, .k = 99, .a = host, .b = host, .c = host};
  const std::string picture =
      draw_timeline(machine, bench::simulate(machine, gemm, make_plan(machine, gemm, {{0}})), "]]>");
  check_mentions(picture, ">&#60;b&#62;&#38;\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD</text>");
  check_mentions(picture, "<title>]]&#62;</title>");
}

TEST_SUITE_END();
