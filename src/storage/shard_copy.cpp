#include "storage/shard_copy.hpp"

namespace clquilt::detail {
namespace {

// A smaller transfer takes about as long as this one.
constexpr std::int64_t least_efficient_bytes = 256 << 10;
// Of the square that waits in host memory: 256 MiB at most.
constexpr std::int64_t max_host_side = 4096;

}  // namespace

bool are_cut_across(const ShardWindow& first, const ShardWindow& second) {
  if (first.shards.is_in_one_shard(first.window) || second.shards.is_in_one_shard(second.window))
    return false;
  const std::vector<Piece> ours = first.shards.pieces(first.window);
  const std::int64_t theirs = std::ssize(second.shards.pieces(second.window));
  const Piece& sample = ours[ours.size() / 2];
  const std::int64_t met = std::ssize(second.shards.pieces(subwindow(second.window, sample.part)));
  return std::ssize(ours) * met > 4 * (std::ssize(ours) + theirs) &&
         sample.block.bytes() / met < least_efficient_bytes;
}

void for_each_pair(const ShardWindow& source, const ShardWindow& target, const CopyBlock& visit) {
  for (const Piece& written : target.shards.pieces(target.window)) {
    for (const Piece& read : source.shards.pieces(subwindow(source.window, written.part)))
      visit(read.block, written.block.part(read.part));
  }
}

void copy_elements(const ShardWindow& source, const ShardWindow& target, const CopyBlock& copy) {
  if (!are_cut_across(source, target)) return for_each_pair(source, target, copy);
  const Rect whole = all_of(target.window);
  for (const Range cols : runs_of(whole.cols, max_host_side)) {
    for (const Range rows : runs_of(whole.rows, max_host_side)) {
      const std::vector<Piece> read = source.shards.pieces(subwindow(source.window, {rows, cols}));
      Block between = host_block(read.front().block.type, nullptr, rows.size(), cols.size());
      const HostBlock memory(between.bytes());
      between.host = memory.data();
      for (const Piece& piece : read) copy(piece.block, between.part(piece.part));
      for (const Piece& piece : target.shards.pieces(subwindow(target.window, {rows, cols})))
        copy(between.part(piece.part), piece.block);
    }
  }
}

}  // namespace clquilt::detail
