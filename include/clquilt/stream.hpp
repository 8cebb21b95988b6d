#pragma once

#include <clquilt/context.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clquilt {

namespace detail {
struct StreamState;
}

enum class Split {
  automatic,  ///< Use the devices that make the call faster.
  always,     ///< Give every device a part, as long as the output has enough elements.
};

enum class Math {
  full,  ///< Every product keeps the precision of its type.
  tf32,  ///< Float products may round their inputs to 11 significant bits, where a device gains by it.
  /// Large products may run on narrower tensor cores, where that is faster and each element provably keeps
  /// the error bound of its type.
  emulated,
};

namespace detail {
// What CLQUILT_MATH names, or else Math::full.
CLQUILT_API Math default_math();
}  // namespace detail

/// How far a call has come.
struct Progress {
  std::string_view routine;  ///< Such as "gemm".
  double fraction = 0;       ///< It rises, and is 1 once, when the result is complete.
};

struct StreamOptions {
  std::vector<Device> devices{};  ///< Empty means all of the context's.
  Split split = Split::automatic;
  std::int64_t tile = 0;  ///< The largest extent of a tile in m, n and k. With 0 the planner chooses.
  Math math = detail::default_math();  ///< Math::full, unless CLQUILT_MATH names another mode.
  /// Plans follow the devices' properties and no measurement, so a call gives the same bits every time.
  bool reproducible = false;
  /// Products call it from the library's threads, one at a time. It may not enqueue or wait. The last handle
  /// of a stream that has one waits for the stream's calls.
  std::function<void(const Progress&)> progress{};
};

/// The outcome of Stream::wait_for. It converts to true when the calls have ended.
class WaitResult {
 public:
  WaitResult() = default;
  explicit WaitResult(std::string pending) : pending_(std::move(pending)) {}

  operator bool() const noexcept { return pending_.empty(); }
  /// After a timeout, a line for each step still pending, with its devices.
  const std::string& pending() const noexcept { return pending_; }

 private:
  std::string pending_;
};

/// Where and how calls run. Calls behave as if run in program order, across streams too, and calls that
/// share no data overlap.
class CLQUILT_API Stream {
 public:
  /// A new stream.
  explicit Stream(const Context& context, const StreamOptions& options = {});
  /// The device's own stream, which runs calls on it alone.
  Stream(const Device& device);
  Stream(const Stream&) = default;
  Stream& operator=(const Stream&) = default;

  /// Waits for the calls made on this stream so far, then throws their first failure not yet reported.
  void wait() const;
  /// As wait(), but gives up after the timeout. The calls go on.
  WaitResult wait_for(std::chrono::duration<double> timeout) const;

 private:
  friend detail::Internals;
  Stream(std::shared_ptr<detail::Engine> engine, std::shared_ptr<detail::StreamState> state)
      : engine_(std::move(engine)), state_(std::move(state)) {}

  std::shared_ptr<detail::Engine> engine_;
  std::shared_ptr<detail::StreamState> state_;
};

}  // namespace clquilt
