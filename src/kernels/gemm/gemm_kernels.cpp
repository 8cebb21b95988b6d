#include "kernels/gemm/gemm_kernels.hpp"

#include "core/log.hpp"
#include "kernels/blas/copy.hpp"
#include "kernels/blas/gemv.hpp"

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
    product.band = product.band.transposed();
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
          .band = product.band,
          .math = product.math};
}

// Halves the batch, or else the longest extent. Nothing if the problem is too small to gain by it.
std::optional<std::array<GemmProblem, 2>> halves_of(const GemmProblem& problem) {
  constexpr std::int64_t unit = 16;
  std::array<Range, 4> first{{{0, problem.batch}, {0, problem.m}, {0, problem.n}, {0, problem.k}}};
  std::array<Range, 4> second = first;
  // A 16-bit output would be rounded twice if k were cut.
  const auto longest =
      std::max_element(first.begin() + 1, first.end() - (size_of(problem.output) == 2 ? 1 : 0));
  if (problem.batch == 1 && longest->end <= unit) return std::nullopt;
  const std::size_t axis = problem.batch > 1 ? 0 : static_cast<std::size_t>(longest - first.begin());
  first[axis].end = second[axis].begin = round_up(first[axis].end / 2, axis == 0 ? 1 : unit);
  return {{problem.part({first[0], first[1], first[2]}, first[3]),
           problem.part({second[0], second[1], second[2]}, second[3])}};
}

}  // namespace

GemmProblem GemmProblem::part(const Box& box, Range terms) const {
  GemmProblem result = *this;
  const auto move = [&](DeviceMatrix& matrix, Range rows, Range cols) {
    matrix.offset += box.batch.begin * matrix.batch_stride + rows.begin * matrix.row_stride +
                     cols.begin * matrix.col_stride;
  };
  move(result.a, box.rows, terms);
  move(result.b, terms, box.cols);
  move(result.c, box.rows, box.cols);
  result.batch = box.batch.size();
  result.m = box.rows.size();
  result.n = box.cols.size();
  result.k = terms.size();
  result.band = band.within({box.rows, box.cols});
  if (terms.begin > 0) result.beta = 1;
  return result;
}

double GemmKernels::flops_per_second(ElementType type) const {
  return best_family(type, Math::full).flops_per_second(device_.properties, type);
}

double GemmKernels::gain(const GemmProblem& problem) const {
  return problem.math == Math::emulated ? emulator_.gain(problem, best_family(problem.type, Math::full)) : 1;
}

std::string GemmKernels::describe_emulation(const GemmProblem& problem) const {
  return emulator_.describe(problem, best_family(problem.type, Math::full));
}

// Emulation waits for a product that gains by it. Only when it is forced does it run on PoCL, where kernels
// must be built before the call returns.
void GemmKernels::prepare(Precision precision) {
  prepare_family(precision);
  if (precision.math != Math::emulated || !emulator_.is_forced()) return;
  // The launch meets any failure again, and knows what to do.
  failure_of([&] { emulator_.prepare(precision.input, family_for(precision.input)); });
}

void GemmKernels::prepare_family(Precision precision) {
  const ElementType input = precision.input;
  Choice& choice = choice_for(precision);
  if (choice.family != nullptr) return;
  const std::lock_guard lock(choice.mutex);
  while (choice.family == nullptr) {
    if (choice.unusable) choice.unusable->raise();
    const GemmFamily& family = choice.portable_only ? portable_gemm : best_family(input, precision.math);
    const auto launch = [&](DeviceLauncher& launcher, const GemmProblem& problem) {
      launcher.retry_refused([&] { family.launch(launcher, problem); });
    };
    if (const auto defect = find_defect(device_, transfers_, family.name, launch, precision)) {
      give_way(choice, family, *defect);
    } else {
      choice.tuned.adopt(tuning_, device_, family, input, [&](const GemmLaunch& tuned) {
        return find_defect(device_, transfers_, family.name, tuned, precision);
      });
      choice.family = &family;
      log(LogLevel::info, "{} multiplies {} with the {} kernels", device_.name.text, name_of(input),
          family.name);
    }
  }
}

void GemmKernels::launch(DeviceLauncher& launcher, const BlockProduct& product) {
  const GemmProblem problem = as_problem(product);
  const bool is_real = !launcher.is_precompiling();
  if (problem.k == 0)
    return launcher.retry_refused(
        [&] { launch_scale(launcher, is_real ? problem : GemmProblem{.type = problem.output}); });
  if (!is_real && product.is_gemv)
    return launcher.retry_refused([&] { launch_gemv(launcher, {.type = problem.type, .n = 1}); });
  if (!is_real) return prepare({problem.type, problem.output, problem.math});
  launch_in_parts(launcher, problem, product.is_gemv);
  device_.flops += problem.flops();
}

// A problem that would run too long, or that finds no room for its scratch, is halved.
void GemmKernels::launch_in_parts(DeviceLauncher& launcher, const GemmProblem& problem, bool is_gemv) {
  if (!problem.band.meets({{0, problem.m}, {0, problem.n}})) return;
  if (const auto halves = !is_gemv && runs_too_long(problem) ? halves_of(problem) : std::nullopt) {
    for (const GemmProblem& half : *halves) launch_in_parts(launcher, half, is_gemv);
    return;
  }
  const std::int64_t writes = launcher.writes();
  const auto failure = failure_of([&] {
    is_gemv ? launcher.retry_refused([&] { launch_gemv(launcher, problem); })
            : launch_family(launcher, problem);
  });
  if (!failure) return;
  // With a status, the driver has refused, and a plain retry may do.
  const bool lacks_scratch = failure->kind == ErrorKind::out_of_memory && failure->status == 0;
  const auto halves = halves_of(problem);
  if (!lacks_scratch || launcher.writes() > writes || !halves) failure->raise();
  for (const GemmProblem& half : *halves) launch_in_parts(launcher, half, is_gemv);
}

// The rate is modelled, since a cut that followed a measurement would change the result's bits from call to
// call.
bool GemmKernels::runs_too_long(const GemmProblem& problem) {
  const Precision precision{problem.type, problem.output, problem.math};
  prepare_family(precision);
  const GemmFamily* family = choice_for(precision).family;
  // A small matrix takes as long as a whole tile.
  GemmProblem tiled = problem;
  for (std::int64_t* extent : {&tiled.m, &tiled.n, &tiled.k}) *extent = std::max<std::int64_t>(*extent, 32);
  return tiled.flops() >
         (family != nullptr ? *family : portable_gemm).flops_per_second(device_.properties, problem.type) *
             device_.properties.longest_launch();
}

void GemmKernels::launch_family(DeviceLauncher& launcher, const GemmProblem& problem) {
  const Precision precision{problem.type, problem.output, problem.math};
  Choice& choice = choice_for(precision);
  const std::int64_t writes = launcher.writes();
  while (true) {
    prepare_family(precision);
    const GemmFamily* family = choice.family;
    if (family == nullptr) continue;  // another thread has just given up on it
    if (problem.math == Math::emulated && emulator_.try_launch(launcher, problem, *family)) return;
    if (choice.tuned.try_launch(launcher, problem)) return;
    const auto failure =
        failure_of([&] { launcher.retry_refused([&] { family->launch(launcher, problem); }); });
    if (!failure) return;
    // A family builds some variants only when a shape first needs them.
    if (!failure->refuses_kernel() || launcher.writes() > writes) failure->raise();
    const std::lock_guard lock(choice.mutex);
    if (choice.family == family) give_way(choice, *family, *failure);
  }
}

const GemmFamily& GemmKernels::family_for(ElementType type) {
  prepare_family({type, type});
  return *choice_for({type, type}).family;
}

GemmKernels::Choice& GemmKernels::choice_for(Precision precision) {
  const bool is_plain = precision.input == precision.output && precision.math != Math::tf32;
  return choices_[static_cast<std::size_t>(precision.input)][is_plain ? 0 : 1];
}

const GemmFamily& GemmKernels::best_family(ElementType type, Math math) const {
  for (const GemmFamily* family : {&nvidia_gemm, &cpu_gemm}) {
    if (!portable_only_ && family->suits(device_.properties, type, math)) return *family;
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

}  // namespace clquilt::detail
