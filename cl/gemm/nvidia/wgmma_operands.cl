// How the operands of wgmma are written.

// The driver compiles for sm_90, which lacks some of these instructions. This mark makes each a PTX comment,
// until the host retargets the binary.
#define SM_90A "//@"

// A box is 64 lines of 128 bytes, swizzled against bank conflicts. In either orientation it covers 64 rows of
// a, or columns of b, through the depth of a stage.
#define BOX_LINES 64
#define BOX_BYTES (BOX_LINES * 128)

// A slice is a quarter of a box's depth. This describes one in local memory, in units of 16 bytes.
INLINE ulong slice_of(uint box, int slice, bool along_k) {
  const uint start = box / 16 + slice * (along_k ? 128 : BOX_BYTES) / 4 / 16;
  const uint to_next_box = BOX_BYTES / 16, to_ninth_line = 8 * 128 / 16, swizzle_128_bytes = 1;
  return (ulong)(swizzle_128_bytes << 30 | to_ninth_line) << 32 | (start + (to_next_box << 16));
}

// wgmma names each of its sums as an operand. TEN(n) spells the operands n0 to n9.
#define TEN(n) "%" #n "0,%" #n "1,%" #n "2,%" #n "3,%" #n "4,%" #n "5,%" #n "6,%" #n "7,%" #n "8,%" #n "9,"
#define THIRTY TEN() TEN(1) TEN(2)
#define SIXTY THIRTY TEN(3) TEN(4) TEN(5)
#define OPERANDS_32 "{" THIRTY "%30,%31}, "
#define OPERANDS_64 "{" SIXTY "%60,%61,%62,%63}, "
#define OPERANDS_128 \
  "{" SIXTY TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127}, "

// These bind elements of an array to those operands, under the constraint `as`.
#define BIND_4(as, x, i) as(x[i]), as(x[i + 1]), as(x[i + 2]), as(x[i + 3])
#define BIND_16(as, x, i) BIND_4(as, x, i), BIND_4(as, x, i + 4), BIND_4(as, x, i + 8), BIND_4(as, x, i + 12)
#define BIND_32(as, x, i) BIND_16(as, x, i), BIND_16(as, x, i + 16)
#define BIND_64(as, x, i) BIND_32(as, x, i), BIND_32(as, x, i + 32)
#define BIND_128(as, x) BIND_64(as, x, 0), BIND_64(as, x, 64)
