#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>

namespace bench {

/// Throws if replace_file could not work on this path, so that no work is spent first.
void require_writable(const std::string& path);

/// Writes the pieces to a temporary file and renames it. A failure leaves an existing file as it was.
void replace_file(const std::string& path, std::initializer_list<std::span<const std::byte>> pieces);

}  // namespace bench
