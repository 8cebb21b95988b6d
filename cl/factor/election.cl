// Finds the largest of the keys that the work-items of a group hold. Each function contains a barrier, and
// another must come before it is called again. With WAITS it uses NVIDIA's warp instructions.
#include "factor/strips.cl"

typedef struct {
  ulong rank;
  uint tag;  // decides between equal ranks
} Key;

#if WAITS
#define VOTERS (GROUP / 32)

INLINED uint largest_word_in_warp(uint word) {
  asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(word));
  return word;
}

INLINED Key largest_in_warp(Key key) {
  const uint high = DOUBLE ? largest_word_in_warp(key.rank >> 32) : 0;
  Key largest;
  largest.rank = upsample(high, largest_word_in_warp(key.rank >> 32 == high ? (uint)key.rank : 0));
  largest.tag = largest_word_in_warp(key.rank == largest.rank ? key.tag : 0);
  return largest;
}

INLINED Key largest_key(Key key, local Key* votes) {
  key = largest_in_warp(key);
  if (get_local_id(0) % 32 == 0) votes[get_local_id(0) / 32] = key;
  barrier(CLK_LOCAL_MEM_FENCE);
  return largest_in_warp(votes[get_local_id(0) % VOTERS]);
}

INLINED uint largest_word(uint word, local Key* votes) {
  word = largest_word_in_warp(word);
  if (get_local_id(0) % 32 == 0) votes[get_local_id(0) / 32].tag = word;
  barrier(CLK_LOCAL_MEM_FENCE);
  return largest_word_in_warp(votes[get_local_id(0) % VOTERS].tag);
}
#else
#define VOTERS (GROUP + 16)

INLINED Key largest_among(const local Key* keys, int count, int stride) {
  ulong rank = 0;
  uint tag = 0;
  for (int index = 0; index < count * stride; index += stride) {
    const bool wins = keys[index].rank > rank || (keys[index].rank == rank && keys[index].tag > tag);
    rank = wins ? keys[index].rank : rank;
    tag = wins ? keys[index].tag : tag;
  }
  const Key largest = {rank, tag};
  return largest;
}

INLINED Key largest_key(Key key, local Key* votes) {
  const int item = get_local_id(0);
  votes[item].rank = key.rank, votes[item].tag = key.tag;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 16) {
    key = largest_among(votes + item, GROUP / 16, 16);
    votes[GROUP + item].rank = key.rank, votes[GROUP + item].tag = key.tag;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return largest_among(votes + GROUP, 16, 1);
}

INLINED uint largest_word(uint word, local Key* votes) {
  const Key key = {0, word};
  return largest_key(key, votes).tag;
}
#endif
