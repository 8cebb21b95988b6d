// Brings panels of a and b into local memory with asynchronous copies, for mma.cl.

// The threads share a panel evenly, so its width is a power of two. What lies beyond the tile is not read.
#define PANEL_N (TILE_N == 96 ? 128 : TILE_N)

// A panel keeps the orientation that it has in global memory, where a line is a contiguous run. `width` is
// TILE_M or PANEL_N. The padding puts the elements that a warp reads at once in different banks.
#define PADDING(along_k) (SIXTEEN_BITS ? 8 : (along_k) ? 4 : 32 / (int)sizeof(input))
#define PITCH(width, along_k) (((along_k) ? TILE_K : (width)) + PADDING(along_k))
#define PANEL(width, along_k) (PITCH(width, along_k) * ((along_k) ? (width) : TILE_K))
#define A_PANEL PANEL(TILE_M, A_ALONG_K)
#define STAGE (A_PANEL + PANEL(PANEL_N, B_ALONG_K))

INLINE int a_index(int row, int depth) {
  return A_ALONG_K ? row * PITCH(TILE_M, 1) + depth : depth * PITCH(TILE_M, 0) + row;
}
INLINE int b_index(int col, int depth) {
  return B_ALONG_K ? col * PITCH(PANEL_N, 1) + depth : depth * PITCH(PANEL_N, 0) + col;
}

// The remainder tells the compiler the range.
INLINE uint thread_index(void) { return (uint)get_local_id(0) % THREADS; }

// One thread's part in copying an operand.
typedef struct {
  int width;
  bool along_k;
  const global input* from;
  long leading;
  int to;
  int width_left, depth_left;  // from the thread's first element to the operand's edges
} Feed;

INLINE int copies_per_line(int width, bool along_k) { return (along_k ? TILE_K : width) / COPY; }

INLINE Feed make_feed(const global input* matrix, long leading, int start, int extent, Task task, int width,
                      bool along_k) {
  const uint per_line = copies_per_line(width, along_k);
  const int line = thread_index() / per_line, place = thread_index() % per_line * COPY;
  Feed feed;
  feed.width = width;
  feed.along_k = along_k;
  feed.from =
      matrix + ((along_k ? start : task.depth) + line) * leading + (along_k ? task.depth : start) + place;
  feed.leading = leading;
  feed.to = line * PITCH(width, along_k) + place;
  feed.width_left = extent - start - (along_k ? line : place);
  feed.depth_left = task.depths - (along_k ? place : line);
  return feed;
}

// Only copies of 16 bytes can bypass the L1 cache.
#if COPY > 1 || INPUT == COMPLEX128
#define CACHE "cg"
#else
#define CACHE "ca"
#endif

// Outside the operand it reads nothing and writes zeros, so the edges need no branch. No copy is as small as
// a 16-bit element, so there the last of a line may read only some of its elements.
INLINE void copy_async(local input* to, const global input* from, int inside, int left_in_line) {
#if SIXTEEN_BITS
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(shared_address(to)), "l"(from), "r"(inside ? 2 * min(left_in_line, COPY) : 0));
#else
  asm volatile(
      "{ .reg .pred outside; setp.eq.s32 outside, %2, 0;"
      "  cp.async." CACHE ".shared.global [%0], [%1], %3, outside; }"
      :
      : "r"(shared_address(to)), "l"(from), "r"(inside), "n"(COPY * (int)sizeof(input)));
#endif
}

// Starts one of `parts` shares of the copies for a panel. The last share moves the feed to the next panel.
INLINE void fetch_panel(Feed* feed, local input* panel, int part, int parts) {
  const int lines = THREADS / copies_per_line(feed->width, feed->along_k);
  const int copies = feed->width * TILE_K / COPY / THREADS;
  const int left_in_line = feed->along_k ? feed->depth_left : feed->width_left;
  const int lines_left = left_in_line <= 0 ? 0 : feed->along_k ? feed->width_left : feed->depth_left;
  UNROLLED(i, copies) {
    if (i * parts / copies != part) continue;
    copy_async(panel + feed->to + i * lines * PITCH(feed->width, feed->along_k), feed->from,
               i * lines < lines_left, left_in_line);
    feed->from += opaque(lines * feed->leading);
  }
  if (part < parts - 1) return;
  if (feed->along_k) feed->from += TILE_K - feed->width * feed->leading;
  feed->depth_left -= TILE_K;
}

INLINE void fetch(Feed* a, Feed* b, local input* stage, int part, int parts) {
  fetch_panel(a, stage, part, parts);
  fetch_panel(b, stage + A_PANEL, part, parts);
  if (part == parts - 1) asm volatile("cp.async.commit_group;");
}

// Waits for the oldest stage in flight, and for every thread to have read the stage before it.
INLINE void await_stage(void) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
}
