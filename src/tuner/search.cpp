#include "tuner/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace clquilt::detail {
namespace {

constexpr int heat_rounds = 3;
constexpr int final_rounds = 11;
constexpr std::size_t max_finalists = 3;
// A clear win: by this ratio in the median round, and lost in one round at most, which chance alone does once
// in 170 times.
constexpr double margin = 1.03;
constexpr std::size_t excused_rounds = 1;
// Of the time, for the finals.
constexpr double finals_share = 0.2;

// The candidate's speed over the defaults' in each round, sorted. The two take turns to go first, so that a
// drifting clock rate favours neither.
std::vector<double> compare(Arena& arena, const Parameters& candidate, int rounds) {
  std::vector<double> ratios;
  for (int round = 0; round < rounds; ++round) {
    const bool leads = round % 2 == 0;
    const double first = arena.time(leads ? std::optional(candidate) : std::nullopt);
    const double second = arena.time(leads ? std::nullopt : std::optional(candidate));
    ratios.push_back(leads ? second / first : first / second);
  }
  std::ranges::sort(ratios);
  return ratios;
}

double median(const std::vector<double>& sorted) { return sorted[sorted.size() / 2]; }

// Each field that differs counts 1, and its doublings on top, so that one thing is changed at a time.
double distance(Parameters from, Parameters to) {
  const std::vector<Field> left = fields_of(from);
  const std::vector<Field> right = fields_of(to);
  double total = 0;
  for (std::size_t index = 0; index < left.size(); ++index) {
    const double doublings = std::abs(std::log2(static_cast<double>(left[index].value) / right[index].value));
    total += doublings > 0 ? 1 + doublings : 0;
  }
  return total;
}

struct Score {
  Parameters parameters;
  double ratio;
};

// Always tries the candidate nearest to the best so far. Returns those that seemed faster, best first.
std::vector<Score> run_heats(SearchSpace space, const std::optional<Parameters>& earlier, Arena& arena,
                             const TuneProgress& progress) {
  std::vector<Parameters>& untried = space.candidates;
  std::erase(untried, space.start);
  if (earlier && std::ranges::count(untried, *earlier) == 0) untried.push_back(*earlier);
  const std::size_t total = untried.size();
  const double reserve = std::max(finals_share * arena.seconds_left(), 0.0);
  std::vector<Score> scores;
  const auto try_candidate = [&](Parameters candidate) {
    std::erase(untried, candidate);
    std::string outcome;
    if (const auto defect = arena.find_defect(candidate)) {
      outcome = "rejected: " + *defect;
    } else {
      const double ratio = median(compare(arena, candidate, heat_rounds));
      outcome = fmt::format("{:.3f} x the defaults", ratio);
      if (ratio > 1) scores.push_back({candidate, ratio});
      std::ranges::sort(scores, std::greater(), &Score::ratio);
    }
    progress(fmt::format("  {}/{}, {:.0f} s left: {}: {}", total - untried.size(), total,
                         std::max(arena.seconds_left(), 0.0), describe(candidate), outcome));
  };

  if (earlier) try_candidate(*earlier);
  while (!untried.empty() && arena.seconds_left() > reserve) {
    const Parameters& best = scores.empty() ? space.start : scores.front().parameters;
    try_candidate(
        std::ranges::min(untried, {}, [&](const Parameters& other) { return distance(best, other); }));
  }
  return scores;
}

}  // namespace

std::optional<Parameters> search(SearchSpace space, const std::optional<Parameters>& earlier, Arena& arena,
                                 const TuneProgress& progress) {
  std::vector<Score> finalists = run_heats(std::move(space), earlier, arena, progress);
  finalists.resize(std::min(finalists.size(), max_finalists));
  std::optional<Parameters> winner;
  double to_beat = margin;
  // The best of many noisy heats is partly luck, so the finals measure afresh.
  for (const Score& finalist : finalists) {
    const std::vector<double> ratios = compare(arena, finalist.parameters, final_rounds);
    progress(fmt::format(
        "  final: {}: {:.3f} x the defaults, faster in {} of {} rounds", describe(finalist.parameters),
        median(ratios), std::ranges::count_if(ratios, [](double ratio) { return ratio > 1; }), final_rounds));
    if (median(ratios) >= to_beat && ratios[excused_rounds] > 1) {
      winner = finalist.parameters;
      to_beat = median(ratios);
    }
    if (arena.seconds_left() <= 0) break;
  }
  return winner;
}

}  // namespace clquilt::detail
