#include "dropin/blas_call.hpp"

#include <algorithm>

#include "core/element.hpp"

namespace clquilt::dropin {
namespace {

template <class Real>
std::complex<double> read_parts(const Real* parts, bool has_two) {
  return {parts[0], has_two ? parts[1] : 0};
}

std::complex<double> read_scalar(const Arguments& arguments, Field field) {
  if (!arguments.has(field)) return 0;
  const bool has_two_parts = !is_real_number(field, arguments.routine(), arguments.type());
  return needs_double(arguments.type()) ? read_parts(arguments.pointer<double>(field), has_two_parts)
                                        : read_parts(arguments.pointer<float>(field), has_two_parts);
}

// All but alpha and beta, in the layout that was given.
BlasCall read_as_given(const Arguments& arguments) {
  return {.routine = arguments.routine(),
          .type = arguments.type(),
          .side = arguments.letter_or(Field::side, 'L'),
          .uplo = arguments.letter_or(Field::uplo, 'L'),
          .trans_a = arguments.letter_or(Field::trans, 'N'),
          .trans_b = arguments.letter_or(Field::trans_b, 'N'),
          .diag = arguments.letter_or(Field::diag, 'N'),
          .m = arguments.integer_or(Field::m, 0),
          .n = arguments.integer(Field::n),
          .k = arguments.integer_or(Field::k, 0),
          .a = arguments.pointer<std::byte>(Field::a),
          .b = arguments.has(Field::b) ? arguments.pointer<std::byte>(Field::b) : nullptr,
          .c = arguments.pointer<std::byte>(Field::c),
          .lda = arguments.integer(Field::lda),
          .ldb = arguments.integer_or(Field::ldb, 1),
          .ldc = arguments.integer(Field::ldc)};
}

char other_of(char letter, char first, char second) { return letter == first ? second : first; }

BlasCall from_row_major(BlasCall call) {
  call.uplo = other_of(call.uplo, 'U', 'L');
  if (call.is_rank_update()) {
    call.trans_a = other_of(call.trans_a, 'N', call.is_hermitian() ? 'C' : 'T');
    if (call.is_hermitian()) call.alpha = std::conj(call.alpha);
    return call;
  }
  std::swap(call.m, call.n);
  call.side = other_of(call.side, 'L', 'R');
  if (call.routine == Routine::gemm) {
    std::swap(call.a, call.b);
    std::swap(call.lda, call.ldb);
    std::swap(call.trans_a, call.trans_b);
  }
  return call;
}

}  // namespace

Shape BlasCall::a_shape() const {
  if (routine != Routine::gemm && !is_rank_update()) return side == 'L' ? Shape{m, m} : Shape{n, n};
  return trans_a == 'N' ? Shape{c_shape().rows, k} : Shape{k, c_shape().rows};
}

Shape BlasCall::b_shape() const {
  if (routine == Routine::gemm) return trans_b == 'N' ? Shape{k, n} : Shape{n, k};
  return is_rank_update() ? a_shape() : c_shape();
}

std::optional<int> find_bad_blas_parameter(const Arguments& arguments) {
  const BlasCall call = read_as_given(arguments);
  const bool is_row_major = arguments.letter_or(Field::layout, 'C') == 'R';
  const auto holds = [&](std::int64_t leading, Shape shape) {
    return leading >= std::max<std::int64_t>(1, is_row_major ? shape.cols : shape.rows);
  };
  std::string_view orientations = "NTC";
  if (call.is_rank_update() && is_complex(call.type)) orientations = call.is_hermitian() ? "NC" : "NT";
  // In the order that every routine has.
  const std::initializer_list<std::pair<Field, bool>> checks{
      {Field::layout, arguments.is_one_of(Field::layout, "RC")},
      {Field::side, arguments.is_one_of(Field::side, "LR")},
      {Field::uplo, arguments.is_one_of(Field::uplo, "UL")},
      {Field::trans, arguments.is_one_of(Field::trans, orientations)},
      {Field::trans_b, arguments.is_one_of(Field::trans_b, orientations)},
      {Field::diag, arguments.is_one_of(Field::diag, "NU")},
      {Field::m, call.m >= 0},
      {Field::n, call.n >= 0},
      {Field::k, call.k >= 0},
      {Field::lda, holds(call.lda, call.a_shape())},
      {Field::ldb, !call.has_b() || holds(call.ldb, call.b_shape())},
      {Field::ldc, holds(call.ldc, call.c_shape())}};
  for (const auto& [field, is_legal] : checks) {
    if (!is_legal) return static_cast<int>(arguments.symbol().signature.number_of(field));
  }
  return {};
}

BlasCall read_blas_call(const Arguments& arguments) {
  BlasCall call = read_as_given(arguments);
  call.alpha = read_scalar(arguments, Field::alpha);
  call.beta = read_scalar(arguments, Field::beta);
  return arguments.letter_or(Field::layout, 'C') == 'R' ? from_row_major(call) : call;
}

void call_next(BlasCall call, const Next& next) {
  const Symbol& symbol = next.symbol;
  std::array<Place, Signature::max_count + 1> places{};  // the first takes what the routine lacks
  const auto give = [&](Field field, Place place) { places[symbol.signature.number_of(field)] = place; };

  std::array<std::pair<Field, std::int64_t>, 6> letters{{{Field::layout, 'C'},
                                                         {Field::side, call.side},
                                                         {Field::uplo, call.uplo},
                                                         {Field::trans, call.trans_a},
                                                         {Field::trans_b, call.trans_b},
                                                         {Field::diag, call.diag}}};
  for (auto& [field, letter] : letters) {
    if (symbol.is_cblas()) letter = cblas_code(field, static_cast<char>(letter));
    give(field, &letter);
  }
  // A complex number starts with its real part, so it serves for a real one too.
  std::complex<float> narrow_alpha(call.alpha);
  std::complex<float> narrow_beta(call.beta);
  give(Field::alpha, needs_double(call.type) ? Place{&call.alpha} : &narrow_alpha);
  give(Field::beta, needs_double(call.type) ? Place{&call.beta} : &narrow_beta);
  using enum Field;
  const std::initializer_list<std::pair<Field, Place>> others{
      {m, &call.m}, {n, &call.n},     {k, &call.k}, {a, call.a},     {lda, &call.lda},
      {b, call.b},  {ldb, &call.ldb}, {c, call.c},  {ldc, &call.ldc}};
  for (const auto& [field, place] : others) give(field, place);
  symbol.invoke(next.function, &places[1]);
}

}  // namespace clquilt::dropin
