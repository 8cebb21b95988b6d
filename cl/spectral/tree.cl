// What the kernels of divide and conquer share. They are built for the real types only.
//
// The indices from 0 to `size` are halved `depth` times, which gives the nodes of a level. A node is merged
// from its two halves. That leaves a record, with a row for each index, from which any element of the merge's
// orthogonal matrix follows in a few operations. The matrix includes the sorting and the deflation.
#include "factor/powers.cl"

// As Vectors.
#define EIGENVECTORS 0
#define RIGHT_VECTORS 1
#define LEFT_VECTORS 2

// The columns of a record. Indices are held as reals. First come those for a row of the merge's matrix:
#define ORDER 0   // its place when the node's poles are sorted
#define Z 1       // its element of z, or 0 if that is negligible
#define POLE 2    // the first pole of its cluster
#define WEIGHT 3  // its element of the z for which the computed roots are exact
// Then those for a column. If it belongs to a root of the secular equation:
#define ORIGIN 4       // the nearest pole
#define OFFSET 5       // from there to the root
#define FACTOR 6       // makes its length 1
#define LEFT_FACTOR 7  // the same for a left singular vector
// If it is deflated, it is FACTOR times z in the places from FIRST up to LAST, and LAST_ELEMENT there.
#define FIRST 8  // -1 for a root
#define LAST 9
#define LAST_ELEMENT 10
#define RECORD(field, index) record[record_layout.x + (index) + (field)*record_layout.z]

// The begin, middle and end of the node that holds an index.
int4 node_of(int index, int size, int depth) {
  int4 node = (int4)(0, size / 2, size, 0);
  for (; depth > 0; --depth) {
    const int begin = index < node.y ? node.x : node.y, end = index < node.y ? node.y : node.z;
    node = (int4)(begin, (begin + end) / 2, end, 0);
  }
  return node;
}

// From one pole to another, with a small relative error. The poles of an SVD are squares.
INLINED real gap(bool is_svd, real to, real from) { return (to - from) * (is_svd ? to + from : 1); }

INLINED real merge_element(int vectors, long row, long col, const global real* record, long4 record_layout) {
  const real order = RECORD(ORDER, row), first = RECORD(FIRST, col), last = RECORD(LAST, col);
  if (first < 0) {
    const real pole = RECORD(POLE, row);
    const real distance = gap(vectors != EIGENVECTORS, pole, RECORD(ORIGIN, col)) - RECORD(OFFSET, col);
    const real right = RECORD(WEIGHT, row) / distance;
    if (vectors != LEFT_VECTORS) return right * RECORD(FACTOR, col);
    return (order == 0 ? -1 : pole * right) * RECORD(LEFT_FACTOR, col);
  }
  // The cluster around the singular value 0 is rotated on the right only.
  if (vectors == LEFT_VECTORS && first == 0) return order == last;
  if (order == last) return RECORD(LAST_ELEMENT, col);
  return order >= first && order < last ? RECORD(Z, row) * RECORD(FACTOR, col) : 0;
}
