// The drop-in's context.
#pragma once

#include <clquilt/context.hpp>

namespace clquilt::dropin {

// Opens the devices on first use. Throws if they cannot be used.
const Context& open_devices();

}  // namespace clquilt::dropin
