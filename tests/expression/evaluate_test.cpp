// evaluate on every view and placement. Most cases share one formula, and so one kernel.
#include "execute/call.hpp"
#include "execute/handles.hpp"
#include "expression/cases.hpp"
#include "routines/expression/steps.hpp"

namespace {

template <class A, class B, class C>
auto scaled_product(const A& a, double factor, const B& b, const C& c) {
  return a.array() + factor * b.array() * c.array();
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: an expression is exact on every view, placement and batch, in place too", T,
                   float, std::complex<double>, cq::half) {
  for (Index seed = 0; seed < full_or_light(std::is_same_v<T, float> ? 45 : 15, 5); ++seed) {
    CAPTURE(seed);
    ExpressionDraw<T> draw(seed);
    const GuardedBatch<T> out = draw.operand();
    const GuardedBatch<T> a = seed % 4 == 0 ? out : draw.operand(true);
    const GuardedBatch<T> b = draw.operand(seed % 2 == 0);
    const GuardedBatch<T> c = draw.operand(true);
    const auto factor = static_cast<double>(draw.random.between(-3, 3));
    if (draw.count == 1) {
      cq::evaluate(shared_context(), scaled_product(a.batch[0], factor, b.batch[0], c.batch[0]),
                   out.batch[0]);
    } else {
      cq::evaluate(shared_context(), scaled_product(a.batch, factor, b.batch, c.batch), out.batch);
    }
    draw.for_each([&](Index member, Index row, Index col) {
      out.members[static_cast<std::size_t>(member)].set(
          row, col, a.at(member, row, col) + factor * b.at(member, row, col) * c.at(member, row, col));
    });
    CHECK(out.whole.mismatch() == "");
  }
}

TEST_CASE("an expression takes strided and reversed vectors and diagonals, and sees later writes") {
  for (const cq::Placement& home : placements_of(shared_context())) {
    Random random(173);
    const auto square = Twin<float>::make(home, 37, 37).randomize(random);
    const auto line = Twin<float>::make(home, 120, 1);
    const auto out = Twin<float>::make(home, 80, 1, 5);
    const std::array inputs{square.diagonal(), line.slice(119, 37, -3), square.t().block(0, 4, 37, 1)};
    const cq::Expression<float> formula =
        scaled_product(inputs[0].matrix.col(0), 2, inputs[1].matrix.col(0), inputs[2].matrix.col(0));
    line.randomize(random);
    const Twin<float> target = out.slice(76, 37, -2);
    cq::evaluate(shared_context(), formula, target.matrix.col(0));
    for (Index row = 0; row < 37; ++row)
      target.model.set(
          row, 0,
          inputs[0].model.get(row, 0) + 2.0 * inputs[1].model.get(row, 0) * inputs[2].model.get(row, 0));
    CHECK(out.mismatch() == "");
  }
}

TEST_CASE("a resident expression is one launch on its own device, and moves nothing") {
  const cq::Context& context = shared_context();
  const cq::Device device = context.devices().back();
  const auto a = filled(device, 300, 70, 1.0F);
  const auto b = filled(device, 300, 1, 2.0F);
  const auto c = filled(device, 1, 70, 3.0F);
  cq::evaluate(context, scaled_product(a, 1, b, c), a);
  context.wait();
  const cq::Statistics before = context.statistics();
  cq::evaluate(context, scaled_product(a, 10, b, c), a);
  context.wait();
  const cq::Statistics after = context.statistics();
  CHECK(after.launches == before.launches + 1);
  CHECK(after.devices.back().launches == before.devices.back().launches + 1);
  CHECK(after.devices.back().peak_bytes == before.devices.back().peak_bytes);
  CHECK(after.migrated_bytes + after.staged_bytes == before.migrated_bytes + before.staged_bytes);
  CHECK(all_equal(a, 67));
}

TEST_CASE("expressions and their reductions take matrices and batches that are larger than the devices") {
  constexpr Index limit = 192 << 10;
  const cq::Context context({.memory_limit = limit});
  Random random(174);
  const Index rows = full_or_light(610, 410);
  const Index cols = full_or_light(500, 200);
  const auto a = Twin<float>::make(cq::pinned(context), rows, cols).randomize(random);
  const auto b = Twin<float>::make({}, rows, cols).randomize(random);
  const auto c = Twin<float>::make(context.device(0), rows, 1).randomize(random);
  cq::evaluate(context, scaled_product(a.matrix, 2, b.matrix, c.matrix), a.matrix);
  cq::evaluate(context, scaled_product(cq::Batch(a.matrix, 100), -1, cq::Batch(b.matrix, 100), c.matrix),
               cq::Batch(a.matrix, 100));
  const auto row_sums = Twin<float>::make(cq::pinned(context), rows, 1);
  const auto col_sums = Twin<float>::make(context.device(0), cols, 1);
  Value total = 0;
  for (Index at = 0; at < rows * cols; ++at) {
    const auto [col, row] = std::div(at, rows);
    const Value value = a.model.get(row, col) + b.model.get(row, col) * c.model.get(row, 0);
    a.model.set(row, col, value);
    row_sums.model.set(row, 0, row_sums.model.get(row, 0) + value);
    col_sums.model.set(col, 0, col_sums.model.get(col, 0) + value);
    total += value;
  }
  cq::sum(context, cq::Per::row, a.matrix.array(), row_sums.matrix.col(0));
  cq::sum(context, cq::Per::column, a.matrix.array(), col_sums.matrix.col(0));
  CHECK(cq::sum(context, cq::Batch(a.matrix, 100).array()) == total.real());
  for (const auto* twin : {&a, &row_sums, &col_sums}) CHECK(twin->mismatch() == "");
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_CASE_TEMPLATE("an expression at the limits of nodes and operands runs, and one beyond them is refused",
                   T, double) {
  const cq::Context& context = shared_context();
  // Clover would take minutes to build it.
  const cq::Device device = context.devices().back();
  const auto values = filled<T>(device, 5, 33, 1);
  const cq::Vector<T> out(device, 5);
  // Each term adds four nodes, and the same view counts as one operand.
  cq::Expression<T> total = -values.col(0).array();
  T expected = -1;
  for (Index term = 1; term < 128; ++term) {
    total = total + term * values.col(term % 32).array();
    expected += static_cast<T>(term);
  }
  cq::evaluate(context, total + 1, out);
  CHECK(out.read() == std::vector<T>(5, expected + 1));
  check_rejected({"limit of 512 nodes"}, [&] { std::ignore = -(total + 1); });
  check_rejected({"limit of 32 operands"},
                 [&] { cq::evaluate(context, total + values.col(32).array(), out); });

  // A shared part counts once, though this tree would have 2^500 leaves.
  cq::Expression<T> doubled = out.array();
  for (int turn = 0; turn < 500; ++turn) doubled = doubled + doubled;
  CHECK(doubled.rows() == 5);
}

TEST_CASE("a bad expression is refused before anything is enqueued") {
  const cq::Context& context = shared_context();
  const auto a = filled(context.device(0), 4, 4, 1.0F);
  const auto wide = filled(context.device(0), 4, 6, 1.0F);
  const cq::Vector<float> three(context.device(0), 3);
  context.wait();
  const Index launches = context.statistics().launches;
  check_rejected({"4 x 4 and 4 x 6 do not broadcast"}, [&] { std::ignore = a.array() + wide.array(); });
  check_rejected({"2 matrices of 4 x 2 and 3 matrices of 4 x 2"},
                 [&] { std::ignore = cq::Batch(a, 2).array() * cq::Batch(wide, 3).array(); });
  check_rejected({"has 3 elements", "array()"}, [&] { std::ignore = a.array() * three; });
  check_rejected({"evaluate", "4 x 4", "out is 4 x 6"}, [&] { cq::evaluate(context, a.array(), wide); });
  check_rejected({"4 x 4", "out is 4 x 1"}, [&] { cq::evaluate(context, a.array(), wide.col(0)); });
  check_rejected({"2 matrices of 4 x 2", "out is 4 x 2"},
                 [&] { cq::evaluate(context, cq::Batch(a, 2).array(), wide.block(0, 0, 4, 2)); });
  check_rejected({"out (4 x 4) overlaps", "operand 1"}, [&] { cq::evaluate(context, a.t().array(), a); });
  check_rejected({"overlaps", "operand 2 (4 x 1)"},
                 [&] { cq::evaluate(context, a.array() - a.col(0).array(), a); });
  check_rejected({"overlaps"},
                 [&] { cq::evaluate(context, wide.block(0, 1, 4, 4).array(), wide.block(0, 0, 4, 4)); });
  check_rejected({"overlaps"}, [&] {
    cq::evaluate(context, cq::Batch(wide.block(0, 0, 4, 3), 3).array(), cq::Batch(wide, 3).block(0, 0, 4, 1));
  });
  check_rejected({"sum", "overlaps"}, [&] { cq::sum(context, cq::Per::row, a.array(), a.col(1)); });
  check_rejected({"mean", "per column", "6 x 1", "3 x 1"},
                 [&] { cq::mean(context, cq::Per::column, wide.array(), three); });
  check_rejected({"sum", "has 3 elements"}, [&] { cq::sum(context, a.array(), three); });
  check_rejected({"no maximum of no elements", "4 x 0"},
                 [&] { cq::maximum(context, a.block(0, 0, 4, 0).array()); });
  check_rejected({"no argmin of no elements"}, [&] { cq::argmin(context, cq::Vector<float>().array()); });
  check_rejected({"no mean of no elements"},
                 [&] { cq::mean(context, cq::Per::row, a.block(0, 0, 3, 0).array(), three); });
  check_rejected({"normal", "-1 is negative"}, [&] { cq::normal<float>(3, -1, 0); });
  check_rejected({"1000000000 x 1000000000", "limit"},
                 [&] { std::ignore = cq::row_index(1000000000) + cq::col_index(1000000000); });
  const cq::Context other;
  check_rejected({"operand 1", "another Context"}, [&] { cq::sum(other, a.array()); });

  // Empty sizes are legal.
  cq::evaluate(context, a.block(0, 0, 4, 0).array() + a.col(0).array(), wide.block(0, 0, 4, 0));
  cq::evaluate(context, cq::Vector<float>().array() + 1, three.slice(0, 0));
  cq::maximum(context, cq::Per::column, a.block(0, 0, 4, 0).array(), cq::Vector<float>());
  CHECK(context.statistics().launches == launches);
  CHECK(all_equal(a, 1));
}

TEST_CASE("a routine takes expressions as steps, inside a device task too") {
  using namespace cq::detail;
  for (const cq::Placement& home : placements_of(shared_context())) {
    const auto a = filled(home, 30, 20, 2.0F);
    const auto sums = filled(home, 20, 1, 0.0F);
    const cq::Stream stream = shared_context();
    Call call(stream, "test");
    const Operand matrix = call.output("a", view_of(a));
    const Operand column = call.output("sums", view_of(sums));
    call.run(matrix.type, 0, [&](Sequence& outer) {
      outer.group({updates(matrix), overwrites(column)}, {},
                  [](Sequence& run, const Operand& x, const Operand& out) {
                    evaluate(run, Term::number(x.type, 3), x({0, 10}, all));
                    reduce(run, Reducer::sum, cq::Per::column, term_of(x), out);
                  });
    });
    CHECK(all_equal(sums, 70));
  }
}

TEST_CASE_TEMPLATE("a device keeps the generated programs that it used last", T, double) {
  using namespace cq::detail;
  const cq::Context context({.devices = "0"});
  Programs& programs = Internals::engine(cq::Stream(context))->device(0).programs;
  std::string built;
  const auto use = [&](const std::string& key) {
    const auto source = [&] {
      built += key;
      return std::string("kernel void nothing(int unused) {}");
    };
    return programs.generated_kernel({"nothing", key, source}, 2);
  };
  const std::weak_ptr<Kernel> dropped = use("a");
  for (const char* key : {"b", "a", "c", "a", "b", "c"}) use(key);
  CHECK(built == "abcbc");
  CHECK(dropped.expired());
}
