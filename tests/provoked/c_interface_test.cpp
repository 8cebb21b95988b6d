// What a C program cannot see: where its options arrive, and exceptions that it cannot cause.
#include <stdexcept>

#include "c/handles.hpp"
#include "c/status.hpp"
#include "execute/handles.hpp"
#include "support/rig.hpp"

TEST_SUITE_BEGIN("provoked");

TEST_CASE("a C stream gets its devices, math mode and flags") {
  const clq_context context{cq::Context({.devices = "pocl/2"})};
  const Index second = 1;
  for (const auto& modes : {std::pair<clq_math, cq::Math>{CLQ_MATH_DEFAULT, cq::StreamOptions().math},
                            {CLQ_MATH_FULL, cq::Math::full},
                            {CLQ_MATH_TF32, cq::Math::tf32},
                            {CLQ_MATH_EMULATED, cq::Math::emulated}}) {
    for (const bool is_narrowed : {false, true}) {
      clq_stream* stream = nullptr;
      REQUIRE(clq_stream_create(&context, is_narrowed ? 1 : 0, &second, modes.first,
                                is_narrowed ? CLQ_REPRODUCIBLE : 0, &stream) == CLQ_SUCCESS);
      const cq::detail::StreamState& state = *cq::detail::Internals::state(stream->stream);
      CHECK(state.math == modes.second);
      CHECK(state.reproducible == is_narrowed);
      CHECK(state.devices == (is_narrowed ? std::vector<std::size_t>{1} : std::vector<std::size_t>{0, 1}));
      clq_stream_destroy(stream);
    }
  }
}

TEST_CASE("a C matrix is placed as it was asked for") {
  const clq_context context{cq::Context({.devices = "pocl/2"})};
  const std::vector<cq::Device> devices = context.context.devices();
  clq_matrix* matrix = nullptr;
  const auto placement_after = [&](clq_status status) {
    REQUIRE(status == CLQ_SUCCESS);
    return std::unique_ptr<clq_matrix>(matrix)->view.placement();
  };
  const Index backwards[]{1, 0};
  CHECK(placement_after(clq_matrix_create(&context, 1, CLQ_FLOAT, 8, 8, &matrix)) == devices[1]);
  CHECK(placement_after(clq_matrix_create_pinned(&context, CLQ_FLOAT, 8, 8, &matrix)) ==
        cq::pinned(context.context));
  CHECK(placement_after(clq_matrix_create_spread(&context, 0, nullptr, CLQ_COLUMNS, 0, CLQ_FLOAT, 8, 8,
                                                 &matrix)) == cq::spread(context.context));
  CHECK(placement_after(
            clq_matrix_create_spread(&context, 2, backwards, CLQ_ROWS, 3, CLQ_FLOAT, 8, 8, &matrix)) ==
        cq::spread({devices[1], devices[0]}, {.axis = cq::Axis::rows, .block = 3}));
}

TEST_CASE("any exception becomes a C status and a message") {
  const auto check_caught = [](const auto& exception, clq_status status, std::string_view message) {
    CHECK(cq::detail::c::status_of("clq_solve", [&] { throw exception; }) == status);
    CHECK(std::string_view(clq_last_error()) == message);
  };
  check_caught(cq::Error(cq::ErrorKind::device_failure, "gemm: lost"), CLQ_DEVICE_FAILURE,
               "clq_solve: gemm: lost");
  check_caught(std::bad_alloc(), CLQ_OUT_OF_MEMORY, "clq_solve: the host ran out of memory");
  check_caught(std::logic_error("odd"), CLQ_DEVICE_FAILURE, "clq_solve: odd");
  check_caught(7, CLQ_DEVICE_FAILURE, "clq_solve: the driver threw an exception of an unknown type");
}

TEST_SUITE_END();
