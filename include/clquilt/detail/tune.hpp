// How `clquilt-bench tune` reaches the search. It is no part of the API, and clquilt.hpp leaves it out.
#pragma once

#include <clquilt/context.hpp>

#include <functional>
#include <string>
#include <vector>

namespace clquilt::detail {

// Takes one line of text at a time.
using TuneProgress = std::function<void(const std::string& line)>;

// Tunes each type on each device of an idle context, in about `seconds` in all, and updates the tuning file.
// Contexts that are made afterwards use it.
CLQUILT_API void tune(const Context& context, const std::vector<ElementType>& types, double seconds,
                      const TuneProgress& progress);

}  // namespace clquilt::detail
