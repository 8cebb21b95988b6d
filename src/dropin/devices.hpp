// The drop-in's context.
#pragma once

#include <clquilt/context.hpp>

namespace clquilt::dropin {

// Opens the devices on first use. Throws if they cannot be used.
const Context& open_devices();

// Whether a call from this thread, at this time, might wait for a driver for ever. It takes microseconds.
bool devices_might_hang();

}  // namespace clquilt::dropin
