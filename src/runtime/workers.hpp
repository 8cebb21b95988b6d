#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace clquilt::detail {

// The threads of one device, or those that stage memory. A task may block in the driver, so a new thread
// starts whenever all are busy. Each client has only a few tasks running at a time, so one whose tasks are
// stuck leaves threads for the others. Tasks must not throw, and must not wait for a task that has not
// started.
class Workers {
 public:
  using Client = std::uintptr_t;

  explicit Workers(std::size_t max_per_client = 8);
  ~Workers() { stop(); }

  void post(Client client, std::function<void()> work);
  // Runs `work` here, and on up to `count` - 1 workers that are free before it returns here. Waits for those,
  // and throws the first failure.
  void run_together(Client client, std::size_t count, const std::function<void()>& work);
  // Runs what is queued, then joins the threads.
  void stop();

 private:
  static constexpr std::size_t max_threads = 128;

  struct Task {
    Client client;
    std::function<void()> work;
  };
  struct Backlog {
    std::size_t admitted = 0;  // ready or running
    std::list<Task> waiting;
  };

  void serve();

  std::size_t max_per_client_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::map<Client, Backlog> clients_;
  std::list<Task> ready_;
  std::vector<std::thread> threads_;
  std::size_t busy_ = 0;
  bool stopping_ = false;
};

}  // namespace clquilt::detail
