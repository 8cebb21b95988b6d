#pragma once

namespace clquilt {

/// The order of a matrix's elements in the user's memory.
enum class Layout { column_major, row_major };

}  // namespace clquilt
