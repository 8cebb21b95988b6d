// Holds, slowdowns and enqueues that block.
#include <algorithm>
#include <future>
#include <thread>

#include "rig.hpp"

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using strict::Hold;
using strict::Provoke;
using strict::Work;

namespace {

std::chrono::nanoseconds profiled_time(cl_event event) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  REQUIRE(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr) ==
          CL_SUCCESS);
  REQUIRE(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr) == CL_SUCCESS);
  return std::chrono::nanoseconds(end - start);
}

}  // namespace

TEST_CASE_FIXTURE(Rig, "a hold stops the kernels of its target until it is released") {
  Rig other;
  strict::Target target;
  cl_command_queue free = far;
  SUBCASE("a device of a context") { target = {.context = context, .device = devices[0]}; }
  SUBCASE("a queue") { target = {.queue = a}, free = b; }
  cl_mem x = filled(0);
  Hold hold(target);
  CHECK_FALSE(hold.wait_until_holding(1, 1ms));
  cl_event held = increment(a, filled(1), x);
  clFlush(a);
  CHECK(wait_for(increment(free, filled(1), buffer())) == CL_SUCCESS);
  CHECK(wait_for(other.increment(other.a, other.filled(1), other.buffer())) == CL_SUCCESS);
  CHECK(first(b, filled(4)) == 4);
  CHECK(hold.held() == 1);
  CHECK(status_of(held) > CL_RUNNING);
  hold.release();
  CHECK(first(a, x) == 2);
  CHECK(wait_for(increment(a, filled(1), x)) == CL_SUCCESS);
}

TEST_CASE_FIXTURE(Rig,
                  "a hold on transfers stops a blocking read, lets kernels pass, and ends with its scope") {
  std::future<cl_int> reader;
  {
    const Hold hold({.context = context}, Work::transfers);
    reader = std::async(std::launch::async, first, a, filled(3));
    REQUIRE(hold.wait_until_holding());
    CHECK(wait_for(increment(b, filled(1), buffer())) == CL_SUCCESS);
    CHECK(reader.wait_for(20ms) == std::future_status::timeout);
  }
  CHECK(reader.get() == 3);
}

TEST_CASE_FIXTURE(Rig, "a delay adds up along a queue, and shows in the profile") {
  const Provoke slow({.slowdowns = {{.target = {.device = devices[0]}, .work = Work::all, .delay = 30ms}}});
  cl_mem x = buffer();
  const auto start = steady_clock::now();
  cl_event written = write(a, x);
  CHECK(first(a, x) == 7);
  CHECK(steady_clock::now() - start >= 60ms);
  CHECK(profiled_time(written) >= 30ms);
}

TEST_CASE_FIXTURE(Rig, "a slow device blocks neither the enqueue nor another device") {
  const Provoke slow({.slowdowns = {{.target = {.device = devices[0]}, .delay = 1h}}});
  cl_event late = increment(a, filled(1), buffer());
  clFlush(a);
  CHECK(wait_for(increment(far, filled(1), buffer())) == CL_SUCCESS);
  CHECK(status_of(late) > CL_COMPLETE);
  // This cuts the hour short.
  strict::lose_context(context);
}

TEST_CASE_FIXTURE(Rig, "a factor stretches a command") {
  constexpr size_t size = 8 << 20;
  cl_mem from = buffer(size);
  cl_mem to = buffer(size);
  const auto copy = [&] {
    cl_event* done = event();
    clEnqueueCopyBuffer(a, from, to, 0, 0, size, 0, nullptr, done);
    wait_for(*done);
    return profiled_time(*done);
  };
  const auto plain = std::min({copy(), copy(), copy(), copy(), copy()});
  const Provoke slow({.slowdowns = {{.work = Work::transfers, .factor = 50}}});
  const auto start = steady_clock::now();
  const auto stretched = copy();
  CHECK(stretched > 10 * plain);
  CHECK(steady_clock::now() - start > stretched / 2);
}

TEST_CASE_FIXTURE(Rig, "a blocking enqueue returns when its command is complete") {
  const Provoke blocking({.slowdowns = {{.work = Work::all, .delay = 20ms}}, .blocking = true});
  cl_event written = write(a, buffer());
  clFlush(a);
  CHECK(status_of(written) == CL_COMPLETE);
}

TEST_CASE_FIXTURE(Rig, "threads share queues while provocations come and go") {
  constexpr cl_int rounds = 200;
  const auto count_up = [](cl_command_queue one, cl_command_queue another, cl_mem x) {
    cl_int value = 0;
    for (cl_int i = 0; i < rounds; ++i) {
      const Provoke slow({.slowdowns = {{.target = {.queue = one}, .work = Work::all, .delay = 10us}}});
      const cl_int next = value + 1;
      cl_event written = nullptr;
      {
        const Hold hold({.queue = one}, Work::transfers);
        clEnqueueWriteBuffer(one, x, CL_FALSE, 0, sizeof next, &next, 0, nullptr, &written);
      }
      wait_for(written);
      clReleaseEvent(written);
      value = first(another, x);
    }
    return value;
  };
  std::vector<std::future<cl_int>> threads;
  for (cl_command_queue one : {a, a, b, b}) {
    threads.push_back(std::async(std::launch::async, count_up, one, one == a ? b : a, buffer()));
  }
  for (auto& thread : threads) CHECK(thread.get() == rounds);
}
