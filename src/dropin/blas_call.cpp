#include "dropin/blas_call.hpp"

#include <algorithm>
#include <string_view>

#include "core/element.hpp"

namespace clquilt::dropin {
namespace {

// CBLAS numbers the choices of a parameter from `first` on.
char read_letter(Argument argument, Interface interface, int first, std::string_view choices) {
  if (interface == Interface::fortran) {
    const char letter = *static_cast<const char*>(argument);
    return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  }
  const int code = *static_cast<const int*>(argument);
  return code >= first && code - first < std::ssize(choices) ? choices[static_cast<std::size_t>(code - first)]
                                                             : '?';
}

template <class Real>
std::complex<double> read_parts(Argument argument, bool is_complex) {
  const auto* parts = static_cast<const Real*>(argument);
  return {parts[0], is_complex ? parts[1] : 0};
}

std::complex<double> read_scalar(Argument argument, ElementType type, bool is_real) {
  const bool has_two_parts = is_complex(type) && !is_real;
  return needs_double(type) ? read_parts<double>(argument, has_two_parts)
                            : read_parts<float>(argument, has_two_parts);
}

bool is_one_of(char letter, std::string_view choices) { return std::ranges::count(choices, letter) > 0; }
char other_of(char letter, char first, char second) { return letter == first ? second : first; }

}  // namespace

std::span<const Field> parameters_of(Routine routine) {
  using enum Field;
  static constexpr std::array general{trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
  static constexpr std::array symmetric{side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc};
  static constexpr std::array rank_k{uplo, trans_a, n, k, alpha, a, lda, beta, c, ldc};
  static constexpr std::array rank_2k{uplo, trans_a, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
  static constexpr std::array triangular{side, uplo, trans_a, diag, m, n, alpha, a, lda, c, ldc};
  static constexpr std::array<std::span<const Field>, routine_count> all{
      general, symmetric, symmetric, rank_k, rank_k, rank_2k, rank_2k, triangular, triangular};
  return all[static_cast<std::size_t>(routine)];
}

int BlasCall::depth() const {
  if (routine == Routine::gemm || is_rank_update()) return k;
  return side == 'L' ? m : n;
}

Extents BlasCall::a_extents() const {
  if (routine != Routine::gemm && !is_rank_update()) return {depth(), depth()};
  return trans_a == 'N' ? Extents{c_extents().rows, k} : Extents{k, c_extents().rows};
}

Extents BlasCall::b_extents() const {
  if (routine == Routine::gemm) return trans_b == 'N' ? Extents{k, n} : Extents{n, k};
  return is_rank_update() ? a_extents() : c_extents();
}

std::string name_of(Routine routine, ElementType type) {
  return "sdcz"[static_cast<std::size_t>(type)] +
         std::string(routine_names[static_cast<std::size_t>(routine)]);
}

BlasCall read_call(Routine routine, ElementType type, Interface interface,
                   std::span<const Argument> arguments) {
  BlasCall call{routine, type};
  const Argument* next = arguments.data();
  for (const Field field : parameters_of(routine)) {
    const Argument argument = *next++;
    const auto integer = [&] { return *static_cast<const int*>(argument); };
    const auto* const bytes = static_cast<const std::byte*>(argument);
    // clang-format off
    switch (field) {
      case Field::side: call.side = read_letter(argument, interface, 141, "LR"); break;
      case Field::uplo: call.uplo = read_letter(argument, interface, 121, "UL"); break;
      case Field::trans_a: call.trans_a = read_letter(argument, interface, 111, "NTC"); break;
      case Field::trans_b: call.trans_b = read_letter(argument, interface, 111, "NTC"); break;
      case Field::diag: call.diag = read_letter(argument, interface, 131, "NU"); break;
      case Field::m: call.m = integer(); break;
      case Field::n: call.n = integer(); break;
      case Field::k: call.k = integer(); break;
      case Field::alpha: call.alpha = read_scalar(argument, type, routine == Routine::herk); break;
      case Field::beta: call.beta = read_scalar(argument, type, call.is_hermitian() && call.is_rank_update()); break;
      case Field::a: call.a = bytes; break;
      case Field::b: call.b = bytes; break;
      case Field::c: call.c = const_cast<std::byte*>(bytes); break;
      case Field::lda: call.lda = integer(); break;
      case Field::ldb: call.ldb = integer(); break;
      case Field::ldc: call.ldc = integer(); break;
    }
    // clang-format on
  }
  return call;
}

std::optional<int> find_bad_parameter(const BlasCall& call, bool is_row_major) {
  const auto holds = [&](int leading, Extents extents) {
    return leading >= std::max(1, is_row_major ? extents.cols : extents.rows);
  };
  std::string_view orientations = "NTC";
  if (call.is_rank_update() && is_complex(call.type)) orientations = call.is_hermitian() ? "NC" : "NT";
  const auto is_legal = [&](Field field) {
    // clang-format off
    switch (field) {
      case Field::side: return is_one_of(call.side, "LR");
      case Field::uplo: return is_one_of(call.uplo, "UL");
      case Field::trans_a: return is_one_of(call.trans_a, orientations);
      case Field::trans_b: return is_one_of(call.trans_b, orientations);
      case Field::diag: return is_one_of(call.diag, "NU");
      case Field::m: return call.m >= 0;
      case Field::n: return call.n >= 0;
      case Field::k: return call.k >= 0;
      case Field::lda: return holds(call.lda, call.a_extents());
      case Field::ldb: return holds(call.ldb, call.b_extents());
      case Field::ldc: return holds(call.ldc, call.c_extents());
      default: return true;
    }
    // clang-format on
  };
  const std::span<const Field> fields = parameters_of(call.routine);
  const auto bad = std::ranges::find_if_not(fields, is_legal);
  return bad == fields.end() ? std::nullopt : std::optional(static_cast<int>(bad - fields.begin()) + 1);
}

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

FortranArguments::FortranArguments(const BlasCall& call)
    : narrow_alpha_(call.alpha), narrow_beta_(call.beta) {
  // A complex number starts with its real part, so it serves for a real one too.
  const bool is_wide = needs_double(call.type);
  const Argument alpha = is_wide ? Argument{&call.alpha} : &narrow_alpha_;
  const Argument beta = is_wide ? Argument{&call.beta} : &narrow_beta_;
  // In the order of Field.
  const std::array<Argument, 16> places{
      &call.side, &call.uplo, &call.trans_a, &call.trans_b, &call.diag, &call.m, &call.n, &call.k,
      alpha,      call.a,     &call.lda,     call.b,        &call.ldb,  beta,    call.c,  &call.ldc};
  list_.fill(reinterpret_cast<Argument>(std::uintptr_t{1}));  // NOLINT(performance-no-int-to-ptr): a length
  std::ranges::transform(parameters_of(call.routine), list_.begin(),
                         [&](Field field) { return places[static_cast<std::size_t>(field)]; });
}

}  // namespace clquilt::dropin
