// Ways to divide a product among devices. Each returns only shares that have work.
#pragma once

#include <span>
#include <vector>

#include "plan/tiles.hpp"

namespace clquilt::detail {

struct Weighted {
  std::size_t device;
  double weight;
};

// Areas in proportion to the weights. The output is cut into `strips` strips of columns, and each strip into
// blocks of rows. A batch of several products is cut between them instead.
std::vector<Share> partition_by_weight(const GemmModel& gemm, std::span<const Weighted> devices,
                                       std::size_t strips);

// Each part of the output goes to its home. Parts whose home may not compute are dealt out in turn.
std::vector<Share> partition_by_owner(const GemmModel& gemm, std::span<const std::size_t> devices);

// Each run of the output's rows or columns goes to the home of the input that it needs: `operand`, along
// `axis`.
std::vector<Share> partition_by_input(const GemmModel& gemm, std::span<const std::size_t> devices,
                                      const std::vector<Placed>& operand, Range Box::*axis);

// Each device sums some of the terms for all of the output: in proportion to the weights, or, in the second
// form, those whose part of `operand` it holds. `axis` is the operand's along k.
std::vector<Share> partition_terms(const GemmModel& gemm, std::span<const Weighted> devices);
std::vector<Share> partition_terms(const GemmModel& gemm, std::span<const std::size_t> devices,
                                   const std::vector<Placed>& operand, Range Box::*axis);

}  // namespace clquilt::detail
