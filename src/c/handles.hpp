// What the C interface's opaque handles hold.
#pragma once

#include <clquilt/clquilt.h>

#include <clquilt/detail/view.hpp>
#include <clquilt/stream.hpp>
#include <memory>
#include <utility>

struct clq_context {
  clquilt::Context context;
};

struct clq_stream {
  clquilt::Stream stream;
};

// A View knows no constness, and an empty one no type. In C++, the T of Matrix<T> carries both.
struct clq_matrix {
  clquilt::detail::View view;
  clquilt::detail::ElementType type;
  bool is_writable;
};

namespace clquilt::detail::c {

inline std::unique_ptr<clq_matrix> new_handle(View view, ElementType type, bool is_writable = true) {
  return std::make_unique<clq_matrix>(clq_matrix{std::move(view), type, is_writable});
}

}  // namespace clquilt::detail::c
