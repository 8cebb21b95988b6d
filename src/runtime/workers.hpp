#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace clquilt::detail {

// One device's threads. A task may block in the driver, so a new thread starts whenever all are busy.
// Tasks must not throw, and must not wait for a task that has not started.
class Workers {
 public:
  Workers();
  ~Workers() { stop(); }

  void post(std::function<void()> task);
  // Runs what is queued, then joins the threads.
  void stop();

 private:
  static constexpr std::size_t max_threads = 16;

  void serve();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> threads_;
  std::size_t busy_ = 0;
  bool stopping_ = false;
};

}  // namespace clquilt::detail
