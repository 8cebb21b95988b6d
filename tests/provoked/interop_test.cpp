// Adopted queues, where the layer can show what waits for what.
#include "strict.hpp"
#include "support/user_queue.hpp"

TEST_SUITE_BEGIN("provoked");

TEST_CASE("a call on wrapped buffers of one queue neither waits for it nor copies") {
  const cq::Context own({.devices = "pocl"});
  UserQueue queue(own.device(0));
  const cq::Context context = cq::Context::adopt({queue.get()});
  const UserMemory a_memory = queue.buffer(std::vector<float>(64, 1));
  const UserMemory c_memory = queue.buffer(std::vector<float>(64));
  const auto a = cq::wrap<float>(context.device(0), a_memory.get(), 8, 8);
  const auto c = cq::wrap<float>(context.device(0), c_memory.get(), 8, 8);
  cq::gemm(context, a, a, c);  // builds the kernel
  context.wait();
  const auto transfers = [] {
    return strict::calls(strict::Call::read) + strict::calls(strict::Call::write) +
           strict::calls(strict::Call::copy);
  };
  const Index before = transfers();
  {
    const strict::Hold hold({.queue = queue.get()});
    queue.double_and_add_one(a_memory.get(), 64);
    const cq::Stream stream(context);
    cq::gemm(stream, a, a, c);
    queue.double_and_add_one(c_memory.get(), 64);
    CHECK_FALSE(stream.wait_for(std::chrono::milliseconds(20)));
  }
  CHECK(transfers() == before);
  CHECK(queue.read(c_memory.get(), 64) == std::vector<float>(64, 2 * 8 * 9 + 1));
}

TEST_CASE("a buffer over host memory needs no more than its elements' alignment") {
  const cq::Context own({.devices = "pocl"});
  const cq::Device device = own.device(0);
  constexpr Index n = 96;
  std::vector<float> host(2 * n * n + 1, 1);
  const UserMemory memory(clCreateBuffer(device.native_context(), CL_MEM_USE_HOST_PTR,
                                         2 * n * n * sizeof(float), host.data() + 1, nullptr),
                          clReleaseMemObject);
  const auto a = cq::wrap<float>(device, memory.get(), n, n);
  const auto c = cq::wrap<float>(device, memory.get(), n, n, {.offset = n * n});
  cq::gemm(own, 1, a, a.t(), 1, c);
  cq::axpy(own, 2, a, c);
  cq::gemv(own, 1, c, a.col(0), 0, a.col(1));
  CHECK(cq::asum(own, a.col(1)) == n * n * (n + 3));
}

TEST_CASE("a failed result is not lent out") {
  const cq::Context context({.devices = "pocl"});
  const cq::Vector<float> x(context.device(0), 8);
  cq::fill(context, 1, x);
  context.wait();
  {
    const strict::Fault fault({.effect = strict::Effect::through_event, .calls = {strict::Call::launch}});
    cq::scal(context, 2, x);
    CHECK(error_of([&] { context.wait(); }));
  }
  check_error(cq::ErrorKind::device_failure, {"shards", "no valid result"}, [&] { return x.shards(); });
  cq::fill(context, 1, x);
  CHECK(x.shards().size() == 1);
}

TEST_CASE("sub-buffers overlap where their parent's elements do") {
  const cq::Context own({.devices = "pocl"});
  const cq::Device device = own.device(0);
  const UserMemory parent = UserQueue(device.native_queue()).buffer(std::vector<float>(2048, 1));
  const cl_buffer_region region{4096, 4096};
  const UserMemory half(clCreateSubBuffer(parent.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
                        clReleaseMemObject);
  const auto all = cq::wrap<float>(device, parent.get(), 2048);
  const auto second = cq::wrap<float>(device, half.get(), 1024);
  check_rejected({"overlap"}, [&] { cq::axpy(own, 2, all.slice(1, 1024), second); });
  cq::axpy(own, 2, all.slice(0, 1024), second);
  CHECK(cq::asum(own, all) == 4096);
}
