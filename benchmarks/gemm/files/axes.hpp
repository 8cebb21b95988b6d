// Walks the axes of an array in another order, as numpy.transpose does.
#pragma once

#include "common/bytes.hpp"
#include "common/type.hpp"

#include <cstdint>
#include <vector>

namespace bench {

struct ArrayAxis {
  std::int64_t extent = 1;
  std::int64_t stride = 0;  ///< In elements.
};

/// Packs all the elements of an array in the order of `axes`, the last of which varies fastest. An array that
/// is in that order already is not copied.
Bytes pack(Bytes elements, Type type, std::vector<ArrayAxis> axes);

}  // namespace bench
