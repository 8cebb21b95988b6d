#include <algorithm>
#include <limits>
#include <numeric>
#include <sstream>

#include "support/guarded.hpp"

namespace {

cq::Stream splitting(Index tile = 0) {
  return cq::Stream(shared_context(), {.split = cq::Split::always, .tile = tile});
}

std::array<Home, 3> resident() {
  const cq::Device device = shared_context().device(0);
  return {device, device, device};
}

Orientation any_orientation(Random& random) { return static_cast<Orientation>(random.between(0, 2)); }

ProductCase random_case(Random& random, Index m, Index n, Index k, const std::array<Home, 3>& homes) {
  return {m,
          n,
          k,
          homes,
          {any_orientation(random), any_orientation(random), any_orientation(random)},
          random.pick<Value>({1, {-2, 1}}),
          random.pick<Value>({0, 1, {3, -1}}),
          random.between(0, 1)};
}

void check_tf32_in_each_orientation(Index m, Index n, Index k, Index margin) {
  Random random(9);
  const cq::Stream stream(shared_context(), {.math = cq::Math::tf32});
  for (const Orientation a : {Orientation::plain, Orientation::transposed}) {
    for (const Orientation b : {Orientation::plain, Orientation::transposed}) {
      const ProductCase test{m, n, k, resident(), {a, b}, 2, static_cast<double>(margin), margin};
      CHECK(run_guarded<float>(stream, test, random) == "");
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: a product is exact on each side of every tile size", T, ALL_TYPES) {
  Random random(1);
  const cq::Stream stream = shared_context().device(0);
  for (const Index edge : {2, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512}) {
    if (edge > full_or_light(512, 32)) break;
    for (const Index size : {edge - 1, edge, edge + 1}) {
      const auto other = [&] { return random.between(1, full_or_light(70, 9)); };
      for (const auto& [m, n, k] : {std::array{size, other(), other()}, std::array{other(), size, other()},
                                    std::array{other(), other(), size}}) {
        CHECK(run_guarded<T>(stream, random_case(random, m, n, k, resident()), random) == "");
      }
    }
  }
}

TEST_CASE_TEMPLATE("kernels: every orientation is exact, aligned or not", T, ALL_TYPES) {
  Random random(2);
  const cq::Stream stream = shared_context().device(0);
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) {
      for (const Index margin : {0, 1}) {
        const ProductCase test{full_or_light(144, 16),
                               full_or_light(136, 24),
                               full_or_light(72, 8),
                               resident(),
                               {Orientation(a), Orientation(b)},
                               2,
                               static_cast<double>(margin),
                               margin};
        CHECK(run_guarded<T>(stream, test, random) == "");
      }
    }
  }
}

TEST_CASE_TEMPLATE("kernels: long, wide and deep products are exact", T, ALL_TYPES) {
  Random random(3);
  const Index far = full_or_light(5003, 301);
  for (const auto& [m, n, k] : {std::array<Index, 3>{far, 5, 9}, {3, far, 7}, {9, 7, 4 * far}, {1, 1, far}}) {
    CHECK(run_guarded<T>(shared_context().device(0), random_case(random, m, n, k, resident()), random) == "");
  }
}

TEST_CASE_TEMPLATE("a product of many blocks of rows is exact, with b in either order", T, float,
                   std::complex<double>) {
  Random random(12);
  for (const Orientation b : {Orientation(0), Orientation(1)}) {
    const ProductCase test{
        full_or_light(7301, 40), 11, full_or_light(270, 9), resident(), {Orientation(0), b}, 2, -1, 1};
    CHECK(run_guarded<T>(shared_context().device(0), test, random) == "");
  }
}

TEST_CASE_TEMPLATE("kernels: 16-bit inputs may have a float output", T, cq::half, cq::bfloat16) {
  Random random(4);
  for (const cq::Stream& stream : {cq::Stream(shared_context()), splitting(32)}) {
    CHECK(run_guarded<T, float>(stream, random_case(random, 45, 37, full_or_light(1001, 70), resident()),
                                random) == "");
  }
}

TEST_CASE_TEMPLATE("any placement, orientation, split and tile gives the exact product", T, ALL_TYPES) {
  Random random(5);
  const std::vector<cq::Placement> placements = placements_of(shared_context());
  std::vector<Home> homes(placements.begin(), placements.end());
  homes.emplace_back();
  for (Index round = 0; round < full_or_light(30, 6); ++round) {
    const ProductCase test =
        random_case(random, random.between(1, 90), random.between(1, 90), random.between(1, 90),
                    {random.pick(homes), random.pick(homes), random.pick(homes)});
    const auto stream = random.pick<cq::Stream>(
        {shared_context(), splitting(), splitting(24), shared_context().devices().back()});
    CHECK(run_guarded<T>(stream, test, random) == "");
  }
}

TEST_CASE_TEMPLATE("an odd-sized product that is split by force runs on every device", T, float, double) {
  const cq::Context& context = shared_context();
  Random random(6);
  const cq::Statistics before = context.statistics();
  const ProductCase test{
      full_or_light(331, 61), full_or_light(277, 47), full_or_light(203, 33), resident(), {}, 2, -1};
  CHECK(run_guarded<T>(splitting(), test, random) == "");
  double flops = 0;
  for (std::size_t device = 0; device < before.devices.size(); ++device) {
    const double share = context.statistics().devices[device].flops - before.devices[device].flops;
    CHECK(share > 0);
    flops += share;
  }
  CHECK(flops == static_cast<double>(2 * test.m * test.n * test.k));
}

TEST_CASE_TEMPLATE("beta == 0 leaves the output unread, and alpha == 0 the inputs", T, ALL_TYPES) {
  const cq::Device device = shared_context().device(0);
  for (const cq::Stream& stream : {cq::Stream(device), splitting()}) {
    for (const Index n : {32, 33}) {
      const auto ones = filled(device, n, n, T(1));
      const auto c = filled(device, n, n, T(NAN));
      cq::gemm(stream, ones, ones, c);
      CHECK(all_equal(c, T(static_cast<float>(n))));
    }
    const auto nans = filled(device, 5, 5, T(NAN));
    const auto c = filled(device, 5, 5, T(3));
    cq::gemm(stream, 0, nans, nans, 2, c);
    CHECK(all_equal(c, T(6)));
    cq::gemm(stream, 1, nans.block(0, 0, 5, 0), cq::Matrix<T>(device, 0, 5), 2, c);
    CHECK(all_equal(c, T(12)));
    cq::gemm(stream, 0, c, c, 0, nans);
    CHECK(all_equal(nans, T(0)));
  }
}

TEST_CASE_TEMPLATE("rounding errors stay within the bound of the type", T, float, double, std::complex<float>,
                   std::complex<double>) {
  using Wide = std::complex<long double>;
  const Index m = 37;
  const Index n = 29;
  const Index k = full_or_light(700, 50);
  Random random(7);
  const auto reals = [&](Index rows, Index cols) {
    auto twin = Twin<T>::make(shared_context().device(0), rows, cols);
    std::vector<Value> values(static_cast<std::size_t>(rows * cols));
    std::ranges::generate(values, [&] { return Value(narrow<T>(Value{random.real(), random.real()})); });
    twin.write(values);
    return twin;
  };
  const double unit = std::numeric_limits<decltype(std::abs(T()))>::epsilon() / 2;
  for (const cq::Stream& stream : {cq::Stream(shared_context()), splitting(128)}) {
    const auto a = reals(m, k);
    const auto b = reals(k, n);
    const auto c = reals(m, n);
    cq::gemm(stream, 1.5, a.matrix, b.matrix, -0.75, c.matrix);
    const std::vector<Value> result = widen(c.matrix.read());
    long double worst = 0;
    for (Index i = 0; i < m * n; ++i) {
      Wide exact = -0.75L * Wide(c.model.get(i % m, i / m));
      long double scale = std::abs(exact);
      for (Index term = 0; term < k; ++term) {
        const Wide product = 1.5L * Wide(a.model.get(i % m, term)) * Wide(b.model.get(term, i / m));
        exact += product;
        scale += std::abs(product);
      }
      worst = std::max(worst, std::abs(Wide(result[static_cast<std::size_t>(i)]) - exact) / scale);
    }
    CHECK(worst <= static_cast<double>(k + 2) * unit);
    // Random errors add up as a square root, so this tighter bound catches inputs that were rounded.
    CHECK(worst <= std::sqrt(static_cast<double>(k)) * unit);
  }
}

TEST_CASE("a call repeats bit for bit") {
  const cq::Device device = shared_context().device(0);
  Random random(8);
  const Index k = full_or_light(20000, 300);
  std::vector<float> values(static_cast<std::size_t>(20 * k));
  std::ranges::generate(values, [&] { return static_cast<float>(random.real()); });
  const auto a = cq::borrow(values.data(), 20, k).clone(device);
  const cq::Matrix<float> first(device, 20, 20);
  const cq::Matrix<float> second(device, 20, 20);
  cq::gemm(device, a, a.t(), first);
  cq::gemm(device, a, a.t(), second);
  CHECK(first.read() == second.read());
}

TEST_CASE("tf32 is exact on inputs that fit its 11 bits") {
  Random random(9);
  const cq::Stream stream(shared_context(), {.math = cq::Math::tf32});
  for (const Index size : {Index{33}, full_or_light(272, 40)}) {
    CHECK(run_guarded<float>(stream, random_case(random, size, size, size, resident()), random) == "");
  }
}

TEST_CASE("tf32 is exact in each orientation, aligned or not") {
  for (const Index margin : {0, 1, 4}) {
    check_tf32_in_each_orientation(full_or_light(172, 12), full_or_light(136, 8), 44, margin);
    check_tf32_in_each_orientation(20, 12, full_or_light(9000, 40), margin);
  }
}

TEST_CASE("tf32 is exact on a batch in each orientation") {
  Random random(9);
  const cq::Stream stream(shared_context(), {.math = cq::Math::tf32});
  constexpr Index count = 3;
  const Index size = full_or_light(76, 8);
  const auto make = [&] {
    return Twin<float>::make(shared_context().device(0), size, size * count).randomize(random);
  };
  const auto turned = [](const auto& operand, bool turns) { return turns ? operand.t() : operand; };
  for (const bool turns_a : {false, true}) {
    for (const bool turns_b : {false, true}) {
      const Twin<float> a = make(), b = make(), c = make();
      cq::gemm(stream, 2, turned(cq::Batch<float>(a.matrix, count), turns_a),
               turned(cq::Batch<float>(b.matrix, count), turns_b), 1, cq::Batch<float>(c.matrix, count));
      for (Index i = 0; i < count; ++i) {
        const auto one = [&](const Twin<float>& twin) { return twin.model.block(0, i * size, size, size); };
        model_gemm(2, turned(one(a), turns_a), turned(one(b), turns_b), 1, one(c));
      }
      CHECK(c.mismatch() == "");
    }
  }
}

TEST_CASE("tf32 is exact with more of the widest tiles than compute units" * doctest::test_suite("large")) {
  check_tf32_in_each_orientation(4084, 2044, 100, 0);
}

TEST_CASE("diagonals and strided or reversed vectors are operands too") {
  Random random(10);
  for (const cq::Placement& placement : placements_of(shared_context())) {
    const auto store = Twin<double>::make(placement, 40, 40).randomize(random);
    const auto matrix = Twin<double>::make(placement, 13, 13).randomize(random);
    const auto x = store.diagonal().slice(38, 13, -3);
    const auto y = store.t().block(0, 20, 40, 1).slice(1, 13, 1);
    const auto z = store.block(0, 39, 39, 1).slice(37, 13, -2);
    twin_gemm(splitting(), 1, matrix, x, 2, y);
    twin_gemm(shared_context(), 1, y.t(), matrix, -1, z.t());
    twin_gemm(shared_context(), 1, x, y.t(), 1, matrix);
    CHECK(store.mismatch() == "");
    CHECK(matrix.mismatch() == "");
  }
}

TEST_CASE("wide gaps between the matrices of a batch stay on the host") {
  const cq::Context& context = shared_context();
  constexpr Index count = 4;
  constexpr Index width = 16384;
  const auto a = filled(cq::pinned(context), 64, count * width, 1.0);
  const auto b = filled(context.device(0), 4, count * 4, 1.0);
  const cq::Matrix<double> c(context.device(0), 64, count * 4);
  const Index before = context.statistics().uploaded_bytes;
  cq::gemm(context, 1, cq::Batch<double>(a, count).block(0, 0, 64, 4), cq::Batch<double>(b, count), 0,
           cq::Batch<double>(c, count));
  CHECK(all_equal(c, 4.0));
  CHECK(context.statistics().uploaded_bytes - before == count * 64 * 4 * 8);
}

TEST_CASE_TEMPLATE("kernels: a batch equals its products one by one", T, ALL_TYPES) {
  Random random(11);
  const std::vector<cq::Placement> placements = placements_of(shared_context());
  for (Index round = 0; round < full_or_light(8, 2); ++round) {
    const Index count = random.between(1, full_or_light(40, 5));
    const Index size = round == 0 ? 32 : random.between(3, 40);
    const Index used = round % 2 == 0 ? size : size - 2;  // leaves gaps between the matrices
    const auto make = [&] {
      return Twin<T>::make(round < 2 ? placements[0] : random.pick(placements), size, size * count)
          .randomize(random);
    };
    const std::array<Twin<T>, 3> all{make(), make(), make()};
    const auto batch = [&](const Twin<T>& twin) {
      return cq::Batch<T>(twin.matrix, count).block(0, size - used, used, used);
    };
    cq::gemm(round < 2 ? cq::Stream(shared_context()) : splitting(round % 3 * 16), 2, batch(all[0]).h(),
             batch(all[1]), round % 3, batch(all[2]).t());
    for (Index i = 0; i < count; ++i) {
      const auto one = [&](const Twin<T>& twin) {
        return twin.model.block(0, (i + 1) * size - used, used, used);
      };
      model_gemm(2, one(all[0]).h(), one(all[1]), static_cast<double>(round % 3), one(all[2]).t());
    }
    CHECK(all[2].mismatch() == "");
  }
}

TEST_CASE_TEMPLATE("the Gram matrix of a tall spread matrix moves only partial sums", T, float,
                   std::complex<double>) {
  const cq::Context& context = shared_context();
  const Index devices = std::ssize(context.devices());
  Random random(13);
  const auto a =
      Twin<T>::make(cq::spread(context, {.axis = cq::Axis::rows, .block = full_or_light(4096, 512)}),
                    full_or_light(30001, 3001), 9)
          .randomize(random);
  for (const Value beta : {Value(0), Value(2, -1)}) {
    const auto c = Twin<T>::make(context.device(0), 9, 9, NAN);
    if (beta != 0.0) c.randomize(random);
    const auto moved = [&] {
      context.wait();
      const cq::Statistics now = context.statistics();
      return now.migrated_bytes + now.staged_bytes + now.uploaded_bytes + now.downloaded_bytes;
    };
    const Index before = moved();
    twin_gemm(cq::Stream(context, {.split = cq::Split::always, .reproducible = true}), {1, 2}, a.h(), a, beta,
              c.h());
    if (has_equal_devices(context))
      CHECK(moved() - before <= (devices + 2) * 81 * static_cast<Index>(sizeof(T)));
    CHECK(c.mismatch() == "");
  }
}

TEST_CASE("pageable operands of many chunks arrive whole") {
  const cq::Context& context = shared_context();
  const Index rows = full_or_light(2503, 50);
  std::vector<double> values(static_cast<std::size_t>(rows * 1009));
  std::iota(values.begin(), values.end(), 0.0);
  const auto host = cq::borrow(values.data(), rows, 1009);
  CHECK(host.clone(context.device(0)).read() == values);
  CHECK(host.t().clone(context.devices().back()).t().read() == values);
}

TEST_CASE("progress rises to 1, and its callback may not enqueue or wait") {
  const cq::Context& context = shared_context();
  const auto ones = filled(context.device(0), 48, 48, 1.0F);
  const cq::Matrix<float> c(context.device(0), 48, 48);
  std::vector<double> fractions;
  Index refusals = 0;
  const auto record = [&, held = ones](const cq::Progress& progress) {
    fractions.push_back(progress.routine == "gemm" ? progress.fraction : NAN);
    refusals += error_of([&] { cq::gemm(context, held, held, c); }).has_value();
    refusals += error_of([&] { context.wait(); }).has_value();
    refusals += error_of([&] { c.read(); }).has_value();
  };
  // The stream's last handle waits for the call.
  cq::gemm(cq::Stream(context, {.split = cq::Split::always, .tile = 16, .progress = record}), ones, ones, c);
  REQUIRE(fractions.size() >= 27);
  CHECK(std::ranges::adjacent_find(fractions, std::greater_equal()) == fractions.end());
  CHECK(fractions.front() > 0);
  CHECK(fractions.back() == 1);
  CHECK(refusals == 3 * std::ssize(fractions));
  CHECK(all_equal(c, 48));
}

TEST_CASE("plan_gemm names the devices, tiles, bytes and time, and runs nothing") {
  const cq::Context& context = shared_context();
  const cq::Matrix<double> a(cq::pinned(context), 64, 32);
  const cq::Matrix<double> c(context.device(0), 64, 64);
  const Index launches = context.statistics().launches;
  const cq::Plan plan = cq::plan_gemm(splitting(), 2.0, a, a.t(), 0.0, c);
  CHECK(plan.devices().size() == context.devices().size());
  CHECK(plan.estimated_seconds() > 0);
  const std::string text = (std::ostringstream() << plan).str();
  for (const char* word : {"m = 64, n = 64, k = 32", "device 0", "tile", "uploaded", "estimated time"}) {
    CHECK_MESSAGE(text.find(word) != std::string::npos, text);
  }
  CHECK(context.statistics().launches == launches);
  CHECK(cq::plan_gemm(context, c.block(0, 0, 8, 8), c.block(8, 0, 8, 8), c.block(16, 0, 8, 8)).devices() ==
        std::vector<std::size_t>{0});
}

TEST_SUITE_END();
