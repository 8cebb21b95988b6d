#include "dropin/lapack_arguments.hpp"

#include <algorithm>

namespace clquilt::dropin {
namespace {

// A size that the routine lacks is 0, but for m, which is then n.
struct Sizes {
  explicit Sizes(const Arguments& arguments)
      : n(arguments.integer(Field::n)),
        m(arguments.integer_or(Field::m, n)),
        k(arguments.integer_or(Field::k, 0)),
        nrhs(arguments.integer_or(Field::nrhs, 0)),
        job(arguments.letter_or(Field::jobz, 'N')) {}

  std::int64_t n;
  std::int64_t m;
  std::int64_t k;
  std::int64_t nrhs;
  char job;
  std::int64_t least = std::min(m, n);
  std::int64_t most = std::max(m, n);
};

bool has_legal_letters(const Arguments& arguments) {
  const Routine routine = arguments.routine();
  const bool has_one_adjoint = routine == Routine::ormqr || routine == Routine::gels;
  return arguments.is_one_of(Field::side, "LR") && arguments.is_one_of(Field::uplo, "UL") &&
         arguments.is_one_of(Field::diag, "NU") &&
         arguments.is_one_of(Field::jobz, routine == Routine::gesdd ? "ASON" : "NV") &&
         arguments.is_one_of(Field::trans, !has_one_adjoint               ? "NTC"
                                           : is_complex(arguments.type()) ? "NC"
                                                                          : "NT");
}

bool asks_for_all_values(const Arguments& arguments, const Sizes& sizes) {
  const char range = arguments.letter_or(Field::range, 'A');
  return range == 'A' ||
         (range == 'I' && arguments.integer(Field::il) == 1 && arguments.integer(Field::iu) == sizes.n);
}

struct LeastWorkspace {
  std::int64_t work = 0;
  std::int64_t real_work = 0;
  std::int64_t integer_work = 0;
};

std::int64_t least_gesdd_work(const Sizes& sizes, bool is_real) {
  const auto [n, m, k, nrhs, job, least, most] = sizes;
  const std::int64_t square = least * least;
  if (job == 'N') return is_real ? 3 * least + std::max(most, 7 * least) : 2 * least + most;
  if (job == 'O')
    return is_real ? 3 * least + std::max(most, 5 * square + 4 * least) : 2 * square + 2 * least + most;
  return (is_real ? 4 * square + 6 * least : square + 2 * least) + (job == 'A' ? most : least);
}

std::int64_t least_gelsd_work(const Sizes& sizes, bool is_real) {
  const std::int64_t for_sides = sizes.least * sizes.nrhs;
  if (!is_real) return std::max(2 * sizes.least + for_sides, 2 * sizes.least + sizes.most);
  constexpr std::int64_t leaf = 25;  // LAPACK's SMLSIZ
  const auto levels =
      static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(sizes.least / (leaf + 1))));
  return (12 + 2 * leaf + 8 * levels) * sizes.least + for_sides + (leaf + 1) * (leaf + 1);
}

// As LAPACK's manual gives it. We use none, but the next library must be able to take over.
LeastWorkspace least_workspace(const Arguments& arguments, const Sizes& sizes) {
  const bool is_real = !is_complex(arguments.type());
  const std::int64_t n = sizes.n;
  switch (arguments.routine()) {
    case Routine::ormqr:
      return {arguments.letter(Field::side) == 'L' ? n : sizes.m};
    case Routine::gels:
      return {sizes.least + std::max(sizes.least, sizes.nrhs)};
    case Routine::gelsd:
      return {least_gelsd_work(sizes, is_real)};
    case Routine::gesdd:
      return {least_gesdd_work(sizes, is_real)};
    case Routine::syevr:
      return {is_real ? 26 * n : 2 * n, 24 * n, 10 * n};
    case Routine::syevd:
      if (n == 1) return {1, 1, 1};
      if (sizes.job == 'N') return {is_real ? 2 * n + 1 : n + 1, n, 1};
      return {is_real ? 1 + 6 * n + 2 * n * n : 2 * n + n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n};
    default:
      return {n};
  }
}

// For gesdd and gelsd, the manual's size is only a bound, which can exceed the answer to a query.
bool has_enough_work(const Arguments& arguments, const Next& next, std::int64_t least) {
  const std::int64_t given = arguments.integer_or(Field::lwork, least);
  if (given >= least) return true;
  if (given < 1 || !arguments.has(Field::s)) return false;
  query_workspace(arguments, next);
  const double best = needs_double(arguments.type()) ? *arguments.pointer<double>(Field::work)
                                                     : *arguments.pointer<float>(Field::work);
  return static_cast<double>(given) >= best;
}

}  // namespace

bool is_supported_lapack_call(const Arguments& arguments, const Next& next) {
  const Sizes sizes(arguments);
  // No memory holds a square of that size, and the sizes of workspace stay far from overflow.
  if (sizes.least > (1 << 28) || sizes.nrhs > (std::int64_t{1} << 32)) return false;
  if (!has_legal_letters(arguments) || !asks_for_all_values(arguments, sizes)) return false;
  const auto [n, m, k, nrhs, job, least, most] = sizes;
  if (arguments.routine() == Routine::orgqr && (n > m || k > n)) return false;
  const std::int64_t a_rows = arguments.letter_or(Field::side, 'L') == 'L' ? m : n;
  const bool has_u = job == 'A' || job == 'S' || (job == 'O' && m < n);
  const std::int64_t vt_rows = job == 'S' ? least : job == 'A' || (job == 'O' && m >= n) ? n : 1;
  const LeastWorkspace workspace = least_workspace(arguments, sizes);
  const std::initializer_list<std::pair<Field, std::int64_t>> least_values{
      {Field::nrhs, 1},
      {Field::lda, a_rows},
      {Field::ldb, most},
      {Field::ldc, m},
      {Field::ldu, has_u ? m : 1},
      {Field::ldvt, vt_rows},
      {Field::ldz, job == 'V' ? n : 1},
      {Field::lrwork, workspace.real_work},
      {Field::liwork, workspace.integer_work}};
  const auto is_met = [&](const auto& limit) {
    return arguments.integer_or(limit.first, limit.second) >= limit.second;
  };
  return k <= a_rows && std::ranges::all_of(least_values, is_met) &&
         has_enough_work(arguments, next, workspace.work);
}

void query_workspace(const Arguments& arguments, const Next& next) {
  if (!arguments.has(Field::lwork)) return;
  const Signature& signature = arguments.symbol().signature;
  std::array<Place, Signature::max_count> places{};
  std::copy_n(arguments.places(), signature.count(), places.begin());
  std::int64_t query = -1;
  places[signature.number_of(Field::lwork) - 1] = &query;
  next.symbol.invoke(next.function, places.data());
}

}  // namespace clquilt::dropin
