#pragma once

#include <string>

namespace clquilt::detail {

// The driver's binary is PTX text. No build option reaches sm_90a, the only target that has wgmma. This also
// turns the comments that SM_90A marks into instructions.
std::string retarget_to_sm_90a(const std::string& binary);

}  // namespace clquilt::detail
