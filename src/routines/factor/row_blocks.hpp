// QR's steps for a panel that is taller than Panels::most_rows, so that no device holds its whole columns.
#pragma once

#include "routines/factor/reflectors.hpp"

namespace clquilt::detail {

void factor_by_row_blocks(Sequence& outer, const Panels& panels, const Operand& panel, const Operand& tau);

// The reflectors of such a panel. Only their top square is written out, and products read the rest in place.
class TallReflectors {
 public:
  TallReflectors(Sequence& run, const Panels& panels, const Operand& panel, const Operand& tau,
                 const Operand& near);

  // Multiplies the columns by Qᴴ, or backwards by Q.
  void reflect(Sequence& run, Order order, const Operand& columns) const;
  // Replaces the panel by the first columns of Q.
  void form_q(Sequence& outer) const;

 private:
  // Turns Vᴴ C into the W of C -= V W.
  void weigh(Sequence& run, Order order, const Operand& products) const;

  std::int64_t block_rows_;
  Operand panel_;
  Operand tau_;
  Range top_;
  ReflectorSpace square_;  // its m is that of the whole panel
};

}  // namespace clquilt::detail
