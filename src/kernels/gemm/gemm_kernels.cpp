#include "kernels/gemm/gemm_kernels.hpp"

#include "core/log.hpp"
#include "kernels/blas/copy.hpp"
#include "kernels/blas/gemv.hpp"
#include "storage/host_values.hpp"

namespace clquilt::detail {
namespace {

// Along an axis of one element any stride will do, so a strided line passes as a matrix with a unit stride.
DeviceMatrix as_device_matrix(const BatchedBlock& operand) {
  const Block& block = operand.block;
  DeviceMatrix matrix{block.buffer,     block.offset,         block.rows > 1 ? block.row_stride : 1,
                      block.col_stride, operand.batch_stride, block.conjugated};
  if (block.cols == 1) matrix.col_stride = matrix.column_major() ? std::max(block.col_stride, block.rows) : 1;
  return matrix;
}

// Reduces a product to what the families take: an output that is column-major and not conjugated.
GemmProblem as_problem(BlockProduct product) {
  if (!as_device_matrix(product.c).column_major()) {
    std::swap(product.a, product.b);
    for (BatchedBlock* operand : {&product.a, &product.b, &product.c})
      operand->block = operand->block.transposed();
  }
  if (product.c.block.conjugated) {
    product.alpha = std::conj(product.alpha);
    product.beta = std::conj(product.beta);
    for (Block* block : {&product.a.block, &product.b.block, &product.c.block})
      block->conjugated = !block->conjugated;
  }
  return {.type = product.a.block.type,
          .output = product.c.block.type,
          .m = product.c.block.rows,
          .n = product.c.block.cols,
          .k = product.a.block.cols,
          .alpha = product.alpha,
          .a = as_device_matrix(product.a),
          .b = as_device_matrix(product.b),
          .beta = product.beta,
          .c = as_device_matrix(product.c),
          .batch = product.batch,
          .allow_tf32 = product.allow_tf32};
}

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

double GemmKernels::flops_per_second(ElementType type) const {
  return best_family(type).flops_per_second(device_.properties, type);
}

void GemmKernels::prepare(Precision precision) {
  const ElementType input = precision.input;
  Choice& choice = choice_for(precision);
  if (choice.family != nullptr) return;
  const std::lock_guard lock(choice.mutex);
  while (choice.family == nullptr) {
    if (choice.unusable) choice.unusable->raise();
    const GemmFamily& family = choice.portable_only ? portable_gemm : best_family(input);
    if (const auto defect = find_defect(family, family.launch, precision)) {
      give_way(choice, family, *defect);
    } else {
      choice.tuned.adopt(tuning_, device_, family, input,
                         [&](const GemmLaunch& tuned) { return find_defect(family, tuned, precision); });
      choice.family = &family;
      log(LogLevel::info, "{} multiplies {} with the {} kernels", device_.name.text, name_of(input),
          family.name);
    }
  }
}

void GemmKernels::launch(DeviceLauncher& launcher, const BlockProduct& product) {
  const GemmProblem problem = as_problem(product);
  if (problem.k == 0) return launch_scale(launcher, problem);
  const Precision precision{problem.type, problem.output, problem.allow_tf32};
  Choice& choice = choice_for(precision);
  if (product.is_gemv) launch_gemv(launcher, problem);
  while (!product.is_gemv) {
    prepare(precision);
    const GemmFamily* family = choice.family;
    if (family == nullptr) continue;  // another thread has just given up on it
    if (choice.tuned.try_launch(launcher, problem)) break;
    const auto failure = failure_of([&] { family->launch(launcher, problem); });
    if (!failure) break;
    // A family builds some variants only when a shape first needs them.
    if (!failure->is_build_failure() || launcher.wrote_output()) failure->raise();
    const std::lock_guard lock(choice.mutex);
    if (choice.family == family) give_way(choice, *family, *failure);
  }
  device_.flops += flops_per_term(problem.type) *
                   Box{{0, problem.m}, {0, problem.n}, {0, problem.k}}.volume() *
                   static_cast<double>(problem.batch);
}

const GemmFamily& GemmKernels::family_for(ElementType type) {
  prepare({type, type});
  return *choice_for({type, type}).family;
}

GemmKernels::Choice& GemmKernels::choice_for(Precision precision) {
  const bool is_plain = precision.input == precision.output && !precision.allow_tf32;
  return choices_[static_cast<std::size_t>(precision.input)][is_plain ? 0 : 1];
}

const GemmFamily& GemmKernels::best_family(ElementType type) const {
  for (const GemmFamily* family : {&nvidia_gemm, &cpu_gemm}) {
    if (!portable_only_ && family->suits(device_.properties, type)) return *family;
  }
  return portable_gemm;
}

void GemmKernels::give_way(Choice& choice, const GemmFamily& family, const Failure& cause) {
  choice.family = nullptr;
  if (&family == &portable_gemm) {
    choice.unusable = cause;
    return;
  }
  choice.portable_only = true;
  log(LogLevel::warning, "the {} kernels give way to the portable ones: {}", family.name, cause.message);
}

// A fault of the device itself says nothing about the family, and is thrown instead.
std::optional<Failure> GemmKernels::find_defect(const GemmFamily& family, const GemmLaunch& launch,
                                                Precision precision) {
  const ElementType input = precision.input;
  const ElementType output = precision.output;
  constexpr std::int64_t m = 67;
  constexpr std::int64_t n = 35;
  constexpr std::int64_t k = 19;
  HostValues a(input, m, k);
  HostValues b(input, k, n);
  HostValues c(output, m, n);
  HostValues result(output, m, n);
  std::vector<HeldBlock> tiles;
  for (HostValues* values : {&a, &b, &c}) {
    fill_with_pattern(*values, std::ssize(tiles));
    tiles.push_back(allocate_tile(device_, values->block()));
    transfers_.copy_by_host(values->block(), tiles.back().block);
  }

  CommandList commands;
  DeviceLauncher launcher(device_, commands);
  if (auto failure = failure_of([&] {
        launch(launcher,
               as_problem(
                   {2, {tiles[0].block}, {tiles[1].block}, -1, {tiles[2].block}, 1, precision.allow_tf32}));
      })) {
    // A driver may also refuse the work-group size, once it knows the kernel's registers.
    if (failure->is_build_failure() || failure->status == CL_INVALID_WORK_GROUP_SIZE) return failure;
    failure->raise();
  }
  commands.wait();
  transfers_.copy_by_host(tiles[2].block, result.block());

  for (std::int64_t col = 0; col < n; ++col) {
    for (std::int64_t row = 0; row < m; ++row) {
      std::complex<double> expected = -c.get(row, col);
      for (std::int64_t term = 0; term < k; ++term) expected += 2.0 * a.get(row, term) * b.get(term, col);
      if (result.get(row, col) == expected) continue;
      return Failure{ErrorKind::device_failure,
                     fmt::format("the {} kernels give a wrong {} product on {}", family.name, name_of(input),
                                 device_.name.text),
                     0, device_.index()};
    }
  }
  return std::nullopt;
}

}  // namespace clquilt::detail
