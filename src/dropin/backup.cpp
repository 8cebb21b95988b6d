#include "dropin/backup.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "core/element.hpp"

namespace clquilt::dropin {
namespace {

// Calls `copy` for each of the columns, with its first byte in the region and in a packed copy, and its size.
template <class Copy>
void for_each_column(const Region& region, std::byte* packed, std::int64_t begin, std::int64_t end,
                     Copy copy) {
  for (std::int64_t col = begin; col < end; ++col) {
    const std::int64_t top = region.triangle == Uplo::lower ? col : 0;
    const std::int64_t bottom = region.triangle == Uplo::upper ? col + 1 : region.rows;
    copy(region.first + (top + col * region.leading) * region.element_bytes,
         packed + (top + col * region.rows) * region.element_bytes,
         static_cast<std::size_t>((bottom - top) * region.element_bytes));
  }
}

// One thread that copies into fresh small pages would take longer than a GPU takes to factor the matrix.
constexpr std::int64_t huge_page = std::int64_t{2} << 20;
constexpr std::int64_t bytes_per_thread = std::int64_t{8} << 20;
constexpr unsigned max_threads = 12;

// Linux grants more memory than it has, and then kills the program that uses it.
bool is_memory_to_spare(std::int64_t bytes) {
  constexpr std::int64_t harmless_bytes = std::int64_t{64} << 20;
  if (bytes <= harmless_bytes) return true;
  std::ifstream file("/proc/meminfo");
  for (std::string word; file >> word;) {
    if (word == "MemAvailable:" && file >> word) return bytes <= std::stoll(word) * 1024 / 2;
  }
  return true;
}

// Null if the host has no room.
std::byte* allocate(std::int64_t bytes) {
  if (!is_memory_to_spare(bytes)) return nullptr;
  const bool is_large = bytes >= huge_page;
  const auto size = static_cast<std::size_t>(is_large ? detail::round_up(bytes, huge_page) : bytes);
  auto* const memory =
      static_cast<std::byte*>(is_large ? std::aligned_alloc(huge_page, size) : std::malloc(size));
  if (memory != nullptr && is_large) madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

void Backup::keep(const Region& region) {
  if (region.bytes() == 0) return;
  Kept kept{region, {allocate(region.bytes()), std::free}};
  if (!kept.copy) throw std::runtime_error("the host has no room to keep the old values of an output");
  const std::int64_t parts = std::clamp<std::int64_t>(
      region.bytes() / bytes_per_thread, 1, std::clamp(std::thread::hardware_concurrency(), 1U, max_threads));
  const auto copy_part = [&](std::int64_t part) {
    for_each_column(
        region, kept.copy.get(), region.cols * part / parts, region.cols * (part + 1) / parts,
        [](const std::byte* own, std::byte* copy, std::size_t size) { std::memcpy(copy, own, size); });
  };
  {
    std::vector<std::jthread> threads;
    for (std::int64_t part = 1; part < parts; ++part) threads.emplace_back(copy_part, part);
    copy_part(0);
  }
  kept_.push_back(std::move(kept));
}

void Backup::restore() const noexcept {
  for (const auto& [region, packed] : kept_) {
    for_each_column(
        region, packed.get(), 0, region.cols,
        [](std::byte* own, const std::byte* copy, std::size_t size) { std::memcpy(own, copy, size); });
  }
}

}  // namespace clquilt::dropin
