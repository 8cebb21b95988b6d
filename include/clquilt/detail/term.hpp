// The untyped tree behind Expression. Templates stop here.
#pragma once

#include <clquilt/detail/view.hpp>

#include <complex>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <utility>

namespace clquilt::detail {

struct TermNode;

// Each is a function of that name in cl/expression/real.cl or complex.cl: see kernels/expression/source.cpp.
enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  negate,
  less,
  less_equal,
  equal,
  logical_and,
  logical_or,
  logical_not,
  abs,
  sqrt,
  exp,
  expm1,
  log,
  log1p,
  pow,
  sin,
  cos,
  tanh,
  erf,
  floor,
  min,
  max,
  where,
  isnan,
  conj,
  real,
  imag,
  // The rest are not for Term::apply.
  round_to_half,
  round_to_bfloat16,
  cast,            // between real types, or between complex ones
  complex,         // from two parts
  uniform,         // from a row, a column and a seed
  second_uniform,  // another value from the same three
  input,
  number,
  position,
};

// A shared handle on a node, which never changes. A function that would make a node throws if the shapes do
// not broadcast, or if the tree would be too large. Types are the caller's to check.
class CLQUILT_API Term {
 public:
  explicit Term(std::shared_ptr<const TermNode> node) : node_(std::move(node)) {}
  // With no move, a handle is never empty.
  Term(const Term&) = default;
  Term& operator=(const Term&) = default;

  static Term input(ElementType type, const View& view);
  static Term input(ElementType type, const BatchView& batch);
  // Throws unless the vector has one element.
  static Term element(ElementType type, const View& vector);
  // A 16-bit type rounds it to float.
  static Term number(ElementType type, std::complex<double> value);
  static Term integer(std::int64_t value);
  static Term row_index(std::int64_t rows);
  static Term col_index(std::int64_t cols);
  static Term uniform(ElementType type, std::int64_t rows, std::int64_t cols, std::uint64_t seed);
  static Term normal(ElementType type, std::int64_t rows, std::int64_t cols, std::uint64_t seed);
  // The arguments have one type, but for the condition of `where`.
  static Term apply(Operator operation, std::initializer_list<Term> arguments);
  Term cast(ElementType type) const;

  std::int64_t rows() const noexcept;
  std::int64_t cols() const noexcept;
  std::int64_t count() const noexcept;
  const std::shared_ptr<const TermNode>& node() const noexcept { return node_; }

 private:
  std::shared_ptr<const TermNode> node_;
};

}  // namespace clquilt::detail
