#include "tuning/store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "core/log.hpp"
#include "core/text.hpp"
#include "tuning/format.hpp"

namespace clquilt::detail {
namespace {

namespace fs = std::filesystem;

// Room for some ten thousand entries.
constexpr std::int64_t max_file_bytes = 4 << 20;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string last_error() { return std::generic_category().message(errno); }

// Nothing if there is no file. Throws if there is one that cannot be read.
std::optional<std::string> read_text(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  // Opening a pipe would wait for its writer.
  if (!S_ISREG(status.st_mode)) reject("it is not a regular file");
  const File file(std::fopen(path.c_str(), "rbe"));
  // Another process may have put a new file in its place meanwhile.
  if (!file || fstat(fileno(file.get()), &status) != 0) reject("{}", last_error());
  if (status.st_size > max_file_bytes) reject("it is larger than {}", format_bytes(max_file_bytes));
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  return text;
}

bool has_entry_for(const std::vector<TuningEntry>& entries, const DeviceProperties& device) {
  const TuningKey key = tuning_key(device, "", ElementType::float32);
  return std::ranges::any_of(entries,
                             [&](const TuningEntry& entry) { return name_same_device(entry.key, key); });
}

// A file for a device that this context merely leaves out is not foreign.
bool is_foreign(const std::vector<TuningEntry>& entries, const DeviceSet& devices) {
  const auto is_named = [&](const auto& device) { return has_entry_for(entries, device->properties); };
  return !entries.empty() && std::ranges::none_of(devices, is_named) &&
         std::ranges::none_of(find_devices(), [&](const FoundDevice& device) { return is_named(&device); });
}

[[noreturn]] void cannot_write(const std::string& path, const std::string& cause) {
  reject("cannot write {}: {}", path, cause);
}

// Links are followed, since a rename would replace the link and not the file behind it.
fs::path writable_target(const std::string& path) {
  std::error_code status;
  fs::path target = fs::absolute(path, status);
  if (!status) fs::create_directories(target.parent_path(), status);
  if (!status) target = fs::weakly_canonical(target, status);
  if (status) cannot_write(path, status.message());
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0) cannot_write(path, last_error());
  return target;
}

// Keeps two tuners from losing each other's entries. Where the file system has no locks, they go without.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

 private:
  int descriptor_;
};

std::string move_aside(const std::string& path) {
  for (int number = 1;; ++number) {
    std::string kept = fmt::format("{}.kept-{}", path, number);
    struct stat status {};
    if (lstat(kept.c_str(), &status) == 0) continue;
    if (std::rename(path.c_str(), kept.c_str()) != 0) cannot_write(kept, last_error());
    return kept;
  }
}

void replace_file(const std::string& path, const std::string& text) {
  const std::string temporary = fmt::format("{}.{}.tmp", path, getpid());
  std::remove(temporary.c_str());  // left by a process that was killed
  const File file(std::fopen(temporary.c_str(), "wbxe"));
  if (!file) cannot_write(path, last_error());
  if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() || std::fflush(file.get()) != 0 ||
      fsync(fileno(file.get())) != 0 || std::rename(temporary.c_str(), path.c_str()) != 0) {
    const std::string cause = last_error();
    std::remove(temporary.c_str());
    cannot_write(path, cause);
  }
}

}  // namespace

std::optional<std::string> tuning_path() {
  if (const auto folder = environment("CLQUILT_CACHE_DIR")) return *folder + "/tuning.json";
  // The XDG specification has a relative path ignored.
  const auto caches = environment("XDG_CACHE_HOME");
  if (caches && caches->starts_with('/')) return *caches + "/clquilt/tuning.json";
  if (const auto home = environment("HOME")) return *home + "/.cache/clquilt/tuning.json";
  return std::nullopt;
}

std::vector<TuningEntry> load_tuning(const DeviceSet& devices) {
  const auto path = tuning_path();
  if (!path) return {};
  TuningFile file;
  const auto failure = failure_of([&] {
    if (const auto text = read_text(*path)) file = parse_tuning(*text);
    if (is_foreign(file.entries, devices)) {
      reject("it is for other devices or driver versions; run clquilt-bench tune, or remove it");
    }
  });
  if (failure) {
    log(LogLevel::warning, "using the defaults instead of {}: {}", *path, failure->message);
    return {};
  }
  if (!file.flaw.empty()) log(LogLevel::warning, "ignoring damaged entries of {}: {}", *path, file.flaw);
  return file.entries;
}

void require_writable_tuning(const std::string& path) { writable_target(path); }

std::optional<std::string> save_tuning(const std::string& path, const TuningEntry& entry) {
  const fs::path target = writable_target(path);
  const FolderLock lock(target.parent_path());
  std::string text;
  std::optional<std::string> kept;
  if (failure_of([&] { text = with_entry(read_text(target).value_or(empty_tuning()), entry); })) {
    kept = move_aside(target);
    text = with_entry(empty_tuning(), entry);
  }
  replace_file(target, text);
  return kept;
}

}  // namespace clquilt::detail
