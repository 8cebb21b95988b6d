#include "kernels/gemm/trial.hpp"

#include <fmt/core.h>

#include "storage/host_values.hpp"

namespace clquilt::detail {
namespace {

// Small integers, whose products are exact in every type.
void fill_with_pattern(HostValues& values, std::int64_t seed) {
  for (std::int64_t col = 0; col < values.block().cols; ++col) {
    for (std::int64_t row = 0; row < values.block().rows; ++row) {
      const std::int64_t mixed = (row * 31 + col * 17 + seed) * (row + 3 * col + 7) % 101;
      values.set(row, col, {static_cast<double>(mixed % 4 - 1), static_cast<double>(mixed % 3 - 1)});
    }
  }
}

}  // namespace

std::optional<Failure> find_defect(DeviceState& device, Transfers& transfers, std::string_view name,
                                   const std::function<void(DeviceLauncher&, const GemmProblem&)>& launch,
                                   Precision precision, TrialShape shape) {
  const ElementType input = precision.input;
  const ElementType output = precision.output;
  const std::int64_t m = shape.m, n = shape.n, k = shape.k;
  HostValues a(input, m, k);
  HostValues b(input, k, n);
  HostValues c(output, m, n);
  HostValues result(output, m, n);
  std::vector<HeldBlock> tiles;
  for (HostValues* values : {&a, &b, &c}) {
    fill_with_pattern(*values, std::ssize(tiles));
    for (std::int64_t row = 128; values == &a && row < m; ++row) a.set(row, row % k, 4097);
    tiles.push_back(allocate_tile(device, values->block()));
    transfers.copy_by_host(values->block(), tiles.back().block);
  }

  CommandList commands;
  DeviceLauncher launcher(device, commands);
  if (auto failure = failure_of([&] {
        const auto matrix = [&](std::size_t index) {
          return DeviceMatrix{.buffer = tiles[index].block.buffer,
                              .col_stride = tiles[index].block.col_stride};
        };
        launch(launcher, {.type = input,
                          .output = output,
                          .m = m,
                          .n = n,
                          .k = k,
                          .alpha = 2,
                          .a = matrix(0),
                          .b = matrix(1),
                          .beta = -1,
                          .c = matrix(2),
                          .math = precision.math});
      })) {
    if (failure->refuses_kernel()) return failure;
    failure->raise();
  }
  commands.wait();
  transfers.copy_by_host(tiles[2].block, result.block());

  for (std::int64_t col = 0; col < n; ++col) {
    for (std::int64_t row = 0; row < m; ++row) {
      std::complex<double> expected = -c.get(row, col);
      for (std::int64_t term = 0; term < k; ++term) expected += 2.0 * a.get(row, term) * b.get(term, col);
      if (result.get(row, col) == expected) continue;
      return Failure{
          ErrorKind::device_failure,
          fmt::format("the {} kernels give a wrong {} product on {}", name, name_of(input), device.name.text),
          0, device.index()};
    }
  }
  return std::nullopt;
}

}  // namespace clquilt::detail
