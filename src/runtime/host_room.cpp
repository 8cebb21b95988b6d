#include "runtime/host_room.hpp"

#include <sys/mman.h>

#include "core/failure.hpp"
#include "core/text.hpp"

namespace clquilt::detail {

// The pages are never touched. They count against `ulimit -v`, `ulimit -d` and a strict commit limit.
void require_host_room(std::int64_t bytes, std::string_view action) {
  const auto size = static_cast<std::size_t>(bytes);
  void* const pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    fail(ErrorKind::out_of_memory, "the host has no room for {}, which may take {}; check `ulimit -v`",
         action, format_bytes(static_cast<double>(bytes)));
  }
  munmap(pages, size);
}

}  // namespace clquilt::detail
