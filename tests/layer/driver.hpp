// The drivers below the layer. No call into them is made with the state's mutex held: they may block, and
// their threads call back.
#pragma once

// The dispatch table has typed entries only up to the target version, whatever the rest of the build uses.
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace strict::layer {

inline cl_icd_dispatch driver{};

/// Each of these replaces the entries of `table` that the file of the same name intercepts.
void intercept_commands(cl_icd_dispatch& table);
void intercept_devices(cl_icd_dispatch& table);
void intercept_events(cl_icd_dispatch& table);
void intercept_objects(cl_icd_dispatch& table);
void intercept_programs(cl_icd_dispatch& table);

/// The last three parameters of a clGet...Info call.
struct Reply {
  size_t capacity;
  void* destination;
  size_t* size;

  cl_int bytes(const void* source, size_t count) const {
    if (destination && capacity < count) return CL_INVALID_VALUE;
    if (destination) std::memcpy(destination, source, count);
    if (size) *size = count;
    return CL_SUCCESS;
  }
  template <class T>
  cl_int value(T answer) const {
    return bytes(&answer, sizeof answer);
  }
  cl_int text(const std::string& answer) const { return bytes(answer.c_str(), answer.size() + 1); }
};

/// The answer of a driver's clGet...Info function, or zero if it gives none.
template <class T, class Query, class... Arguments>
T ask(Query query, Arguments... arguments) {
  T answer{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers.
  query(arguments..., sizeof(T), &answer, nullptr);
  return answer;
}

template <class T, class Query, class... Arguments>
std::vector<T> ask_list(Query query, Arguments... arguments) {
  size_t size = 0;
  query(arguments..., 0, nullptr, &size);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): OpenCL's handles are pointers.
  std::vector<T> answer(size / sizeof(T));
  if (size) query(arguments..., size, answer.data(), nullptr);
  return answer;
}

inline std::string ask_text(cl_device_id device, cl_device_info name) {
  const auto characters = ask_list<char>(driver.clGetDeviceInfo, device, name);
  return characters.empty() ? "" : characters.data();
}

/// What a creating function returns when it fails.
inline std::nullptr_t refuse(cl_int status, cl_int* error) {
  if (error) *error = status;
  return nullptr;
}

}  // namespace strict::layer
