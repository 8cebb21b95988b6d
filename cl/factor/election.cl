// Finds the largest of the keys that the work-items of a group hold. Each function contains a barrier, and
// another must come before it is called again. With WAITS it uses NVIDIA's warp instructions.
#include "factor/strips.cl"

typedef struct {
  ulong rank;
  uint tag;  // decides between equal ranks
} Key;

#if WAITS
#include "factor/warps_nvidia.cl"

#define WARPS (GROUP / 32)

typedef struct {
  Key of_warps[WARPS];
} Votes;

INLINED Key largest_in_warp(Key key) {
  const uint high = DOUBLE ? largest_word_in_warp(key.rank >> 32) : 0;
  Key largest;
  largest.rank = upsample(high, largest_word_in_warp(key.rank >> 32 == high ? (uint)key.rank : 0));
  largest.tag = largest_word_in_warp(key.rank == largest.rank ? key.tag : 0);
  return largest;
}

INLINED Key largest_key(Key key, local Votes* votes) {
  key = largest_in_warp(key);
  if (get_local_id(0) % 32 == 0) votes->of_warps[get_local_id(0) / 32] = key;
  barrier(CLK_LOCAL_MEM_FENCE);
  return largest_in_warp(votes->of_warps[get_local_id(0) % WARPS]);
}

INLINED uint largest_word(uint word, local Votes* votes) {
  word = largest_word_in_warp(word);
  if (get_local_id(0) % 32 == 0) votes->of_warps[get_local_id(0) / 32].tag = word;
  barrier(CLK_LOCAL_MEM_FENCE);
  return largest_word_in_warp(votes->of_warps[get_local_id(0) % WARPS].tag);
}
#else
typedef struct {
  uint words[GROUP], largest[16];
} Votes;

INLINED uint largest_word(uint word, local Votes* votes) {
  const int item = get_local_id(0);
  votes->words[item] = word;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 16) {
    UNROLLED(part, GROUP / 16) word = max(word, votes->words[16 * part + item]);
    votes->largest[item] = word;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(part, 16) word = max(word, votes->largest[part]);
  return word;
}

INLINED Key largest_key(Key key, local Votes* votes) {
  const uint high = DOUBLE ? largest_word(key.rank >> 32, votes) : 0;
  Key largest;
  largest.rank = upsample(high, largest_word(key.rank >> 32 == high ? (uint)key.rank : 0, votes));
  largest.tag = largest_word(key.rank == largest.rank ? key.tag : 0, votes);
  return largest;
}
#endif
