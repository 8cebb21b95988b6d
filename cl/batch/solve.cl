// What the kernels that solve share. Each takes the columns of b, exchanges their rows, makes up to two
// sweeps of forward substitution, and leaves the result in x, which may be b. The second sweep runs from the
// last row to the first, and the layout of its triangle does too.
#define SOLVE_PARAMETERS                                                                             \
  long count, int rows, long cols, int flags, const global value *b, long4 b_layout, int exchanges,  \
      long first, const global long *pivots, long4 pivots_layout, int sweeps, const global value *a, \
      long4 first_layout, long4 second_layout, global value *x, long4 x_layout

// The flags: see SolveFlag in src/kernels/batch/solve.cpp.
#define B_IS_IDENTITY (flags & 1)
#define B_IS_X (flags & 2)
#define EXCHANGES_LAST (flags & 4)  // and backwards
#define CONJUGATES_B (flags & 8)
#define CONJUGATES_X (flags & 16)
#define CONJUGATES_A(sweep) (flags & 32 << (sweep))
#define HAS_UNIT_DIAGONAL(sweep) (flags & 128 << (sweep))

#define RIGHT_SIDE(member, row, col)         \
  (B_IS_IDENTITY ? from_real((row) == (col)) \
                 : conjugate_if(CONJUGATES_B, b[place(b_layout, member, row, col)]))
// A pivot that is no row must not lead outside the member.
#define PIVOT(member, index) (int)clamp(pivots[place(pivots_layout, member, index, 0)] - first, 0L, rows - 1L)
