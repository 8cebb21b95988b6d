#include "tuner/device_arena.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/log.hpp"
#include "kernels/gemm/tuned_gemm.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t max_size = 4096;
constexpr double max_product_seconds = 0.2;
// Long enough to hide the cost of a launch and a wait.
constexpr double least_sample_seconds = 0.04;
// Sums of max_size such products stay exact in float.
constexpr int largest_value = 16;

std::int64_t choose_size(const DeviceState& device, const GemmFamily& family, ElementType type) {
  const auto fits = [&](std::int64_t size) {
    const std::int64_t bytes = size * size * size_of(type);
    const double flops = flops_per_term(type) * std::pow(size, 3);
    return size <= max_size && bytes <= device.properties.info.max_allocation &&
           4 * bytes <= device.pool.limit() &&
           flops <= max_product_seconds * family.flops_per_second(device.properties, type);
  };
  std::int64_t size = least_tuned_extent(device.properties.info.kind);
  while (fits(2 * size)) size *= 2;
  return size;
}

void fill_at_random(HostValues& values, std::mt19937& generator) {
  std::uniform_int_distribution<int> integers(-largest_value, largest_value);
  const auto draw = [&] { return static_cast<double>(integers(generator)); };
  for (std::int64_t col = 0; col < values.block().cols; ++col) {
    for (std::int64_t row = 0; row < values.block().rows; ++row) values.set(row, col, {draw(), draw()});
  }
}

}  // namespace

DeviceArena::DeviceArena(DeviceState& device, Transfers& transfers, const GemmFamily& family,
                         ElementType type, double deadline)
    : device_(device),
      transfers_(transfers),
      family_(family),
      type_(type),
      deadline_(deadline),
      size_(choose_size(device, family, type)),
      values_(type, size_, size_) {
  std::mt19937 generator(1);
  for (HeldBlock* operand : {&a_, &b_, &c_}) {
    *operand = allocate_tile(device, values_.block());
    fill_at_random(values_, generator);
    transfers_.copy_by_host(values_.block(), operand->block);
  }
  expected_ = results_of(family.launch);
  const double seconds = run(family.launch, whole_product(), 1);
  repeats_ = static_cast<int>(std::min(std::ceil(least_sample_seconds / seconds), 1000.0));
}

std::optional<std::string> DeviceArena::find_defect(const Parameters& candidate) {
  std::array<std::size_t, 2> results{};
  const auto failure =
      failure_of([&] { results = results_of(tuned_launch(candidate, device_.properties, type_)); });
  if (failure) {
    if (!failure->refuses_kernel()) failure->raise();
    return failure->message.substr(0, failure->message.find('\n'));
  }
  if (results != expected_) return "its product is wrong";
  return std::nullopt;
}

double DeviceArena::time(const std::optional<Parameters>& candidate) {
  return run(candidate ? tuned_launch(*candidate, device_.properties, type_) : family_.launch,
             whole_product(), repeats_);
}

double DeviceArena::seconds_left() const { return deadline_ - elapsed_seconds(); }

GemmProblem DeviceArena::whole_product() const {
  GemmProblem problem = square_problem(type_, size_);
  problem.a = {.buffer = a_.block.buffer, .col_stride = size_};
  problem.b = {.buffer = b_.block.buffer, .col_stride = size_};
  problem.c = {.buffer = c_.block.buffer, .col_stride = size_};
  return problem;
}

// All that the whole product leaves out: edges, odd offsets, transposes, conjugation and a sum with c.
GemmProblem DeviceArena::ragged_product() const {
  GemmProblem problem = whole_product();
  problem.m -= 37;
  problem.n -= 59;
  problem.k -= 21;
  problem.beta = -1;
  problem.c.offset = 1;
  for (DeviceMatrix* input : {&problem.a, &problem.b}) {
    std::swap(input->row_stride, input->col_stride);
    input->offset = 3;
    input->conjugated = is_complex(type_);
  }
  return problem;
}

double DeviceArena::run(const GemmLaunch& launch, const GemmProblem& problem, int repeats) {
  CommandList commands;
  DeviceLauncher launcher(device_, commands);
  const double start = elapsed_seconds();
  for (int repeat = 0; repeat < repeats; ++repeat) launch(launcher, problem);
  commands.wait();
  return (elapsed_seconds() - start) / repeats;
}

std::array<std::size_t, 2> DeviceArena::results_of(const GemmLaunch& launch) {
  std::string result(static_cast<std::size_t>(values_.block().bytes()), '\0');
  const auto hash_after = [&](const GemmProblem& problem) {
    // Without this, a candidate that wrote nothing would pass on the result of the one before it.
    transfers_.copy_by_host(values_.block(), c_.block);
    run(launch, problem, 1);
    transfers_.copy_by_host(c_.block,
                            host_block(type_, reinterpret_cast<std::byte*>(result.data()), size_, size_));
    return std::hash<std::string>()(result);
  };
  return {hash_after(whole_product()), hash_after(ragged_product())};
}

}  // namespace clquilt::detail
