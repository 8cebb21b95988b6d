// The timeline that CLQUILT_TRACE asks for, in the Trace Event format that Perfetto opens. There is one file
// for the process, and it is complete JSON after every event, so it survives a hang or a crash.
#pragma once

#include <cstdint>
#include <string_view>

namespace clquilt::detail {

bool is_tracing();
// Adds a row and returns its number.
int trace_row(std::string_view name);
// Times are on the clock of elapsed_seconds().
void trace_span(int row, std::string_view name, double start, double end, std::int64_t bytes);

}  // namespace clquilt::detail
