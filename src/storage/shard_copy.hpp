// Copies between two windows of one shape, each of which may lie in many shards.
#pragma once

#include "storage/banded_copy.hpp"
#include "storage/shards.hpp"

namespace clquilt::detail {

struct ShardWindow {
  const Shards& shards;
  Window window;
};

// Whether one is cut into rows and the other into columns, so finely that a command for each pair of shards
// would take far longer than moving the bytes.
bool are_cut_across(const ShardWindow& first, const ShardWindow& second);

// Calls `visit` with each pair of blocks that hold the same part of the two windows.
void for_each_pair(const ShardWindow& source, const ShardWindow& target, const CopyBlock& visit);

// Pair by pair, or through host memory if the windows are cut across.
void copy_elements(const ShardWindow& source, const ShardWindow& target, const CopyBlock& copy);

}  // namespace clquilt::detail
