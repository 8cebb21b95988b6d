#pragma once

#include <deque>

#include "execute/gemm/product.hpp"

namespace clquilt::detail {

// Host matrices of the output's shape, one for each share of a product that is cut along k.
class PartialSums {
 public:
  PartialSums(const Product& product, std::size_t count);

  Block operator[](std::size_t share) const;
  // c = the sums, added in order, + beta c.
  void add_into_output(Transfers& transfers) const;

 private:
  const Product& product_;
  std::deque<HostBlock> memory_;  // the last is for c
};

}  // namespace clquilt::detail
