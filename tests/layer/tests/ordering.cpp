// Each rule on order, flushing and migration: broken, and then kept.
#include <future>
#include <thread>

#include "rig.hpp"

using strict::Kind;

TEST_CASE_FIXTURE(Rig, "a write that races with a use on another queue is reported") {
  cl_mem x = filled(0);
  cl_mem y = filled(0);
  SUBCASE("write, write") { write(a, x), write(b, x); }
  SUBCASE("write, read") { write(a, x), read(b, x); }
  SUBCASE("read, write") { read(a, x), write(b, x); }
  SUBCASE("read, migration") { read(a, x), migrate(far, x); }
  SUBCASE("a kernel's output") { increment(a, y, x), read(b, x); }
  SUBCASE("a kernel's input") { increment(a, x, y), write(b, x); }
  SUBCASE("copy") {
    read(a, x);
    clEnqueueCopyBuffer(b, y, x, 0, 0, bytes, 0, nullptr, nullptr);
  }
  SUBCASE("fill") {
    read(a, x);
    clEnqueueFillBuffer(b, x, sevens.data(), sizeof(cl_int), 0, bytes, 0, nullptr, nullptr);
  }
  SUBCASE("rectangles that do not overlap") {
    const std::array<size_t, 3> origin{0, 0, 0};
    const std::array<size_t, 3> beside{8, 0, 0};
    const std::array<size_t, 3> region{8, 2, 1};
    clEnqueueWriteBufferRect(a, x, CL_FALSE, origin.data(), origin.data(), region.data(), 16, 0, 0, 0,
                             sevens.data(), 0, nullptr, nullptr);
    clEnqueueCopyBufferRect(b, x, y, beside.data(), origin.data(), region.data(), 16, 0, 0, 0, 0, nullptr,
                            nullptr);
  }
  SUBCASE("the unmapping of a writable mapping") {
    void* mapped = clEnqueueMapBuffer(a, x, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, nullptr);
    clEnqueueUnmapMemObject(a, x, mapped, 0, nullptr, nullptr);
    read(b, x);
  }
  SUBCASE("only one of two readers is waited for") {
    read(queue(0), x);
    wait_for(read(a, x));
    write(b, x);
  }
  SUBCASE("the wait is for an earlier command") {
    cl_event earlier = write(a, y);
    write(a, x);
    wait_for(earlier);
    read(b, x);
  }
  SUBCASE("polling is no wait") {
    cl_event written = write(a, x);
    clFlush(a);
    while (status_of(written) != CL_COMPLETE) std::this_thread::yield();
    read(b, x);
  }
  SUBCASE("nor is an enqueue that happens to block") {
    const strict::Provoke blocking({.blocking = true});
    write(a, x), read(b, x);
  }
  CHECK(take_kinds() == Kinds{Kind::unordered_write});
}

TEST_CASE_FIXTURE(Rig, "an ordered write passes") {
  cl_mem x = filled(0);
  cl_event written = write(a, x);
  cl_command_queue reader = b;
  SUBCASE("one queue") { reader = a; }
  SUBCASE("clWaitForEvents") { wait_for(written); }
  SUBCASE("a wait on another thread") { std::thread(wait_for, written).join(); }
  SUBCASE("clFinish") { clFinish(a); }
  SUBCASE("a later blocking call") { first(a, filled(0)); }
  SUBCASE("a wait list") {
    clFlush(a);
    read(b, x, written);
  }
  SUBCASE("wait lists through a third queue") {
    clFlush(a);
    cl_event relay = write(far, buffer(), written);
    clFlush(far);
    SUBCASE("to the reader") { clEnqueueBarrierWithWaitList(b, 1, &relay, nullptr); }
    SUBCASE("to the host") { wait_for(relay); }
  }
  SUBCASE("a callback") {
    static std::promise<void> called;
    clSetEventCallback(
        written, CL_COMPLETE, [](cl_event, cl_int, void*) { called.set_value(); }, nullptr);
    clFlush(a);
    called.get_future().wait();
  }
  SUBCASE("a user event that is set after a wait") {
    cl_event gate = *event() = clCreateUserEvent(context, nullptr);
    read(b, x, gate);
    wait_for(written);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE) == CL_SUCCESS);
  }
  CHECK(first(reader, x) == 7);
  CHECK(take_kinds().empty());
}

TEST_CASE_FIXTURE(Rig, "reads, const arguments among them, need no order") {
  cl_mem x = filled(1);
  cl_mem y = buffer();
  increment(a, x, y);
  increment(b, x, buffer());
  read(queue(0), x);
  CHECK(first(a, y) == 2);
  CHECK(take_kinds().empty());
}

TEST_CASE_FIXTURE(Rig, "pinned memory is mapped and unmapped on any queue") {
  cl_mem pinned = buffer(bytes, CL_MEM_ALLOC_HOST_PTR);
  void* host = clEnqueueMapBuffer(a, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                  nullptr, nullptr);
  CHECK(clEnqueueReadBuffer(far, filled(3), CL_TRUE, 0, bytes, host, 0, nullptr, nullptr) == CL_SUCCESS);
  CHECK(*static_cast<cl_int*>(host) == 3);
  CHECK(clEnqueueUnmapMemObject(far, pinned, host, 0, nullptr, nullptr) == CL_SUCCESS);
  CHECK(take_kinds().empty());
}

TEST_CASE_FIXTURE(Rig, "waiting on another queue needs its flush") {
  cl_event written = write(a, buffer());
  read(a, filled(0), written);
  CHECK(take_kinds().empty());
  read(b, filled(0), written);
  CHECK(take_kinds() == Kinds{Kind::unflushed_wait});
  clFlush(a);
  read(b, filled(0), written);
  CHECK(take_kinds().empty());
  read(b, filled(0), write(a, buffer()));
  CHECK(take_kinds() == Kinds{Kind::unflushed_wait});
}

TEST_CASE_FIXTURE(Rig, "polling needs a flush") {
  cl_event written = write(a, buffer());
  status_of(written);
  CHECK(take_kinds() == Kinds{Kind::unflushed_poll});
  SUBCASE("explicit") { clFlush(a); }
  SUBCASE("implied by a wait") { wait_for(written); }
  status_of(written);
  CHECK(take_kinds().empty());
}

TEST_CASE_FIXTURE(Rig, "another device needs a migration, each way") {
  cl_mem x = buffer();
  wait_for(write(a, x));
  Kinds expected;
  SUBCASE("missing") { expected = {Kind::missing_migration}; }
  SUBCASE("made") { migrate(far, x); }
  SUBCASE("made to the host") { wait_for(migrate(a, x, CL_MIGRATE_MEM_OBJECT_HOST)); }
  CHECK(first(far, x) == 7);
  CHECK(take_kinds() == expected);
  first(a, x);
  CHECK(take_kinds() == Kinds{Kind::missing_migration});
}

TEST_CASE_FIXTURE(Rig, "a first migration sets the device") {
  cl_mem x = filled(0);
  wait_for(migrate(far, x));
  first(a, x);
  CHECK(take_kinds() == Kinds{Kind::missing_migration});
}
