#include "dropin/row_copies.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "core/text.hpp"

namespace clquilt::dropin {
namespace {

using Clock = std::chrono::steady_clock;

// A shorter row is copied before another core hears of it.
constexpr std::int64_t least_shared_count = 2048;
constexpr std::int64_t cache_line = 64;
constexpr unsigned max_copy_threads = 12;
// A series of rows ends at a longer pause. It gets threads once it has lasted longer than they will poll in
// vain after its end.
constexpr std::chrono::microseconds longest_pause{100};
constexpr std::chrono::milliseconds longest_poll{2};
constexpr auto least_series = 2 * longest_poll;

// No more than the user allows NumPy's OpenBLAS.
unsigned allowed_threads() {
  const unsigned most = std::min(std::thread::hardware_concurrency(), max_copy_threads);
  for (const char* variable : {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const std::int64_t count = detail::parse_count(detail::environment(variable).value_or("")).value_or(0);
    if (count > 0) return static_cast<unsigned>(std::min<std::int64_t>(count, most));
  }
  return most;
}

// The steps are in bytes.
struct Row {
  std::int64_t count;
  const std::byte* from;
  std::int64_t from_step;
  std::byte* to;
  std::int64_t to_step;

  Row part(std::int64_t index, std::int64_t parts) const {
    const std::int64_t begin = count * index / parts;
    return {count * (index + 1) / parts - begin, from + begin * from_step, from_step, to + begin * to_step,
            to_step};
  }

  bool gains_from_threads() const {
    const std::less is_before;
    return count >= least_shared_count && std::min(from_step, to_step) > 0 &&
           std::max(from_step, to_step) >= cache_line &&
           !(is_before(from, to + count * to_step) && is_before(to, from + count * from_step));
  }
};

using RowCopier = void (*)(Row);

template <std::int64_t element_bytes>
void copy_row(Row row) {
  if (row.from_step == element_bytes && row.to_step == element_bytes) {
    std::memmove(row.to, row.from, static_cast<std::size_t>(row.count * element_bytes));
    return;
  }
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < row.count; ++i)
    std::memmove(row.to + i * row.to_step, row.from + i * row.from_step, element_bytes);
}

// Each thread takes the same part of every row, whose cache lines and pages it then still holds. A row takes
// less time than waking a thread, so the threads poll, and end with the series. The caller copies any part
// that no thread has taken.
class CopyThreads {
 public:
  void allow(unsigned threads) { parts_ = threads; }

  // False if the row is left to the caller.
  bool try_copy(const Row& row, RowCopier copier) noexcept {
    if (parts_ < 2 || is_busy_.test_and_set()) return false;
    const auto now = Clock::now();
    if (now - last_end_ > longest_pause) series_start_ = now;
    work_ = {row, copier, parts_};
    for (unsigned index = 0; index < work_.parts; ++index) {
      if (index > 0 && now - series_start_ >= least_series) start_thread(index);
      slots_[index].state = State::waiting;
    }
    for (unsigned index = 0; index < work_.parts; ++index) try_part(index);
    for (const Slot& slot : slots_) {
      while (slot.state != State::done) std::this_thread::yield();
    }
    last_end_ = Clock::now();
    is_busy_.clear();
    return true;
  }

 private:
  enum class State { done, waiting, taken };
  struct alignas(cache_line) Slot {
    std::atomic<State> state{State::done};
    std::atomic<bool> has_thread{false};
  };
  struct Work {
    Row row;
    RowCopier copier;
    unsigned parts;
  };

  bool try_part(unsigned index) {
    std::atomic<State>& state = slots_[index].state;
    State expected = State::waiting;
    if (state != expected || !state.compare_exchange_strong(expected, State::taken)) return false;
    work_.copier(work_.row.part(index, work_.parts));
    state = State::done;
    return true;
  }

  void poll(unsigned index) {
    for (auto last = Clock::now(); Clock::now() - last < longest_poll; std::this_thread::yield()) {
      if (try_part(index)) last = Clock::now();
    }
    slots_[index].has_thread = false;
  }

  void start_thread(unsigned index) {
    if (slots_[index].has_thread) return;
    slots_[index].has_thread = true;
    try {
      std::thread(&CopyThreads::poll, this, index).detach();
    } catch (const std::exception&) {
      parts_ = index;  // the process has no room for more
    }
  }

  std::array<Slot, max_copy_threads> slots_{};
  std::atomic<unsigned> parts_{0};
  std::atomic_flag is_busy_;  // guards the rest
  Work work_{};
  Clock::time_point series_start_{};
  Clock::time_point last_end_{};
};

constinit CopyThreads copy_threads;

// As in BLAS, a negative increment runs from the last element.
template <std::int64_t element_bytes>
void copy_vector(std::int64_t count, const std::byte* x, std::int64_t x_increment, std::byte* y,
                 std::int64_t y_increment) {
  if (count <= 0) return;
  const auto first = [count](std::int64_t increment) {
    return increment < 0 ? (1 - count) * increment * element_bytes : 0;
  };
  const Row row{count, x + first(x_increment), x_increment * element_bytes, y + first(y_increment),
                y_increment * element_bytes};
  if (!row.gains_from_threads() || !copy_threads.try_copy(row, copy_row<element_bytes>))
    copy_row<element_bytes>(row);
}

}  // namespace

void allow_copy_threads() {
  static std::once_flag once;
  std::call_once(once, [] {
    // A forked child cannot use the devices.
    pthread_atfork(nullptr, nullptr, [] { copy_threads.allow(0); });
    copy_threads.allow(allowed_threads());
  });
}

// Looking up the next library would take longer than a short copy, so these pass nothing on.
#define EXPORT_COPY(letter, element_bytes)                                                          \
  extern "C" __attribute__((visibility("default"))) void scipy_##letter##copy_64_(                  \
      const std::int64_t* count, const std::byte* x, const std::int64_t* x_increment, std::byte* y, \
      const std::int64_t* y_increment) {                                                            \
    copy_vector<element_bytes>(*count, x, *x_increment, y, *y_increment);                           \
  }
EXPORT_COPY(s, 4)
EXPORT_COPY(d, 8)
EXPORT_COPY(c, 8)
EXPORT_COPY(z, 16)

}  // namespace clquilt::dropin
