// The guard of an emulated product leaves a verdict for each square of c, in column-major order. A native
// kernel then computes the squares that are not emulated. Its tiles divide SQUARE.
#define SQUARE 128

#define EMULATED 0
#define UNPROVEN 1      // the error bound could not be shown
#define OUT_OF_RANGE 2  // an input is not finite, or is near overflow or underflow
#define OUTSIDE_BAND 3

// For an element of a c with m rows. A product that is not emulated has null verdicts.
bool is_emulated(const global uchar* verdicts, int m, int row, int col) {
  return verdicts != 0 &&
         verdicts[(long)(col / SQUARE) * ((m + SQUARE - 1) / SQUARE) + row / SQUARE] == EMULATED;
}
