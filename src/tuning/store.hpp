// The tuning file on disk.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/device_set.hpp"
#include "tuning/parameters.hpp"

namespace clquilt::detail {

// Nothing if the environment names no folder for it.
std::optional<std::string> tuning_path();

// Warns about what it cannot use, and never fails. A missing file is simply empty.
std::vector<TuningEntry> load_tuning(const DeviceSet& devices);

// Makes the folder, and throws if save_tuning could not work there.
void require_writable_tuning(const std::string& path);

// Adds or replaces one entry. A file that this release cannot read is renamed first, and its new path
// returned.
std::optional<std::string> save_tuning(const std::string& path, const TuningEntry& entry);

}  // namespace clquilt::detail
