#include "storage/banded_copy.hpp"

#include <cstring>

namespace clquilt::detail {
namespace {

void copy_band_on_host(const Block& from, const Block& to, Band band) {
  if (to.is_row_major()) return copy_band_on_host(from.transposed(), to.transposed(), band.transposed());
  for (std::int64_t col = 0; col < to.cols; ++col) {
    const Rect line{band.rows_of(col).intersect({0, to.rows}), {col, col + 1}};
    if (line.area() > 0) copy_on_host(from.part(line), to.part(line));
  }
}

// Calls `whole` with each piece that can move as it is, and `through` with each other one and a packed block
// for it.
template <class Whole, class Through>
void for_each_piece_in(Band band, std::span<const Piece> pieces, Whole whole, Through through) {
  for (const Piece& piece : pieces) {
    if (!band.meets(piece.part)) continue;
    if (piece.block.device != nullptr || band.covers(piece.part)) {
      whole(piece);
      continue;
    }
    // Halving leaves only small blocks along the band's edge to be packed.
    if (constexpr std::int64_t max_packed = 1 << 18; piece.part.area() > max_packed) {
      Range Rect::*const axis = piece.block.rows > piece.block.cols ? &Rect::rows : &Rect::cols;
      for (const Range half : runs_of(piece.part.*axis, ceil_div((piece.part.*axis).size(), 2))) {
        Piece part = piece;
        part.part.*axis = half;
        part.block = piece.block.part(
            {part.part.rows.shifted(-piece.part.rows.begin), part.part.cols.shifted(-piece.part.cols.begin)});
        for_each_piece_in(band, {&part, 1}, whole, through);
      }
      continue;
    }
    const HostBlock memory(piece.block.bytes());
    Block packed = packed_like(piece.block);
    packed.host = memory.data();
    through(piece, packed);
  }
}

}  // namespace

void gather_band(Transfers& transfers, std::span<const Piece> pieces, const Block& tile, Band band) {
  for_each_piece_in(
      band, pieces, [&](const Piece& piece) { transfers.copy(piece.block, tile.part(piece.part)); },
      [&](const Piece& piece, const Block& packed) {
        std::memset(packed.host, 0, static_cast<std::size_t>(packed.bytes()));
        copy_band_on_host(piece.block, packed, band.within(piece.part));
        transfers.copy(packed, tile.part(piece.part));
      });
}

void scatter_band(const CopyBlock& copy, const Block& tile, std::span<const Piece> pieces, Band band) {
  for_each_piece_in(
      band, pieces, [&](const Piece& piece) { copy(tile.part(piece.part), piece.block); },
      [&](const Piece& piece, const Block& packed) {
        copy(tile.part(piece.part), packed);
        copy_band_on_host(packed, piece.block, band.within(piece.part));
      });
}

}  // namespace clquilt::detail
