// A GPU keeps the buffers of destroyed matrices. These tests need the strict layer.
#include <clquilt/shards.hpp>

#include "strict.hpp"
#include "support/rig.hpp"

namespace {

constexpr Index mebibyte = 1 << 20;

Index live_bytes(const cq::Context& context) {
  context.wait();
  return context.statistics().devices[0].live_bytes;
}

void make_and_destroy_vector(const cq::Context& context, Index bytes) {
  const cq::Vector<float> x(context.device(0), bytes / 4);
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("on a GPU, a loop of new results stops allocating, and each starts as zeros") {
  const strict::Provoke gpu({.poses = {{.gpu = true}}});
  const cq::Context context({.devices = "0"});
  const auto ones = filled(context.device(0), 512, 3, 1.0F);
  const auto add_product_to_new_matrix = [&] {
    const cq::Matrix<float> c(context.device(0), 512, 512);
    cq::gemm(context, 1, ones, ones.t(), 1, c);
    CHECK(all_equal(c, 3));
    context.wait();
  };
  for (int turn = 0; turn < 3; ++turn) add_product_to_new_matrix();
  const Index created = strict::calls(strict::Call::create_buffer);
  for (int turn = 0; turn < 10; ++turn) add_product_to_new_matrix();
  CHECK(strict::calls(strict::Call::create_buffer) == created);
}

TEST_CASE("kept buffers are large, take a 32nd of the limit at most, and never raise the peak") {
  const strict::Provoke gpu({.poses = {{.gpu = true}}});
  const cq::Context context({.devices = "0", .memory_limit = 128 * mebibyte});
  make_and_destroy_vector(context, mebibyte - 4);
  CHECK(live_bytes(context) == 0);
  for (const Index size : {2, 4}) make_and_destroy_vector(context, size * mebibyte);
  CHECK(live_bytes(context) == 4 * mebibyte);
  CHECK(context.statistics().devices[0].peak_bytes == 4 * mebibyte);
  make_and_destroy_vector(context, 128 * mebibyte);
  CHECK(live_bytes(context) == 0);

  for (const Index size : {2, 1, 5}) make_and_destroy_vector(context, size * mebibyte);
  CHECK(live_bytes(context) == (2 + 1) * mebibyte);
  make_and_destroy_vector(context, 3 * mebibyte);
  CHECK(live_bytes(context) == (1 + 3) * mebibyte);
}

TEST_CASE("a buffer that the user has seen is not kept") {
  const strict::Provoke gpu({.poses = {{.gpu = true}}});
  const cq::Context context({.devices = "0"});
  CHECK(filled(context.device(0), 512, 512, 1.0F).shards().size() == 1);
  CHECK(live_bytes(context) == 0);
}

TEST_SUITE_END();
