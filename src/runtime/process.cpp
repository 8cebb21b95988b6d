#include "runtime/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "core/failure.hpp"

namespace clquilt::detail {
namespace {

std::atomic<bool> forked{false};
std::atomic<bool> exiting{false};
std::atomic<bool> drained{false};
thread_local bool in_callback = false;

struct Hooks {
  std::mutex mutex;
  std::vector<const ExitHook*> all;
  std::shared_mutex compiler;
};

Hooks& hooks() {
  static auto* const instance = new Hooks;  // outlives every global handle
  return *instance;
}

void start_exit() {
  if (forked || exiting.exchange(true)) return;
  if (in_callback) hooks().compiler.lock();  // never unlocked
  const std::lock_guard lock(hooks().mutex);
  for (const ExitHook* hook : hooks().all)
    hook->run_if(in_callback ? ExitHook::When::in_callback : ExitHook::When::outside_callback);
  drained = true;
}

// A driver's compiler makes static objects as it runs, and exit destroys those before it reaches an older
// atexit handler. The thread-local objects of the thread that calls exit go before all of them.
struct MainThreadSentinel {
  ~MainThreadSentinel() { start_exit(); }
};

struct CallbackSentinel {
  ~CallbackSentinel() {
    if (in_callback) start_exit();
  }
};

[[maybe_unused]] const bool sentinel_is_set = [] {
  if (gettid() != getpid()) return false;
  static thread_local const MainThreadSentinel sentinel;
  return true;
}();

}  // namespace

void watch_process() {
  static std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    std::atexit(start_exit);  // for an exit from another thread
  });
}

bool is_forked_child() { return forked; }

void refuse_forked_child() {
  if (!forked) return;
  fail(
      ErrorKind::forked,
      "this process was forked after OpenCL was started, so it has none of the drivers' threads; fork before "
      "the first use of clquilt, or exec after the fork");
}

bool is_exiting() { return exiting; }

void refuse_late_build() {
  if (!drained) return;
  fail(ErrorKind::no_device,
       "the process is exiting, so the driver's compiler may be gone, and a kernel of this call is not built "
       "yet; make the call before main returns");
}

std::shared_lock<std::shared_mutex> hold_compiler() { return std::shared_lock(hooks().compiler); }

void wait_for_process_end() {
  while (true) pause();
}

CallbackScope::CallbackScope() {
  static thread_local const CallbackSentinel sentinel;
  in_callback = true;
}

CallbackScope::~CallbackScope() { in_callback = false; }

bool is_in_callback() { return in_callback; }

ExitHook::ExitHook(std::function<void()> action, When when) : action_(std::move(action)), when_(when) {
  const std::lock_guard lock(hooks().mutex);
  hooks().all.push_back(this);
}

ExitHook::~ExitHook() {
  const std::lock_guard lock(hooks().mutex);
  std::erase(hooks().all, this);
}

void abandon(std::shared_ptr<const void> object) {
  // A list keeps the objects reachable for leak checkers. It takes no lock, which a child could not.
  struct Node {
    std::shared_ptr<const void> object;
    Node* next;
  };
  static std::atomic<Node*> head{nullptr};
  auto* node = new Node{std::move(object), nullptr};
  node->next = head.exchange(node);
}

}  // namespace clquilt::detail
