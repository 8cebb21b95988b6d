#include "runtime/trace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <mutex>
#include <nlohmann/json.hpp>
#include <system_error>

#include "core/log.hpp"
#include "core/text.hpp"

namespace clquilt::detail {
namespace {

class TraceFile {
 public:
  explicit TraceFile(std::string path)
      : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (file_ < 0) {
      give_up();
      return;
    }
    append(R"({"traceEvents":[)"
           "\n"
           R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"clquilt"}})");
  }

  void add(const nlohmann::json& event) {
    append(",\n" + event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

 private:
  static constexpr std::string_view ending = "\n]}\n";

  // Writes over the ending, and ends the file again.
  void append(std::string text) {
    const std::lock_guard lock(mutex_);
    if (file_ < 0) return;
    text += ending;
    if (pwrite(file_, text.data(), text.size(), end_) != std::ssize(text)) {
      give_up();
      return;
    }
    end_ += std::ssize(text) - std::ssize(ending);
  }

  void give_up() {
    log(LogLevel::warning, "CLQUILT_TRACE: cannot write \"{}\": {}", path_,
        std::generic_category().message(errno));
    if (file_ < 0) return;
    if (end_ > 0 && ftruncate(file_, end_ + std::ssize(ending)) == 0) {
      std::ignore = pwrite(file_, ending.data(), ending.size(), end_);
    }
    close(std::exchange(file_, -1));
  }

  std::mutex mutex_;
  std::string path_;
  int file_;
  off_t end_ = 0;
};

TraceFile* trace_file() {
  // Never destroyed: calls may still run while the process exits.
  static TraceFile* const file = [] {
    const auto path = environment("CLQUILT_TRACE");
    return path ? new TraceFile(*path) : nullptr;
  }();
  return file;
}

}  // namespace

bool is_tracing() { return trace_file() != nullptr; }

int trace_row(std::string_view name) {
  static std::atomic<int> rows{1};
  const int row = ++rows;
  trace_file()->add(
      {{"ph", "M"}, {"name", "thread_name"}, {"pid", 1}, {"tid", row}, {"args", {{"name", name}}}});
  return row;
}

void trace_span(int row, std::string_view name, double start, double end, std::int64_t bytes) {
  nlohmann::json event{{"ph", "X"},  {"name", name},      {"pid", 1},
                       {"tid", row}, {"ts", start * 1e6}, {"dur", (end - start) * 1e6}};
  if (bytes > 0) event["args"] = {{"bytes", bytes}};
  trace_file()->add(event);
}

}  // namespace clquilt::detail
