// Slows commands down without blocking their enqueue.
#pragma once

#include "enqueue.hpp"

namespace strict::layer {

/// Puts the command between two user events, which a thread of the queue sets late. The delay comes first,
/// so that a program that forgets to wait finds no result. `profile` is filled in before the event completes.
cl_int submit_slowly(Queue& queue, const Slowdown& slowdown, const std::shared_ptr<Profile>& profile,
                     const Submit& submit, const Events& events);

}  // namespace strict::layer
