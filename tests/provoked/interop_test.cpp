// Adopted queues, where the layer can show what waits for what.
#include <future>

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

TEST_CASE("a buffer and its sub-buffers are ordered across adopted queues") {
  constexpr Index n = 32;
  const cq::Context own({.devices = "pocl"});
  const UserQueue first(own.device(0));
  const UserQueue second = first.sibling();
  const cq::Context context = cq::Context::adopt({first.get(), second.get()});
  const cq::Matrix<float> ones = filled(context.device(0), n, n, 1.0F);
  for (const auto& [written, read] : {std::pair<std::size_t, std::size_t>(0, 1), {1, 0}, {1, 2}}) {
    std::vector<UserMemory> aliases{first.buffer(std::vector<float>(2 * n * n))};
    const cl_buffer_region region{0, n * n * sizeof(float)};
    for (int part = 0; part < 2; ++part) {
      aliases.emplace_back(
          clCreateSubBuffer(aliases[0].get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
          clReleaseMemObject);
    }
    const cq::Matrix<float> product = cq::wrap<float>(context.device(0), aliases[written].get(), n, n);
    const cq::Matrix<float> alias = cq::wrap<float>(context.device(1), aliases[read].get(), n, n);
    cq::gemm(context.device(0), 0.5, ones, ones, 0, product);  // builds the kernel
    context.wait();
    strict::Hold hold({.queue = first.get()});
    cq::gemm(context.device(0), ones, ones, product);
    std::future<bool> is_right = std::async(std::launch::async, [&] { return all_equal(alias, n); });
    CHECK(is_right.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
    hold.release();
    CHECK(is_right.get());
  }
}
