// Helpers for the text that users type and read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clquilt::detail {

// In lower case, without the spaces at either end.
std::string normalized(std::string_view text);
// The value of a string of decimal digits, if it is one and fits.
std::optional<std::int64_t> parse_count(std::string_view text);
// The bytes in a size such as "4GiB", "512 M" or "1000000", if it is one and fits.
std::optional<std::int64_t> parse_bytes(std::string_view given);
// Such as "1.5 GiB".
std::string format_bytes(double bytes);
// The value of an environment variable, or nothing when it is unset or blank.
std::optional<std::string> environment(const char* name);

}  // namespace clquilt::detail
