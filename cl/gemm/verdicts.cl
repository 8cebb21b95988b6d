// The guard of an emulated product leaves a verdict for each square of c, in column-major order. A native
// kernel then computes the squares that are not emulated. Its tiles divide SQUARE.
#define SQUARE 128

// A verdict is a set of these. With any of the first three, the square is not emulated.
#define UNPROVEN 1      // the error bound could not be shown
#define OUT_OF_RANGE 2  // an input is not finite, or is near overflow or underflow
#define OUTSIDE_BAND 4
#define NOT_EMULATED (UNPROVEN | OUT_OF_RANGE | OUTSIDE_BAND)
#define LAST_MODULUS 8  // its integers need all of the moduli
#define SHORT_SUMS 16   // some of its elements have few terms, and are summed directly

// For an element of a c with m rows. A product that is not emulated has null verdicts.
bool is_emulated(const global uchar* verdicts, int m, int row, int col) {
  return verdicts != 0 &&
         !(verdicts[(long)(col / SQUARE) * ((m + SQUARE - 1) / SQUARE) + row / SQUARE] & NOT_EMULATED);
}
