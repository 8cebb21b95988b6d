// Which candidates to try, and when one is better than the defaults. It touches no device.
#pragma once

#include <clquilt/detail/tune.hpp>

#include <optional>
#include <string>

#include "kernels/gemm/search_space.hpp"

namespace clquilt::detail {

// Where candidates meet the defaults.
class Arena {
 public:
  virtual ~Arena() = default;

  // Builds the candidate and checks its results. Returns what is wrong, if anything.
  virtual std::optional<std::string> find_defect(const Parameters& candidate) = 0;
  // The seconds that one product takes: with the defaults, if there is no candidate.
  virtual double time(const std::optional<Parameters>& candidate) = 0;
  virtual double seconds_left() const = 0;
};

// Nothing if the defaults stand. `earlier` is the winner of an earlier search, and is tried however little
// time there is, so that a short search does not throw away the result of a long one.
std::optional<Parameters> search(SearchSpace space, const std::optional<Parameters>& earlier, Arena& arena,
                                 const TuneProgress& progress);

}  // namespace clquilt::detail
