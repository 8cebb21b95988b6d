// Expressions as steps of other routines. They check no shapes and no overlap. For example, with Terms from
// clquilt/detail/term.hpp:
//
//   evaluate(run, Term::normal(a.type, a.rows(), a.cols(), seed), a);
//   reduce(run, Reducer::sum, Per::column, Term::apply(Operator::abs, {term_of(a)}), sums);
#pragma once

#include <clquilt/evaluate.hpp>

#include "execute/sequence.hpp"

namespace clquilt::detail {

Term term_of(const Operand& operand);

// `out` has the term's type, or 16 bits if that is float. It may be one of the term's operands.
void evaluate(Sequence& run, const Term& term, const Operand& out);

// `out` is one element, or with `per` has a column for each member. Only a sum may have no terms.
void reduce(Sequence& run, Reducer reducer, std::optional<Per> per, const Term& term, const Operand& out);

}  // namespace clquilt::detail
