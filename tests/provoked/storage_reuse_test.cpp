// A GPU keeps the buffers of destroyed matrices. These tests need the strict layer.
#include <clquilt/shards.hpp>

#include "strict.hpp"
#include "support/rig.hpp"

namespace {

Index live_bytes(const cq::Context& context) {
  context.wait();
  return context.statistics().devices[0].live_bytes;
}

void use_and_destroy_matrix(const cq::Context& context, Index rows, Index cols) {
  CHECK(all_equal(filled(context.device(0), rows, cols, 7.0F), 7));
  context.wait();
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("on a GPU, a loop of new results stops allocating, and each starts as zeros") {
  const strict::Provoke gpu({.poses = {{.gpu = true}}});
  const cq::Context context({.devices = "0"});
  const auto ones = filled(context.device(0), 40, 40, 1.0F);
  const auto add_product_to_new_matrix = [&] {
    const cq::Matrix<float> c(context.device(0), 40, 40);
    cq::gemm(context, 1, ones, ones, 1, c);
    CHECK(all_equal(c, 40));
    context.wait();
  };
  for (int turn = 0; turn < 3; ++turn) add_product_to_new_matrix();
  const Index created = strict::calls(strict::Call::create_buffer);
  for (int turn = 0; turn < 10; ++turn) add_product_to_new_matrix();
  CHECK(strict::calls(strict::Call::create_buffer) == created);
}

TEST_CASE("kept buffers take a 32nd of the limit at most, and never raise the peak") {
  const strict::Provoke gpu({.poses = {{.gpu = true}}});
  const cq::Context context({.devices = "0", .memory_limit = 32 * 4096});
  use_and_destroy_matrix(context, 32, 16);
  CHECK(live_bytes(context) == 2048);
  use_and_destroy_matrix(context, 32, 32);
  CHECK(live_bytes(context) == 4096);
  CHECK(context.statistics().devices[0].peak_bytes == 4096);
  use_and_destroy_matrix(context, 32, 1024);
  CHECK(live_bytes(context) == 0);

  use_and_destroy_matrix(context, 32, 16);
  use_and_destroy_matrix(context, 32, 8);
  use_and_destroy_matrix(context, 32, 33);
  CHECK(live_bytes(context) == 2048 + 1024);
  use_and_destroy_matrix(context, 32, 24);
  CHECK(live_bytes(context) == 1024 + 3072);
}

TEST_CASE("a buffer that the user has seen is not kept") {
  const strict::Provoke gpu({.poses = {{.gpu = true}}});
  const cq::Context context({.devices = "0"});
  CHECK(filled(context.device(0), 16, 16, 1.0F).shards().size() == 1);
  CHECK(live_bytes(context) == 0);
}

TEST_SUITE_END();
