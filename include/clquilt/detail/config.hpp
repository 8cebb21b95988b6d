// What every public header needs. Nothing in clquilt::detail is part of the API.
#pragma once

#if __cplusplus <= 201703L
#error "clquilt needs C++20: compile with -std=c++20"
#endif

#define CLQUILT_API __attribute__((visibility("default")))

namespace clquilt::detail {

struct Internals;  // the library's one way into the handles' private state

}  // namespace clquilt::detail
