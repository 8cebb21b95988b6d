// Old values of the user's memory, kept until the devices have finished with it.
#pragma once

#include <clquilt/triangle.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

namespace clquilt::dropin {

// A column-major matrix, or one triangle of it.
struct Region {
  std::byte* first;
  std::int64_t element_bytes;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t leading;
  std::optional<Uplo> triangle{};

  std::int64_t bytes() const { return rows * cols * element_bytes; }
};

class Backup {
 public:
  // Throws if the copy would take more than half of the host's available memory.
  void keep(const Region& region);
  // Of all that was kept.
  void restore() const noexcept;

 private:
  struct Kept {
    Region region;
    std::unique_ptr<std::byte, decltype(&std::free)> copy;
  };

  std::vector<Kept> kept_;
};

}  // namespace clquilt::dropin
