#include <limits>

#include "support/model.hpp"

TEST_SUITE_BEGIN("library");

TEST_CASE("mismatched shapes are named, and the operands stay unchanged") {
  const cq::Context& context = shared_context();
  const auto a = filled(context.device(0), 3, 4, 1.0);
  const auto b = filled(context.device(0), 5, 6, 1.0);
  const auto c = filled(context.device(0), 3, 6, 7.0);
  check_rejected({"gemm", "a is 3 x 4", "b is 5 x 6"}, [&] { cq::gemm(context, a, b, c); });
  check_rejected({"gemm", "a is 3 x 4"}, [&] { cq::gemm(context, 0, a, b, 0, c); });
  check_rejected({"gemm", "c is 3 x 6", "3 x 3"}, [&] { cq::plan_gemm(context, a, a.t(), c); });
  check_rejected({"gemm", "2, 2 and 3"}, [&] {
    cq::gemm(context, cq::Batch(a, 2), cq::Batch(b, 2).block(0, 0, 2, 2), cq::Batch(c, 3));
  });
  check_rejected({"copy", "3 x 4", "3 x 6"}, [&] { cq::copy(context, a, c); });
  check_rejected({"dot", "3", "4"}, [&] { cq::dot(context, a.col(0), a.row(0)); });
  check_rejected({"write", "18", "17"}, [&] { c.write(std::vector<double>(17)); });
  std::vector<double> longer(19);
  check_rejected({"read", "18", "19"}, [&] { c.read(longer); });
  context.wait();
  CHECK(all_equal(c, 7));
}

TEST_CASE("a view out of range is named") {
  constexpr Index huge = std::numeric_limits<Index>::max();
  const cq::Matrix<float> a(shared_context().device(0), 10, 20);
  check_rejected({"block", "6 x 2", "(5, 0)", "10 x 20"}, [&] { a.block(5, 0, 6, 2); });
  check_rejected({"block", "(-1, 0)"}, [&] { a.block(-1, 0, 1, 1); });
  check_rejected({"block"}, [&] { a.block(1, 1, huge, huge); });
  check_rejected({"row", "10", "10 x 20"}, [&] { a.row(10); });
  check_rejected({"col", "20"}, [&] { a.col(20); });
  check_rejected({"slice", "6 elements", "10"}, [&] { a.col(0).slice(0, 6, 2); });
  check_rejected({"slice"}, [&] { a.col(0).slice(3, 5, -1); });
  check_rejected({"slice"}, [&] { a.col(0).slice(1, 3, huge); });
  check_rejected({"slice"}, [&] { a.col(0).slice(1, 3, -huge - 1); });
  check_rejected({"step is 0"}, [&] { a.col(0).slice(0, 1, 0); });
  check_rejected({"Batch", "10 x 20", "3"}, [&] { cq::Batch(a, 3); });
  check_rejected({"Batch", "4"}, [&] { cq::Batch(a, 4)[4]; });
  CHECK(a.block(10, 20, 0, 0).size() == 0);
  CHECK(cq::Batch(a, 4).t()[3].rows() == 5);
}

TEST_CASE("an impossible size fails at once, with the size and the limit") {
  const cq::Context& context = shared_context();
  for (const cq::Placement& placement : placements_of(context)) {
    check_error(cq::ErrorKind::out_of_memory, {"1000000000 x 1000000000", "limit"},
                [&] { cq::Matrix<double>(placement, 1'000'000'000, 1'000'000'000); });
    check_error(cq::ErrorKind::out_of_memory, {"limit"},
                [&] { cq::Matrix<float>(placement, Index{1} << 32, Index{1} << 32); });
    check_rejected({"-1 x 5", "negative"}, [&] { cq::Matrix<double>(placement, -1, 5); });
    check_rejected({"-2", "negative"}, [&] { cq::Vector<double>(placement, -2); });
  }
  check_rejected({"1000000 panels"},
                 [&] { cq::Vector<float>(cq::spread(context, {.block = 1}), 1'000'000); });
  float one = 0;
  check_rejected({"borrow", "ld is 2", "at least 3"}, [&] { cq::borrow(&one, 3, 4, {.ld = 2}); });
  check_rejected({"borrow", "null"}, [&] { cq::borrow(static_cast<float*>(nullptr), 3, 4); });
  check_rejected({"borrow", "limit"}, [&] { cq::borrow(&one, Index{1} << 40, Index{1} << 40); });
}

TEST_CASE("handles of another context are refused") {
  const cq::Context& context = shared_context();
  const cq::Context other;
  const cq::Matrix<float> ours(context.device(0), 2, 2);
  const cq::Matrix<float> theirs(other.device(0), 2, 2);
  check_rejected({"gemm", "b (2 x 2)", "another Context"},
                 [&] { cq::gemm(context, ours, theirs, ours.clone(context.device(0))); });
  check_rejected({"copy", "another Context"}, [&] { cq::copy(context, ours, theirs); });
  check_rejected({"dot", "another Context"}, [&] { cq::dot(other, ours.col(0), theirs.col(0)); });
  check_rejected({"migrate", "another Context"}, [&] { ours.migrate(other.device(0)); });
  check_rejected({"clone", "another Context"}, [&] { ours.clone(other.device(0)); });
  check_rejected({"Stream", "another Context"}, [&] { cq::Stream(context, {.devices = {other.device(0)}}); });
  check_rejected({"spread", "another Context"}, [&] { cq::spread({context.device(0), other.device(0)}); });
}

TEST_CASE("bad options are named") {
  const cq::Context& context = shared_context();
  check_rejected({"device 99"}, [&] { context.device(99); });
  check_rejected({"tile is -1"}, [&] { cq::Stream(context, {.tile = -1}); });
  check_rejected({"twice"}, [&] {
    cq::Stream(context, {.devices = {context.device(0), context.device(0)}});
  });
  check_rejected({"block is -3"}, [&] { cq::spread(context, {.block = -3}); });
  check_rejected({"empty"}, [] { cq::spread(std::vector<cq::Device>()); });
  check_error(cq::ErrorKind::no_device,
              {"no-such-device", cq::available_devices()[0].name, "pocl-opencl-icd"},
              [] { cq::Context({.devices = "no-such-device"}); });
}

TEST_CASE("an output may not overlap an input, but may interleave with it") {
  const cq::Context& context = shared_context();
  Random random(30);
  for (const auto& home : {std::optional<cq::Placement>(context.device(0)), {cq::spread(context)}, {}}) {
    const auto all = Twin<double>::make(home, 16, 9).randomize(random);
    const auto a = all.block(0, 0, 8, 8);
    const auto x = all.block(0, 8, 16, 1);
    const auto even = x.slice(0, 8, 2);
    check_rejected({"gemm", "c (8 x 1) overlaps", "b (8 x 1)"},
                   [&] { cq::gemm(context, a.matrix, even.matrix, even.matrix); });
    check_rejected({"overlaps"},
                   [&] { cq::gemm(context, a.matrix, a.matrix, all.matrix.block(7, 0, 8, 8)); });
    check_rejected({"copy", "overlaps"}, [&] { cq::copy(context, a.matrix.t(), a.matrix); });
    cq::copy(context, a.matrix, a.matrix);
    twin_gemm(context, 1, a, even, 0, x.slice(1, 8, 2));
    twin_gemm(context, 1, a, a.t(), 1, all.block(8, 0, 8, 8));
    const cq::Batch batch(all.matrix, 3);
    check_rejected({"overlaps"}, [&] {
      cq::gemm(context, batch.block(0, 0, 2, 2), batch.block(2, 0, 2, 2), batch.block(1, 1, 2, 2));
    });
    cq::gemm(context, batch.block(0, 0, 2, 2), batch.block(0, 0, 2, 1), batch.block(0, 2, 2, 1));
    for (const Index col : {0, 3, 6}) {
      model_gemm(1, all.model.block(0, col, 2, 2), all.model.block(0, col, 2, 1), 0,
                 all.model.block(0, col + 2, 2, 1));
    }
    CHECK(all.mismatch() == "");
  }
}

TEST_CASE("two borrowings of one array are compared by address") {
  std::vector<float> memory(64, 1);
  const auto a = cq::borrow(memory.data(), 4, 4, {.ld = 8});
  check_rejected({"overlaps"},
                 [&] { cq::gemm(shared_context(), a, a, cq::borrow(memory.data() + 27, 4, 4)); });
  check_rejected({"read", "overlaps"}, [&] { a.t().read(std::span(memory).first(16)); });
  const auto between = cq::borrow(memory.data() + 4, 4, 4, {.layout = cq::Layout::row_major, .ld = 8});
  cq::gemm(shared_context(), a, a, between);
  CHECK(all_equal(between, 4));
  CHECK(all_equal(a, 1));
}

TEST_SUITE_END();
