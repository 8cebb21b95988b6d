#include "runtime/workers.hpp"

#include <system_error>

#include "runtime/log.hpp"

namespace clquilt::detail {

Workers::Workers() { threads_.emplace_back(&Workers::serve, this); }

void Workers::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  if (busy_ + tasks_.size() > threads_.size() && threads_.size() < max_threads && !stopping_) {
    try {
      threads_.emplace_back(&Workers::serve, this);
    } catch (const std::system_error& error) {
      log(LogLevel::debug, "no new worker thread, so a task waits its turn: {}", error.what());
    }
  }
  wake_.notify_one();
}

void Workers::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) {
    if (thread.joinable()) thread.join();
  }
}

void Workers::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    auto task = std::move(tasks_.front());
    tasks_.pop_front();
    ++busy_;
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    --busy_;
  }
}

}  // namespace clquilt::detail
