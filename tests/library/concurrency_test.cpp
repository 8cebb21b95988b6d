#include <future>
#include <thread>

#include "support/model.hpp"

namespace {

using Matrix = Twin<double>;

// A mapping in one thread would make a migration in another throw.
enum class Maps { sometimes, never };

// Random calls on random views of a few matrices, mirrored in the model.
class RandomProgram {
 public:
  RandomProgram(std::uint64_t seed, std::vector<Matrix> matrices, std::vector<cq::Stream> streams, Maps maps)
      : random_(seed), matrices_(std::move(matrices)), streams_(std::move(streams)), maps_(maps) {}

  // Returns nothing, or the first disagreement.
  std::string run(Index steps) {
    std::string problem;
    for (Index step = 0; step < steps && problem.empty(); ++step) problem = take_step();
    for (const Matrix& matrix : matrices_) problem += matrix.mismatch();
    return problem;
  }

 private:
  Matrix view(Index rows, Index cols) {
    Matrix base = random_.pick(matrices_);
    if (random_.coin()) base = base.t();
    if (cols == 1 && random_.coin()) {
      const Matrix line = random_.coin() ? base.diagonal() : base.block(0, 2, base.matrix.rows(), 1);
      return random_.coin() ? line.slice(1, rows, 2) : line.slice(line.matrix.rows() - 1, rows, -1);
    }
    return base.block(random_.between(0, base.matrix.rows() - rows),
                      random_.between(0, base.matrix.cols() - cols), rows, cols);
  }

  // The library must refuse exactly the calls whose output overlaps an input.
  static std::string attempt(bool overlaps, const std::function<void()>& call) {
    const auto error = error_of(call);
    if (overlaps) return error ? "" : "an overlap went unnoticed";
    return error ? error->what() : "";
  }

  std::string take_step() {
    const auto extent = [&] { return random_.between(0, 3) == 0 ? 1 : random_.between(2, 11); };
    const Index m = extent();
    const Index n = extent();
    const Matrix c = view(m, n);
    const cq::Stream stream = random_.pick(streams_);
    switch (random_.between(0, 11)) {
      case 0:
        return c.mismatch();
      case 1:
        c.randomize(random_);
        return {};
      case 2:
        if (!c.borrowed) c.matrix.migrate(random_.pick(placements_of(shared_context())));
        return {};
      case 3:
        if (maps_ == Maps::never) return c.mismatch();
        c.matrix.map()(m - 1, 0) = 2;
        c.model.set(m - 1, 0, 2);
        return {};
      case 4:
        return dot(stream, view(m, 1), view(m, 1));
      case 5:
      case 6:
        return copy(stream, view(m, n), c);
      default:
        const Index k = extent();
        return gemm(stream, view(m, k), view(k, n), c);
    }
  }

  static std::string dot(const cq::Stream& stream, const Matrix& x, const Matrix& y) {
    if (x.model.largest() * y.model.largest() > 1e12) return {};
    const Model sum(1, 1, 0);
    model_gemm(1, x.model.t(), y.model, 0, sum);
    return difference({cq::dot(stream, x.matrix.col(0), y.matrix.col(0))}, sum.values());
  }

  static std::string copy(const cq::Stream& stream, const Matrix& from, const Matrix& to) {
    if (from.model.overlaps(to.model)) return {};  // legal only if they are identical
    cq::copy(stream, from.matrix, to.matrix);
    to.model.assign(from.model.values());
    return {};
  }

  std::string gemm(const cq::Stream& stream, const Matrix& a, const Matrix& b, const Matrix& c) {
    // Values must stay integers that a double holds exactly.
    const bool fits = a.model.largest() * b.model.largest() + c.model.largest() < 1e12;
    const auto beta = static_cast<double>(fits ? random_.between(-1, 1) : 0);
    return attempt(c.model.overlaps(a.model) || c.model.overlaps(b.model),
                   [&] { twin_gemm(stream, fits ? 1 : 0, a, b, beta, c); });
  }

  Random random_;
  std::vector<Matrix> matrices_;
  std::vector<cq::Stream> streams_;
  Maps maps_;
};

std::vector<cq::Stream> some_streams() {
  const cq::Context& context = shared_context();
  return {context, context.device(0), context.devices().back(),
          cq::Stream(context, {.split = cq::Split::always, .tile = 8})};
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("random programs of calls, views and migrations match the host model") {
  for (std::uint64_t seed = 0; seed < static_cast<std::uint64_t>(full_or_light(4, 1)); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    std::vector<Matrix> matrices{Matrix::make({}, 25, 27).randomize(random)};
    for (int i = 0; i < 3; ++i)
      matrices.push_back(
          Matrix::make(random.pick(placements_of(shared_context())), 24, 30).randomize(random));
    CHECK(RandomProgram(seed, matrices, some_streams(), Maps::sometimes).run(full_or_light(500, 150)) == "");
  }
}

TEST_CASE("independent calls share a small memory limit") {
  const cq::Context context({.memory_limit = 128 << 10});
  const Index n = full_or_light(200, 100);
  const auto ones = filled(cq::pinned(context), n, n, 1.0F);
  std::vector<cq::Matrix<float>> results(12);
  for (auto& result : results) result = filled(cq::pinned(context), n, n, 2.0F);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const cq::Stream stream(context);
    i % 4 == 0 ? cq::gemm(stream, 1, ones, ones, 1, results[i]) : cq::axpy(stream, n, ones, results[i]);
  }
  for (const auto& result : results) CHECK(all_equal(result, static_cast<float>(n + 2)));
}

TEST_CASE("a routine of many steps is right while another thread migrates its output" *
          doctest::test_suite("threads")) {
  constexpr Index n = 100;
  const cq::Context& context = shared_context();
  const auto ones = filled(context.device(0), n, n, 1.0F);
  const cq::Matrix<float> b(context.device(0), n, n);
  const std::jthread mover([&](const std::stop_token& stop) {
    for (std::size_t turn = 0; !stop.stop_requested(); ++turn) {
      b.migrate(turn % 2 == 0 ? cq::pinned(context) : context.device(0));
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  for (Index round = 0; round < full_or_light(100, 10); ++round) {
    cq::fill(context, 1, b);
    cq::trsm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, ones, b);
    REQUIRE(cq::norm(context, cq::Norm::one, b) == 1);  // only the first row stays
  }
}

TEST_CASE("solvers in many threads share a small memory limit" * doctest::test_suite("threads")) {
  const Index n = full_or_light(200, 100);
  const cq::Context context({.memory_limit = 16 * n * n});
  const auto a = filled(cq::pinned(context), n, n, 1.0F);
  cq::fill(context, n + 1, a.diagonal());
  const auto b = filled(cq::pinned(context), n, 1, static_cast<float>(2 * n));
  std::vector<std::future<cq::Matrix<float>>> solutions(6);
  for (std::size_t i = 0; i < solutions.size(); ++i) {
    solutions[i] = std::async(std::launch::async, [&, i] {
      const cq::Stream stream(context);
      return i % 3 == 0   ? cq::solve(stream, a, b)
             : i % 3 == 1 ? cq::solve_positive_definite(stream, a, b)
                          : cq::least_squares(stream, a, b);
    });
  }
  for (auto& solution : solutions) {
    for (const float x : solution.get().read()) REQUIRE(std::abs(x - 1) < 1e-3);
  }
}

TEST_CASE("16 threads with 1,000 mixed calls each equal the serial results" *
          doctest::test_suite("threads")) {
  const cq::Context& context = shared_context();
  constexpr Index threads = 16;
  Random random(40);
  // Each thread has a matrix of its own, and a block of one that all of them write and migrate.
  const auto common = Matrix::make(context.device(0), 96, 96).randomize(random);
  std::vector<std::future<std::string>> results;
  for (Index thread = 0; thread < threads; ++thread) {
    results.push_back(std::async(std::launch::async, [&, thread] {
      const std::vector<Matrix> matrices{Matrix::make(context.device(0), 24, 24, 1),
                                         common.block(thread % 4 * 24, thread / 4 * 24, 24, 24)};
      const auto streams = thread % 2 == 0 ? some_streams() : std::vector<cq::Stream>{context};
      return RandomProgram(static_cast<std::uint64_t>(thread), matrices, streams, Maps::never)
          .run(full_or_light(1000, 40));
    }));
  }
  for (auto& result : results) CHECK(result.get() == "");
  CHECK(common.mismatch() == "");
}

TEST_CASE("5,000 short-lived threads neither hang nor grow memory" * doctest::test_suite("threads")) {
  const cq::Context& context = shared_context();
  const Index threads = full_or_light(5000, 200);
  const auto one = filled(context.device(0), 1, 1, 1.0F);
  const cq::Matrix<float> count(context.device(0), 1, 1);
  Index heap = 0;
  for (Index thread = 0; thread < threads; ++thread) {
    if (thread == threads / 10) heap = heap_in_use();
    std::thread([&] {
      const cq::Stream stream(context);
      cq::gemm(stream, 1, one, one, 1, count);
      if (thread % 2 == 0) stream.wait();
    }).join();
  }
  CHECK(all_equal(count, static_cast<float>(threads)));
  CHECK(heap_in_use() - heap < 128 << 10);
}

TEST_SUITE_END();
