#include <algorithm>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "storage/block.hpp"

namespace clquilt::detail {
namespace {

// One thread reaches only a small part of the memory's rate.
constexpr std::int64_t max_threads = 8;
constexpr std::int64_t bytes_per_thread = std::int64_t{2} << 20;
constexpr std::int64_t square = 32;  // a transposition works on squares that stay in the cache

std::byte* element(const Block& block, std::int64_t row, std::int64_t col) {
  return block.host + (block.offset + row * block.row_stride + col * block.col_stride) * size_of(block.type);
}

template <std::int64_t Size>
void copy_strided(const Block& from, const Block& to) {
  const bool conjugates = from.conjugated != to.conjugated;
  for (std::int64_t first_col = 0; first_col < to.cols; first_col += square) {
    for (std::int64_t first_row = 0; first_row < to.rows; first_row += square) {
      const std::int64_t rows = std::min(square, to.rows - first_row);
      for (std::int64_t col = first_col; col < std::min(first_col + square, to.cols); ++col) {
        const std::byte* source = element(from, first_row, col);
        std::byte* target = element(to, first_row, col);
        for (std::int64_t row = 0; row < rows; ++row) {
          std::byte* written = target + row * to.row_stride * Size;
          std::memcpy(written, source + row * from.row_stride * Size, Size);
          // The last byte of a little-endian complex number holds the sign of its imaginary part.
          if (conjugates) written[Size - 1] ^= std::byte{0x80};
        }
      }
    }
  }
}

bool runs_along_rows(const Block& block) {
  return block.is_row_major() || (block.rows == 1 && block.cols > 1);
}

bool have_like_columns(const Block& from, const Block& to) {
  return from.row_stride == 1 && to.row_stride == 1 && from.conjugated == to.conjugated;
}

#ifdef __SSE2__
// Writes whole cache lines without reading them first. Meanwhile it fetches as many bytes at `next`, since
// the processor's own prefetching stops at each page.
void stream_run(std::byte* to, const std::byte* from, std::size_t bytes, const std::byte* next) {
  constexpr std::size_t line = 64;
  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  for (; done + line <= bytes; done += line) {
    __builtin_prefetch(next + done, 0, 2);
    for (std::size_t at = done; at < done + line; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
  std::memcpy(to + done, from + done, bytes - done);
}

void stream_columns(const Block& from, const Block& to) {
  constexpr std::size_t longest_run = 64 << 10;
  const auto length = static_cast<std::size_t>(to.rows * size_of(to.type));
  for (std::int64_t col = 0; col < to.cols; ++col) {
    const std::byte* source = element(from, 0, col);
    const std::byte* next_column = element(from, 0, std::min(col + 1, to.cols - 1));
    for (std::size_t start = 0; start < length; start += longest_run) {
      const std::size_t bytes = std::min(longest_run, length - start);
      stream_run(element(to, 0, col) + start, source + start, bytes,
                 start + 2 * bytes <= length ? source + start + bytes : next_column);
    }
  }
  _mm_sfence();
}
#endif

void copy_serially(const Block& from, const Block& to) {
  const std::int64_t size = size_of(to.type);
  if (have_like_columns(from, to)) {
    for (std::int64_t col = 0; col < to.cols; ++col) {
      std::memcpy(element(to, 0, col), element(from, 0, col), static_cast<std::size_t>(to.rows * size));
    }
  } else if (size == 2) {
    copy_strided<2>(from, to);
  } else if (size == 4) {
    copy_strided<4>(from, to);
  } else if (size == 8) {
    copy_strided<8>(from, to);
  } else {
    copy_strided<16>(from, to);
  }
}

}  // namespace

void copy_on_host(const Block& from, const Block& to) {
  static_assert(std::endian::native == std::endian::little);
  if (runs_along_rows(to)) return copy_on_host(from.transposed(), to.transposed());

  static const std::int64_t cores = std::thread::hardware_concurrency();
  const std::int64_t threads = std::min({to.bytes() / bytes_per_thread, cores / 2, max_threads});
  if (threads < 2) return copy_serially(from, to);

  const Rect all{{0, to.rows}, {0, to.cols}};
  Range Rect::*const axis = to.cols >= threads ? &Rect::cols : &Rect::rows;
  std::vector<std::future<void>> copies;
  for (std::int64_t thread = 0; thread < threads; ++thread) {
    Rect part = all;
    part.*axis = (all.*axis).part(thread, ceil_div((all.*axis).size(), threads));
    if (part.area() > 0) copies.push_back(std::async(copy_serially, from.part(part), to.part(part)));
  }
  for (auto& copy : copies) copy.get();
}

void stream_on_host(const Block& from, const Block& to) {
  if (runs_along_rows(to)) return stream_on_host(from.transposed(), to.transposed());
#ifdef __SSE2__
  // Short columns are mostly parts of cache lines, which cannot be streamed.
  constexpr std::int64_t least_column_bytes = 256;
  if (have_like_columns(from, to) && to.rows * size_of(to.type) >= least_column_bytes)
    return stream_columns(from, to);
#endif
  copy_serially(from, to);
}

}  // namespace clquilt::detail
