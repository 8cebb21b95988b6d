#include "c/status.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>

#include "c/arguments.hpp"

namespace clquilt::detail::c {
namespace {

// It allocates nothing and has no destructor, so it works when memory has run out, and during exit.
struct LastError {
  std::array<char, 2048> message{};
  std::int64_t index = -1;
};
thread_local LastError last_error;

clq_status status_for(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
      return CLQ_INVALID_ARGUMENT;
    case ErrorKind::no_device:
      return CLQ_NO_DEVICE;
    case ErrorKind::out_of_memory:
      return CLQ_OUT_OF_MEMORY;
    case ErrorKind::numerical:
      return CLQ_NUMERICAL;
    case ErrorKind::forked:
      return CLQ_FORKED;
    case ErrorKind::device_failure:
      break;
  }
  return CLQ_DEVICE_FAILURE;
}

// A message starts with a C++ name, such as "gemm: " or "Context::adopt: ". That is dropped if the function's
// name says the same. It stays if it is that of an earlier call, whose failure this one reports.
std::string_view without_own_name(std::string_view function, std::string_view message) {
  const std::size_t end = message.find(": ");
  if (end == std::string_view::npos) return message;
  std::string_view name = message.substr(0, end);
  name.remove_prefix(name.rfind(':') + 1);
  const auto matches = [](char lower, unsigned char any) { return lower == std::tolower(any); };
  const bool is_own =
      std::search(function.begin(), function.end(), name.begin(), name.end(), matches) != function.end();
  return is_own ? message.substr(end + 2) : message;
}

void record(std::string_view function, std::string_view message, std::int64_t index = -1) {
  std::snprintf(last_error.message.data(), last_error.message.size(), "%.*s: %.*s",
                static_cast<int>(function.size()), function.data(), static_cast<int>(message.size()),
                message.data());
  last_error.index = index;
}

}  // namespace

clq_status record_failure(std::string_view function) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    record(function, without_own_name(function, error.what()), error.index());
    return status_for(error.kind());
  } catch (const std::bad_alloc&) {
    record(function, "the host ran out of memory");
    return CLQ_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    record(function, error.what());
  } catch (...) {
    record(function, "the driver threw an exception of an unknown type");
  }
  return CLQ_DEVICE_FAILURE;
}

}  // namespace clquilt::detail::c

using namespace clquilt::detail::c;

const char* clq_last_error() { return last_error.message.data(); }

clq_status clq_last_error_index(int64_t* index) {
  return status_of(__func__, [&] { required("index", index) = last_error.index; });
}
