// Live objects, call counts, poison, and the layer's own memory.
#include <malloc.h>

#include <cmath>
#include <functional>
#include <thread>

#include "rig.hpp"

using strict::Call;

TEST_CASE_FIXTURE(Rig, "objects of every kind are counted, and reported while they are left over") {
  const auto before = strict::live_objects();
  {
    Rig other;
    other.increment(other.a, other.filled(0), other.buffer());
    CHECK(strict::live_objects() == strict::LiveObjects{.contexts = before.contexts + 1,
                                                        .queues = before.queues + 3,
                                                        .buffers = before.buffers + 2,
                                                        .events = before.events + 1,
                                                        .programs = before.programs + 1,
                                                        .kernels = before.kernels + 1,
                                                        .buffer_bytes = before.buffer_bytes + 512});
    strict::report_leaks(before);
    CHECK(take_kinds() == Kinds(6, strict::Kind::leaked_object));
  }
  CHECK(strict::live_objects() == before);
}

TEST_CASE_FIXTURE(Rig, "a buffer lives until its last release, and leaves its mark on the peak") {
  const auto before = strict::live_objects();
  strict::reset_peak_buffer_bytes();
  cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, 1000, nullptr, nullptr);
  clRetainMemObject(x);
  clReleaseMemObject(x);
  CHECK(strict::live_objects().buffer_bytes == before.buffer_bytes + 1000);
  clReleaseMemObject(x);
  CHECK(strict::live_objects() == before);
  CHECK(strict::peak_buffer_bytes() == before.buffer_bytes + 1000);
  strict::reset_peak_buffer_bytes();
  CHECK(strict::peak_buffer_bytes() == before.buffer_bytes);
}

TEST_CASE_FIXTURE(Rig, "the application's calls are counted, and the layer's are not") {
  const auto counts = [] {
    std::vector<std::int64_t> all;
    for (Call call : {Call::write, Call::migrate, Call::read, Call::build, Call::fill})
      all.push_back(strict::calls(call));
    return all;
  };
  auto expected = counts();
  cl_mem x = buffer();
  write(a, x), write(a, x), migrate(a, x), increment(a, x, buffer()), first(a, x);
  expected = {expected[0] + 2, expected[1] + 1, expected[2] + 1, expected[3] + 1, expected[4]};
  CHECK(counts() == expected);
}

TEST_CASE_FIXTURE(Rig, "new contents are poisoned") {
  for (const size_t size : {bytes, bytes + 1}) {
    std::vector<unsigned char> seen(size);
    clEnqueueReadBuffer(a, buffer(size), CL_TRUE, 0, size, seen.data(), 0, nullptr, nullptr);
    CHECK(seen == std::vector<unsigned char>(size, 0xff));
  }
  cl_mem pinned = buffer(bytes, CL_MEM_ALLOC_HOST_PTR);
  void* host = clEnqueueMapBuffer(a, pinned, CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, nullptr);
  CHECK(std::isnan(*static_cast<double*>(host)));
  clEnqueueUnmapMemObject(a, pinned, host, 0, nullptr, nullptr);
  CHECK(first(a, filled(5)) == 5);
}

TEST_CASE_FIXTURE(Rig, "discarded contents are poisoned") {
  cl_mem x = filled(5);
  migrate(far, x);
  CHECK(first(far, x) == 5);
  migrate(a, x, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  CHECK(first(a, x) == -1);
}

// Sanitizers bring an allocator of their own, which mallinfo2 does not see: there these only add load.
TEST_CASE_FIXTURE(Rig, "memory stays flat") {
  cl_mem x = filled(1);
  int rounds = 0;
  std::function<void()> round;
  std::array<cl_int, count> sink{};
  const auto read_on = [&](cl_command_queue on) {
    cl_event done = nullptr;
    clEnqueueReadBuffer(on, x, CL_FALSE, 0, bytes, sink.data(), 0, nullptr, &done);
    wait_for(done);
    clReleaseEvent(done);
  };
  SUBCASE("over 100,000 commands") {
    rounds = 50'000;
    round = [&] { read_on(a), read_on(b); };
  }
  SUBCASE("over 5,000 threads, each with a queue") {
    rounds = 5'000;
    round = [&] {
      std::thread([&] {
        const Owned<cl_command_queue> own(clCreateCommandQueue(context, devices[0], 0, nullptr),
                                          clReleaseCommandQueue);
        read_on(own.get());
      }).join();
    };
  }
  for (int i = 0; i < 100; ++i) round();
  const size_t before = mallinfo2().uordblks;
  for (int i = 0; i < rounds; ++i) round();
  CHECK(mallinfo2().uordblks <= before + 65'536);
  CHECK(sink[0] == 1);
}

// The next two are run by themselves, from CMakeLists.txt.

TEST_CASE("a violation is left untaken" * doctest::skip()) { strict::report_leaks({.buffers = -1}); }

TEST_CASE_FIXTURE(Rig, "CLQUILT_STRICT gives the base settings" * doctest::skip()) {
  CHECK(device_info<cl_device_type>(devices[1], CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU);
  CHECK(device_text(devices[0], CL_DEVICE_VERSION).starts_with("OpenCL 1.1"));
}
