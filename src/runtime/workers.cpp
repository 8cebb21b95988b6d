#include "runtime/workers.hpp"

#include <atomic>
#include <shared_mutex>
#include <system_error>

#include "core/failure.hpp"
#include "core/log.hpp"

namespace clquilt::detail {

Workers::Workers(std::size_t max_per_client) : max_per_client_(max_per_client) {
  try {
    threads_.emplace_back(&Workers::serve, this);
  } catch (const std::system_error& error) {
    fail(ErrorKind::out_of_memory,
         "the host has no room for another thread ({}); check `ulimit -v` and `ulimit -u`", error.what());
  }
}

void Workers::post(Client client, std::function<void()> work) {
  // Allocated first, so that a failure leaves the counts as they were.
  std::list<Task> task;
  task.push_back({client, std::move(work)});
  const std::lock_guard lock(mutex_);
  Backlog& backlog = clients_[client];
  if (backlog.admitted == max_per_client_) return backlog.waiting.splice(backlog.waiting.end(), task);
  ++backlog.admitted;
  ready_.splice(ready_.end(), task);
  if (busy_ + ready_.size() > threads_.size() && threads_.size() < max_threads && !stopping_) {
    try {
      threads_.emplace_back(&Workers::serve, this);
    } catch (const std::exception& error) {
      log(LogLevel::debug, "no new worker thread, so a task waits its turn: {}", error.what());
    }
  }
  wake_.notify_one();
}

void Workers::run_together(Client client, std::size_t count, const std::function<void()>& work) {
  if (count < 2) return work();
  struct Team {
    std::shared_mutex working;
    std::atomic<bool> is_dismissed{false};
    std::once_flag failed;
    std::optional<Failure> failure;
  };
  const auto team = std::make_shared<Team>();
  const auto take_part = [team, &work] {
    const std::shared_lock working(team->working);
    if (team->is_dismissed) return;
    if (auto failure = failure_of(work))
      std::call_once(team->failed, [&] { team->failure = std::move(failure); });
  };
  failure_of([&] {
    for (std::size_t helper = 1; helper < count; ++helper) post(client, take_part);
  });
  take_part();
  team->is_dismissed = true;
  const std::unique_lock alone(team->working);
  if (team->failure) team->failure->raise();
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
    wake_.wait(lock, [&] { return stopping_ || !ready_.empty(); });
    if (ready_.empty()) return;
    Task task = std::move(ready_.front());
    ready_.pop_front();
    ++busy_;
    lock.unlock();
    task.work();
    task.work = nullptr;
    lock.lock();
    --busy_;
    Backlog& backlog = clients_[task.client];
    if (!backlog.waiting.empty()) {
      ready_.splice(ready_.end(), backlog.waiting, backlog.waiting.begin());
    } else if (--backlog.admitted == 0) {
      clients_.erase(task.client);
    }
  }
}

}  // namespace clquilt::detail
