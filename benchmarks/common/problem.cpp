#include "common/problem.hpp"

#include "common/failure.hpp"

#include <unistd.h>

#include <utility>

namespace bench {
namespace {

Operand stored(Transpose transpose, std::int64_t rows, std::int64_t cols, bool odd_view) {
  if (transpose != Transpose::none) std::swap(rows, cols);
  if (odd_view) return {transpose, rows, cols, 1, (rows + 2) | 1};
  return {transpose, rows, cols, 0, rows};
}

// Products of extents are taken in double, where no size that a user can ask for overflows.
double product(std::int64_t first, std::int64_t second, std::int64_t third) {
  return static_cast<double>(first) * static_cast<double>(second) * static_cast<double>(third);
}

}  // namespace

Operand Problem::a() const { return stored(orientation.a, m, k, odd_view); }
Operand Problem::b() const { return stored(orientation.b, k, n, odd_view); }
Operand Problem::c() const { return stored(Transpose::none, m, n, odd_view); }

double Problem::flops() const {
  return (facts(type).parts == 2 ? 8 : 2) * product(m, n, k) * static_cast<double>(batch);
}

std::string letters(Orientation orientation) {
  return {static_cast<char>(orientation.a), static_cast<char>(orientation.b)};
}

std::string describe(const Problem& problem) {
  std::string text = fmt::format("{} {} {} x {} x {}", facts(problem.type).name, letters(problem.orientation),
                                 problem.m, problem.n, problem.k);
  if (problem.odd_view) text += ", odd view";
  if (problem.batch > 1) text += fmt::format(", batch of {}", problem.batch);
  if (problem.may_use_tf32()) text += ", tf32";
  if (problem.data != Data::uniform)
    text += fmt::format(", {}", data_names.at(static_cast<std::size_t>(problem.data)));
  return text;
}

void require_memory(const Problem& problem, int copies) {
  double elements = 0;
  for (const Operand& operand : {problem.a(), problem.b(), problem.c()}) {
    elements += product(operand.ld, operand.cols, problem.batch);
  }
  const double needed = copies * elements * static_cast<double>(facts(problem.type).bytes);
  const double present = product(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE), 1);
  if (needed > present) {
    fail("{} needs {:.4g} GiB of host memory, but this machine has {:.4g} GiB", describe(problem),
         needed / 0x1p30, present / 0x1p30);
  }
}

std::vector<Extents> shape_suite(clquilt::DeviceKind kind) {
  if (kind == clquilt::DeviceKind::cpu) {
    return {{128, 128, 128}, {250, 250, 250},  {511, 511, 511},  {1251, 1251, 1251},      {4096, 4096, 32},
            {16384, 64, 64}, {64, 64, 250000}, {2048, 16, 2048}, {1024, 1024, 1024, true}};
  }
  return {{512, 512, 512},          {1000, 1000, 1000}, {2047, 2047, 2047}, {5001, 5001, 5001},
          {16384, 16384, 128},      {65536, 64, 64},    {64, 64, 1000000},  {8192, 16, 8192},
          {4096, 4096, 4096, true}, {200, 200, 200},    {20000, 96, 5000}};
}

}  // namespace bench
