#pragma once

#include <cstdint>
#include <string_view>

namespace clquilt::detail {

// Throws ErrorKind::out_of_memory, naming `action`, unless the process could allocate `bytes` more now.
// PoCL and LLVM abort when an allocation fails, so ask before they need much.
void require_host_room(std::int64_t bytes, std::string_view action);

}  // namespace clquilt::detail
