// As lu_strip.cl, in one launch, for NVIDIA's compute capability 8.0 and later. A work-item keeps one row in
// registers, and an exchange only changes the number that it goes by. The groups wait for each other at every
// column, so there may be no more of them than compute units.
//
// They talk through a board with a line for each column and group: two words of the key of the group's best
// row, and that row's elements in words of 32 bits each. A word is 0 until it is posted, so no fence is
// needed.
#include "factor/strips.cl"

#define WARPS (GROUP / 32)
#define WORDS ((int)sizeof(value) / 4)

typedef union {
  value values[STRIP];
  uint words[STRIP * WORDS];
} Row;

// The largest key wins. One of no row has a rank of 1.
typedef struct {
  ulong rank;
  uint tag;  // the complement of 256 x the row's number + its group
} Key;

Key key_of(value element, int number) {
#if DOUBLE
  const Key key = {as_ulong(rank_of(element)) + 2, ~(uint)(number << 8 | get_group_id(0))};
#else
  const Key key = {as_uint(rank_of(element)) + 2, ~(uint)(number << 8 | get_group_id(0))};
#endif
  return key;
}
int number_of(Key key) { return ~key.tag >> 8; }
int group_of(Key key) { return ~key.tag & 255; }

INLINED uint largest_word(uint word) {
  asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(word));
  return word;
}

INLINED Key largest_in_warp(Key key) {
  const uint high = largest_word(key.rank >> 32);
  Key largest;
  largest.rank = upsample(high, largest_word(key.rank >> 32 == high ? (uint)key.rank : 0));
  largest.tag = largest_word(key.rank == largest.rank ? key.tag : 0);
  return largest;
}

INLINED Key largest_in_group(Key key, local Key* of_warps) {
  key = largest_in_warp(key);
  if (get_local_id(0) % 32 == 0) of_warps[get_local_id(0) / 32] = key;
  barrier(CLK_LOCAL_MEM_FENCE);
  return largest_in_warp(of_warps[get_local_id(0) % WARPS]);
}

// Waits for the first and the last of `count` words. If a group never comes, the launch fails after some
// tens of seconds.
INLINED ulong2 await_words(const volatile global ulong* words, int count) {
  for (uint tries = 0;; ++tries) {
    const ulong2 both = (ulong2)(words[0], words[count - 1]);
    if (both.x != 0 && both.y != 0) return both;
    if (tries == 1u << 27) asm volatile("trap;");
  }
}

// A launch that `clears` comes first.
GROUP_KERNEL void lu_strip_nvidia(int clears, int rows, int cols, global value* a, long offset, long ld,
                                  global long* pivots, long pivots_offset, long first,
                                  volatile global ulong* board) {
  local Key keys[2][WARPS];
  local Row offered, pivot_row;
  const int item = get_local_id(0), groups = get_num_groups(0), line = 2 + cols * WORDS;
  if (clears) {
    for (int word = get_global_id(0); word < cols * groups * line; word += groups * GROUP) board[word] = 0;
    return;
  }

  int number = get_global_id(0);
  a += offset;
  // The elements turn by one place at each step, so that the current one is always the first.
  value row[STRIP];
  UNROLLED(k, STRIP) row[k] = number < rows && k < cols ? a[number + k * ld] : (value)0;
  asm volatile("membar.gl;" ::: "memory");  // another group will write where this one has read

  _Pragma("unroll 1") for (int step = 0; step < cols; ++step, board += groups * line) {
    const Key none = {1, 1};
    const int words = (cols - step) * WORDS;
    volatile global ulong* const own_line = board + get_group_id(0) * line;
    Key key = largest_in_group(number >= step && number < rows ? key_of(row[0], number) : none, keys[0]);
    if (item < 2) own_line[item] = item == 0 ? key.rank : key.tag;
    if (number == number_of(key)) UNROLLED(k, STRIP) offered.values[k] = row[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < words) own_line[2 + item] = upsample(1u, offered.words[item]);

    const ulong2 posted = item < groups ? await_words(board + item * line, 2) : (ulong2)1;
    const Key candidate = {posted.x, (uint)posted.y};
    key = largest_in_group(candidate, keys[1]);
    if (item < words) pivot_row.words[item] = await_words(board + group_of(key) * line + 2 + item, 1).x;
    if (get_global_id(0) == 0) pivots[pivots_offset + step] = first + number_of(key);
    barrier(CLK_LOCAL_MEM_FENCE);

    number = number == number_of(key) ? step : number == step ? number_of(key) : number;
    const bool eliminates = number > step && number < rows && !is_zero(pivot_row.values[0]);
    const value factor = eliminates ? quotient(row[0], pivot_row.values[0]) : row[0];
    const int changing = eliminates ? cols - step : 0;
    UNROLLED(k, STRIP - 1) {
      const value changed = row[k + 1] - times(factor, pivot_row.values[k + 1]);
      row[k] = k + 1 < changing ? changed : row[k + 1];
    }
    row[STRIP - 1] = factor;
  }

  asm volatile("membar.gl;" ::: "memory");
  UNROLLED(k, STRIP) if (number < rows && k >= STRIP - cols) a[number + (k - STRIP + cols) * ld] = row[k];
}
