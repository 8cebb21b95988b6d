#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace bench {

/// Calls work(begin, end) on every piece of [0, size), on all cores. The threads are gone when it returns,
/// so they cannot disturb a timing.
template <class Work>
void in_parallel(std::size_t size, std::size_t piece, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_pieces = [&] {
    for (std::size_t begin = 0; (begin = next.fetch_add(piece)) < size;) {
      work(begin, std::min(begin + piece, size));
    }
  };
  const std::size_t count = std::min<std::size_t>(std::thread::hardware_concurrency(), size / piece);
  std::vector<std::jthread> threads;
  while (threads.size() + 1 < count) threads.emplace_back(take_pieces);
  take_pieces();
}

}  // namespace bench
