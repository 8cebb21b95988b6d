#include "common/output_file.hpp"

#include "common/failure.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& path, std::string_view cause) {
  fail("{}: cannot write it: {}", path, cause);
}

// Links are followed, since a rename would replace the link and not the file behind it.
fs::path writable_target(const std::string& path) {
  std::error_code status;
  fs::path target = fs::absolute(path, status);
  if (!status) target = fs::weakly_canonical(target, status);
  if (status) cannot_write(path, status.message());
  const bool exists = fs::exists(target);
  if (exists && !fs::is_regular_file(target)) cannot_write(path, "not a regular file");
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0 ||
      (exists && access(target.c_str(), W_OK) != 0)) {
    cannot_write(path, std::strerror(errno));
  }
  return target;
}

}  // namespace

void require_writable(const std::string& path) { writable_target(path); }

void replace_file(const std::string& path, std::initializer_list<std::span<const std::byte>> pieces) {
  const fs::path target = writable_target(path);
  const fs::path temporary = target.parent_path() / fmt::format(".clquilt-bench-{}.tmp", getpid());
  std::FILE* const file = std::fopen(temporary.c_str(), "wbx");
  if (file == nullptr) cannot_write(path, std::strerror(errno));

  int first_error = 0;
  const auto step = [&](bool succeeded) {
    if (!succeeded && first_error == 0) first_error = errno;
  };
  struct stat existing {};
  if (stat(target.c_str(), &existing) == 0) fchmod(fileno(file), existing.st_mode & 0777);
  for (const std::span<const std::byte> piece : pieces) {
    step(piece.empty() || std::fwrite(piece.data(), 1, piece.size(), file) == piece.size());
  }
  step(std::fflush(file) == 0 && fsync(fileno(file)) == 0);
  step(std::fclose(file) == 0);
  if (first_error == 0) step(std::rename(temporary.c_str(), target.c_str()) == 0);
  if (first_error != 0) {
    std::remove(temporary.c_str());
    cannot_write(path, std::strerror(first_error));
  }
}

}  // namespace bench
