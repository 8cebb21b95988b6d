#include <clquilt/detail/kernel_family.hpp>

#include "execute/handles.hpp"

namespace clquilt::detail {

std::string kernel_family(const Device& device, ElementType type) {
  return std::string(Internals::engine(device)->kernels[device.index()].family_for(type).name);
}

}  // namespace clquilt::detail
