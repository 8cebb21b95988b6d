#pragma once

#include "common/gemm_runner.hpp"
#include "common/library_gemm.hpp"

#include <string>
#include <vector>

namespace bench {

/// What `--vs` accepts.
std::vector<std::string> peer_names();

/// Throws, with advice, when the peer's library or hardware is missing.
Peer load_peer(const std::string& name, const clquilt::Context& context, Home home);

}  // namespace bench
