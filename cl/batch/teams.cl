// How a GPU's work-items share the members. A team takes one task, such as a member, and each of its items
// has EACH rows, a team's size apart.
//   TEAM   items in a team, of which a group holds several; or 0 if a team is a whole group, of up to GROUP
//   WIDTH  columns that an item keeps in registers
#include "batch/members.cl"

#if TEAM
#define TEAMS (GROUP / TEAM)
#define TEAM_SIZE TEAM
#define TEAM_NUMBER ((int)get_local_id(0) / TEAM)
#define ITEM ((int)get_local_id(0) % TEAM)
#else
#define TEAMS 1
#define TEAM_SIZE ((int)get_local_size(0))
#define TEAM_NUMBER 0
#define ITEM ((int)get_local_id(0))
#endif
#define MOST_ROWS (EACH * GROUP / TEAMS)
#define ROW(own) (ITEM + (own)*TEAM_SIZE)

// All teams of a group take equally many turns, so the last may get a task beyond the end.
#define EACH_TASK(task, count)                                                         \
  for (long lead = get_group_id(0) * TEAMS, task = lead + TEAM_NUMBER; lead < (count); \
       lead += get_num_groups(0) * TEAMS, task = lead + TEAM_NUMBER)
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#define MEET_IN_MEMORY() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// Lets the compiler move 16 bytes at a time.
#define ALIGNED __attribute__((aligned(16)))
// With this distance, lines of WIDTH elements start on 16 bytes, in different banks of local memory.
#define PITCH (WIDTH + 16 / (int)sizeof(value))

// Loops over the columns from `begin` up to `end`, which is at most WIDTH. Unrolled, the elements stay in
// registers. That takes a CPU's compiler too long.
#if UNROLLS
#define COLUMNS(k, begin, end) UNROLLED(k, WIDTH) if (k >= (begin) && k < (end))
#define OWN_ROWS(own) UNROLLED(own, EACH)
#else
#define COLUMNS(k, begin, end) _Pragma("unroll 1") for (int k = (begin); k < (end); ++k)
#define OWN_ROWS(own) _Pragma("unroll 1") for (int own = 0; own < EACH; ++own)
#endif

// The row that the exchanges bring to `row`.
int row_before(int row, const local int* partners, int exchanges) {
  for (int index = exchanges - 1; index >= 0; --index)
    row = row == index ? partners[index] : row == partners[index] ? index : row;
  return row;
}
