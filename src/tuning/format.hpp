// The text of a tuning file. docs/tuning.md defines it, and every later release must read version 1.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/properties.hpp"
#include "tuning/parameters.hpp"

namespace clquilt::detail {

TuningKey tuning_key(const DeviceProperties& device, std::string_view family, ElementType type);

// Whether the device and its driver version agree, in any letter case.
bool name_same_device(const TuningKey& first, const TuningKey& second);

// The last entry with this key counts.
std::optional<Parameters> find_parameters(const std::vector<TuningEntry>& entries, const TuningKey& key);

struct TuningFile {
  std::vector<TuningEntry> entries;
  std::string flaw;  // of the first entry that was left out, if any
};

// Throws an Error that says why, unless the text as a whole is a file of version 1.
TuningFile parse_tuning(std::string_view text);

std::string empty_tuning();

// Replaces the entries with this key, and keeps all else, even what this release does not understand.
// Throws like parse_tuning.
std::string with_entry(std::string_view text, const TuningEntry& entry);

}  // namespace clquilt::detail
