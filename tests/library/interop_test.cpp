// Adopted queues, wrapped buffers and lent shards.
#include <numeric>

#include "support/user_queue.hpp"

namespace {

std::vector<float> repeated(std::size_t count, float value) { return std::vector<float>(count, value); }

void change_shards(const cq::ShardGuard& guard) {
  for (const cq::ShardBuffer& shard : guard) UserQueue(shard.queue).double_and_add_one(shard);
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("calls on wrapped buffers take their place among the user's commands") {
  std::vector<UserQueue> queues;
  std::vector<cl_command_queue> natives;
  for (const cq::Device& device : shared_context().devices())
    natives.push_back(queues.emplace_back(device).get());
  const cq::Context context = cq::Context::adopt(natives);
  REQUIRE(context.devices().size() == queues.size());
  CHECK(context.device(0).native_queue() == natives[0]);
  CHECK(context.device(0).native_context() == queues[0].context());

  UserQueue& first = queues.front();
  UserQueue& last = queues.back();
  const UserMemory a_memory = first.buffer(repeated(600, 0));
  const UserMemory c_memory = last.buffer(repeated(400, 0));
  const auto a = cq::wrap<const float>(context.device(0), a_memory.get(), 20, 30);
  const auto c = cq::wrap<float>(context.devices().back(), c_memory.get(), 20, 20);
  CHECK(c.placement() == cq::Placement(context.devices().back()));
  float element = 0;
  for (const cq::Stream& stream : {cq::Stream(context), cq::Stream(context.devices().back()),
                                   cq::Stream(context, {.split = cq::Split::always, .tile = 16})}) {
    // A replica of a that outlived its call would be stale here.
    first.double_and_add_one(a_memory.get(), 600);
    element = 2 * element + 1;
    cq::gemm(stream, a, a.t(), c);
    last.double_and_add_one(c_memory.get(), 400);
    const float expected = 2 * 30 * element * element + 1;
    CHECK(all_equal(c, expected));
    cq::scal(stream, 3, c);
    CHECK(last.read(c_memory.get(), 400) == repeated(400, 3 * expected));
  }
  context.wait();
}

TEST_CASE("a wrapped view follows its layout, and keeps the buffer and the queue alive") {
  cq::Matrix<float> view;
  cq::Vector<float> all;
  {
    const UserQueue queue(shared_context().device(0));
    std::vector<float> values(12);
    std::iota(values.begin(), values.end(), 0.0F);
    const UserMemory memory = queue.buffer(values);
    const cq::Device device = cq::Context::adopt({queue.get()}).device(0);
    view = cq::wrap<float>(device, memory.get(), 2, 3, {cq::Layout::row_major, 5, 4});
    all = cq::wrap<float>(device, memory.get(), 12);
  }
  CHECK(view.read() == std::vector<float>{4, 9, 5, 10, 6, 11});
  view.write(repeated(6, -1));
  CHECK(all.read() == std::vector<float>{0, 1, 2, 3, -1, -1, -1, 7, 8, -1, -1, -1});
}

TEST_CASE("a solver works in a buffer of the library's own OpenCL context") {
  const cq::Device device = shared_context().device(0);
  const UserQueue queue(device.native_queue());
  const UserMemory memory = queue.buffer({4, 2, 2, 10, 8, 22});
  const auto both = cq::wrap<float>(device, memory.get(), 2, 3);
  cq::potrf(shared_context(), cq::Uplo::lower, both.block(0, 0, 2, 2));
  cq::potrs(shared_context(), cq::Uplo::lower, both.block(0, 0, 2, 2), both.col(2));
  CHECK(queue.read(memory.get(), 6) == std::vector<float>{2, 1, 2, 3, 1, 2});
}

TEST_CASE("adopt names what is wrong with the queues") {
  const UserQueue queue(shared_context().device(0));
  check_rejected({"adopt", "queue"}, [] { cq::Context::adopt({}); });
  check_rejected({"queue 1", "null"}, [&] { cq::Context::adopt({queue.get(), nullptr}); });
  check_rejected({"adopt", "queue"}, [&] { cq::Context::adopt({queue.get(), queue.get()}); });
  check_rejected({"devices"}, [&] { cq::Context::adopt({queue.get()}, {.devices = "cpu"}); });
  check_rejected({"isolate"}, [&] { cq::Context::adopt({queue.get()}, {.isolate = true}); });
  const UserQueue unordered(shared_context().device(0), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  if (unordered.get() != nullptr)
    check_rejected({"out-of-order"}, [&] { cq::Context::adopt({unordered.get()}); });
}

TEST_CASE("wrap names what is wrong with the buffer") {
  const UserQueue queue(shared_context().device(0));
  const cq::Context context = cq::Context::adopt({queue.get(), queue.sibling().get()});
  const cq::Device device = context.device(0);
  const UserMemory memory = queue.buffer(repeated(12, 1));
  check_rejected({"null"}, [&] { cq::wrap<float>(device, nullptr, 3); });
  check_rejected({"52 bytes", "has 48"}, [&] { cq::wrap<float>(device, memory.get(), 3, 4, {.offset = 1}); });
  check_rejected({"ld is 2"}, [&] { cq::wrap<float>(device, memory.get(), 3, 4, {.ld = 2}); });
  check_rejected({"another OpenCL context"},
                 [&] { cq::wrap<float>(shared_context().device(0), memory.get(), 3); });
  check_rejected({"CL_MEM_WRITE_ONLY"},
                 [&] { cq::wrap<float>(device, queue.buffer({1}, CL_MEM_WRITE_ONLY).get(), 1); });
  const UserMemory constant = queue.buffer({5}, CL_MEM_READ_ONLY);
  check_rejected({"CL_MEM_READ_ONLY", "const"}, [&] { cq::wrap<float>(device, constant.get(), 1); });
  CHECK(cq::wrap<const float>(device, constant.get(), 1).read() == std::vector<float>{5});
  CHECK(cq::wrap<float>(device, nullptr, 0, 4).cols() == 4);

  const auto left = cq::wrap<float>(device, memory.get(), 2, 2);
  const auto shifted = cq::wrap<float>(device, memory.get(), 2, 2, {.offset = 3});
  check_rejected({"overlap"}, [&] { cq::gemm(context, left, left, shifted); });
  check_rejected({"migrate", "wrap"}, [&] { left.migrate(context.device(1)); });
  cq::gemm(context, left, left, cq::wrap<float>(device, memory.get(), 2, 2, {.offset = 4}));
  CHECK(queue.read(memory.get(), 9) == std::vector<float>{1, 1, 1, 1, 2, 2, 2, 2, 1});
}

TEST_CASE("the user's kernel on lent shards runs between two products") {
  const cq::Context& context = shared_context();
  const cq::Stream split(context, {.split = cq::Split::always, .tile = 16});
  for (const cq::Placement& placement : placements_of(context)) {
    if (placement == cq::pinned(context)) continue;
    const auto ones = filled(context.device(0), 20, 20, 1.0F);
    const cq::Matrix<float> whole(placement, 23, 22);
    const auto middle = whole.block(2, 1, 20, 20).t();
    const cq::Matrix<float> result(context.devices().back(), 20, 20);
    cq::gemm(split, ones, ones, middle);
    cq::gemm(split, middle, ones, result);  // leaves replicas of the middle
    change_shards(middle.shards());
    cq::gemm(split, middle, ones, result);
    CHECK(all_equal(result, 20 * 41));
    CHECK(cq::asum(context, whole.row(1)) + cq::asum(context, whole.col(21)) == 0);
  }
}

TEST_CASE("shards describe each element of a view once") {
  const cq::Context& context = shared_context();
  const cq::Matrix<float> whole(cq::spread(context, {.block = 3}), 7, 8);
  change_shards(whole.block(0, 0, 1, 1).shards());
  CHECK(cq::norm(context, cq::Norm::frobenius, whole) == 1);  // the rest of new storage is still zeros
  std::vector<float> values(56);
  std::iota(values.begin(), values.end(), 0.0F);
  whole.write(values);
  for (const auto& view : {whole.block(1, 2, 5, 6).t(), whole.diagonal().slice(6, 4, -2).as_matrix()}) {
    const std::vector<float> expected = view.read();
    std::vector<float> found(expected.size());
    for (const cq::ShardBuffer& shard : view.shards()) {
      for (Index i = 0; i < shard.rows; ++i) {
        for (Index j = 0; j < shard.cols; ++j) {
          const auto position =
              static_cast<std::size_t>(shard.offset + i * shard.row_stride + j * shard.col_stride);
          found.at(static_cast<std::size_t>(shard.row + i + (shard.col + j) * view.rows())) +=
              UserQueue(shard.queue).read(shard.memory, position + 1).back();
        }
      }
    }
    CHECK(found == expected);
  }
}

TEST_CASE("a storage refuses calls while its shards are lent") {
  const cq::Context& context = shared_context();
  const auto a = filled(context.device(0), 4, 4, 1.0F);
  {
    const cq::ShardGuard guard = a.col(0).shards();
    CHECK(a.col(1).shards().size() == 1);
    check_rejected({"ShardGuard"}, [&] { cq::scal(context, 2, a.col(3)); });
    check_rejected({"ShardGuard"}, [&] { a.read(); });
    check_rejected({"ShardGuard"}, [&] { a.migrate(cq::pinned(context)); });
  }
  CHECK(all_equal(a, 1));
  CHECK(a.block(0, 0, 0, 4).shards().size() == 0);
  std::vector<float> host(3);
  check_rejected({"host memory"}, [&] { return cq::borrow(host).shards(); });
  check_rejected({"host memory"}, [&] { return cq::Vector<float>(cq::pinned(context), 3).shards(); });
}
