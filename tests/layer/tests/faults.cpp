// Calls that fail, and contexts that are lost.
#include <future>
#include <set>

#include "rig.hpp"

using strict::Call;
using strict::Effect;
using strict::Fault;

namespace {

constexpr cl_int failed_wait = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/// Writes a number to a new buffer on a new queue and reads it back. Empty if a call reports a failure.
std::optional<cl_int> round_trip(cl_context context, cl_device_id device, cl_int number) {
  const Owned<cl_command_queue> queue(clCreateCommandQueue(context, device, 0, nullptr),
                                      clReleaseCommandQueue);
  if (!queue) return std::nullopt;
  const Owned<cl_mem> x(clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof number, nullptr, nullptr),
                        clReleaseMemObject);
  if (!x) return std::nullopt;
  cl_int result = 0;
  if (clEnqueueWriteBuffer(queue.get(), x.get(), CL_TRUE, 0, sizeof number, &number, 0, nullptr, nullptr) ||
      clFlush(queue.get()) ||
      clEnqueueReadBuffer(queue.get(), x.get(), CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr)) {
    return std::nullopt;
  }
  return result;
}

}  // namespace

TEST_CASE_FIXTURE(Rig, "the Nth call of a kind fails at once, and does nothing") {
  cl_mem x = filled(0);
  const Fault fault({.nth = 2, .status = CL_OUT_OF_HOST_MEMORY, .calls = {Call::write}, .times = 2});
  write(a, buffer());
  CHECK_FALSE(fault.reached());
  for (int i = 0; i < 2; ++i) {
    CHECK(clEnqueueWriteBuffer(a, x, CL_TRUE, 0, bytes, sevens.data(), 0, nullptr, nullptr) ==
          CL_OUT_OF_HOST_MEMORY);
    CHECK(first(a, x) == 0);
  }
  CHECK(fault.failed_function() == "clEnqueueWriteBuffer");
  write(a, x);
  CHECK(first(a, x) == 7);
}

TEST_CASE_FIXTURE(Rig, "a fault keeps to its target") {
  const Rig other;
  const Fault fault({.target = {.context = context, .device = devices[1]}});
  CHECK(clFlush(other.far) == CL_SUCCESS);
  CHECK(clFlush(a) == CL_SUCCESS);
  CHECK(clFlush(far) == CL_OUT_OF_RESOURCES);
}

TEST_CASE_FIXTURE(Rig, "a command fails through its event, and does not run") {
  cl_mem x = filled(0);
  cl_mem y = filled(0);
  const Fault fault({.effect = Effect::through_event, .status = CL_MEM_OBJECT_ALLOCATION_FAILURE});
  cl_event failed = nullptr;
  SUBCASE("a kernel") { failed = increment(a, filled(1), x); }
  SUBCASE("a transfer") { failed = write(a, x); }
  SUBCASE("a command without an event passes its failure to the next") {
    CHECK(clEnqueueWriteBuffer(a, x, CL_FALSE, 0, bytes, sevens.data(), 0, nullptr, nullptr) == CL_SUCCESS);
    failed = write(a, x);
  }
  CHECK(fault.reached());
  CHECK(clFinish(a) == CL_SUCCESS);
  CHECK(status_of(failed) == CL_MEM_OBJECT_ALLOCATION_FAILURE);
  CHECK(wait_for(failed) == failed_wait);
  CHECK(first(a, x) == 0);

  std::promise<cl_int> told;
  clSetEventCallback(
      failed, CL_COMPLETE,
      [](cl_event, cl_int status, void* data) {
        static_cast<std::promise<cl_int>*>(data)->set_value(status);
      },
      &told);
  CHECK(told.get_future().get() == CL_MEM_OBJECT_ALLOCATION_FAILURE);

  CHECK(wait_for(write(b, y, failed)) == failed_wait);
  CHECK(first(b, y) == 0);
}

TEST_CASE("a sweep reaches every call, and each failure is reported") {
  std::set<std::string> expected{"clEnqueueWriteBuffer", "clEnqueueReadBuffer"};
  Effect effect = Effect::through_event;
  SUBCASE("through events") {}
  SUBCASE("at once") { effect = Effect::at_once; }
  SUBCASE("by losing the context") { effect = Effect::lose_context; }
  if (effect != Effect::through_event) expected.insert({"clCreateCommandQueue", "clCreateBuffer", "clFlush"});
  std::set<std::string> failed;
  for (std::int64_t nth = 1;; ++nth) {
    const Rig rig;
    const Fault fault({.nth = nth, .effect = effect});
    const auto result = round_trip(rig.context, rig.devices[0], 42);
    if (!fault.reached()) {
      CHECK(result == 42);
      break;
    }
    CHECK_FALSE(result);
    CHECK(round_trip(rig.context, rig.devices[0], 42).has_value() == (effect != Effect::lose_context));
    failed.insert(fault.failed_function());
  }
  CHECK(failed == expected);
}

TEST_CASE_FIXTURE(Rig, "a lost context fails its calls and its unfinished commands, and no others") {
  const Rig other;
  cl_mem x = buffer();
  cl_event finished = write(a, x);
  wait_for(finished);
  const strict::Hold hold({.context = context});
  cl_event unfinished = increment(a, x, buffer());
  auto waiter = std::async(std::launch::async, wait_for, unfinished);

  strict::lose_context(context);
  CHECK(waiter.get() < 0);
  CHECK(status_of(finished) == CL_COMPLETE);
  CHECK(status_of(unfinished) == CL_OUT_OF_RESOURCES);
  CHECK(wait_for(unfinished) == CL_OUT_OF_RESOURCES);
  CHECK(clFinish(far) == CL_OUT_OF_RESOURCES);
  CHECK(clEnqueueMarkerWithWaitList(b, 0, nullptr, nullptr) == CL_OUT_OF_RESOURCES);
  CHECK(clRetainMemObject(x) == CL_OUT_OF_RESOURCES);
  CHECK_FALSE(round_trip(context, devices[0], 1));
  CHECK(round_trip(other.context, devices[0], 1) == 1);
}
