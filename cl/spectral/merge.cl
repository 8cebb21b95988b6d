// Merges all nodes of a level, in five launches, with a work-item for each index: see tree.cl.
//
// In the bases of its halves, a node of a tridiagonal matrix is diag(poles) + z zᵀ.
//
// A bidiagonal matrix gets a last row and column of zeros, and a node is a block whose last row is left out.
// So its last singular value is 0. In the bases of its halves it is diag(poles), and z fills the row of zeros
// of the first half.
//
// z needs only the first and last row of each half's vectors, so the merges never read the vectors
// themselves.
#include "spectral/secular.cl"

// As MergePhase.
#define START 0
#define SORT 1
#define DEFLATE 2
#define SOLVE 3
#define WEIGH 4
#define FINISH 5

// The columns of the state. These three pass from level to level:
#define VALUE 0   // ascending eigenvalues, or descending singular values, within each node
#define TOP 1     // the first row of the node's vectors
#define BOTTOM 2  // and their last row
// For each index:
#define EDGE 3  // TOP in the first half, and BOTTOM in the second
#define SCALE 4
#define NEW_VALUE 5
// By place in sorted order, in units of SCALE:
#define SORTED_POLE 6
#define SORTED_Z 7
#define CLUSTER 8         // -1 if z is 0 there
#define SQUARES_BEFORE 9  // of z, within the cluster
// By cluster:
#define CLUSTER_POLE 10
#define CLUSTER_WEIGHT 11
#define CLUSTER_START 12
#define ROOT_ORIGIN 13
#define ROOT_OFFSET 14
// At a node's first index:
#define CLUSTER_COUNT 15
#define TOTAL_WEIGHT 16
#define STATE(field, index) state[state_layout.x + (index) + (field)*state_layout.z]
#define MERGE_ARGUMENTS                                                                           \
  bool is_svd, int index, int4 node, global real *state, long4 state_layout, global real *record, \
      long4 record_layout
#define ALL_OPERANDS is_svd, index, node, state, state_layout, record, record_layout

// A node is scaled to a norm of about 1, and deflation changes it by about this much.
#define TOLERANCE (2 * EPSILON)
// An SVD needs the pole 0, so its element of z is raised to this.
#define LEAST_Z (TOLERANCE / 256)
#define FAR_POLE 64

// The place of values[index] among a node's values times `sign`. Equal ones keep their order.
INLINED int place_of(const global real* values, int index, int4 node, real sign) {
  const real own = sign * values[index];
  int place = 0;
  for (int j = node.x; j < index; ++j) place += sign * values[j] <= own;
  for (int j = index + 1; j < node.z; ++j) place += sign * values[j] < own;
  return place;
}

// `first` and `second` link the halves: the off-diagonal element twice, or the row that the first half left
// out.
INLINED void sort(real first, real second, MERGE_ARGUMENTS) {
  const bool is_first = index < node.y;
  const real largest = fmax(fmax(fabs(STATE(VALUE, node.x)), fabs(STATE(VALUE, max(node.y - 1, node.x)))),
                            fmax(fabs(STATE(VALUE, node.y)), fabs(STATE(VALUE, node.z - 1))));
  const real scale = power_below(fmax(largest, fmax(fabs(first), fabs(second))));
  const real link = (is_first ? first : second) * inverse_power(scale);
  const real size = is_svd ? fabs(link) : sqrt(fabs(link)), pole = STATE(VALUE, index) * inverse_power(scale);
  real z = (is_first && !is_svd ? size : copysign(size, link)) * STATE(is_first ? BOTTOM : TOP, index);
  int place = place_of(&STATE(VALUE, 0), index, node, 1);
  if (is_svd && index == node.y - 1) {
    z = copysign(fmax(fabs(z), LEAST_Z), z);
    place = 0;
  } else {
    if (!(fabs(z) * (is_svd ? 1 : size) > TOLERANCE)) z = 0;
    if (is_svd && is_first && STATE(VALUE, index) == 0) ++place;
  }
  STATE(EDGE, index) = STATE(is_first ? TOP : BOTTOM, index);
  STATE(SCALE, index) = scale;
  STATE(SORTED_POLE, node.x + place) = pole;
  STATE(SORTED_Z, node.x + place) = z;
  RECORD(ORDER, index) = place;
  RECORD(Z, index) = z;
}

// Poles that are within the tolerance of a cluster's first count as that one. A rotation then leaves the
// cluster with one element of z, and one root.
INLINED void deflate(MERGE_ARGUMENTS) {
  int clusters = 0;
  real first_pole = 0, squares = 0, total = 0;
  for (int at = node.x; at < node.z; ++at) {
    const real pole = STATE(SORTED_POLE, at), z = STATE(SORTED_Z, at);
    if (z != 0 && (clusters == 0 || pole - first_pole > TOLERANCE)) {
      STATE(CLUSTER_POLE, node.x + clusters) = first_pole = pole;
      STATE(CLUSTER_START, node.x + clusters++) = at - node.x;
      squares = 0;
    }
    STATE(CLUSTER, at) = z != 0 ? clusters - 1 : -1;
    STATE(SQUARES_BEFORE, at) = squares;
    squares += z * z;
    total += z * z;
    if (z != 0) STATE(CLUSTER_WEIGHT, node.x + clusters - 1) = squares;
  }
  STATE(CLUSTER_COUNT, node.x) = clusters;
  STATE(TOTAL_WEIGHT, node.x) = total;
}

// Each index gives one new value. The first of a cluster gives its root, and any other keeps its pole.
INLINED void solve(int at, int cluster, MERGE_ARGUMENTS) {
  STATE(NEW_VALUE, index) = STATE(VALUE, index);
  if (cluster < 0 || STATE(SQUARES_BEFORE, at) > 0) return;
  const JOIN(REAL, 2) root =
      secular_root(is_svd, cluster, STATE(CLUSTER_COUNT, node.x), &STATE(CLUSTER_POLE, node.x),
                   &STATE(CLUSTER_WEIGHT, node.x), STATE(TOTAL_WEIGHT, node.x));
  STATE(ROOT_ORIGIN, node.x + cluster) = root.x;
  STATE(ROOT_OFFSET, node.x + cluster) = root.y;
  const real solution = is_svd ? sqrt(root.x * root.x + root.y) : root.x + root.y;
  STATE(NEW_VALUE, index) = is_svd && solution < 2 * LEAST_Z ? 0 : solution * STATE(SCALE, index);
}

// The product of (root - pole) / (its cluster's pole - pole), over the clusters from `j` to `end`.
INLINED real product_of_ratios(int j, int end, real pole, MERGE_ARGUMENTS) {
  real products[WIDTH];
  EACH_TERM products[lane] = 1;
  LANE_BY_LANE(; j + WIDTH <= end; j += WIDTH) {
    EACH_TERM products[lane] *=
        ratio(gap(is_svd, (&STATE(ROOT_ORIGIN, j))[lane], pole) + (&STATE(ROOT_OFFSET, j))[lane],
              gap(is_svd, (&STATE(CLUSTER_POLE, j))[lane], pole));
  }
  real product = 1;
  EACH_TERM product *= products[lane];
  LANE_BY_LANE(; j < end; ++j)
  product *= ratio(gap(is_svd, STATE(ROOT_ORIGIN, j), pole) + STATE(ROOT_OFFSET, j),
                   gap(is_svd, STATE(CLUSTER_POLE, j), pole));
  return product;
}

// Finds the z for which the computed roots are exact. As Gu and Eisenstat showed, that makes the vectors
// orthogonal.
INLINED void weigh(int cluster, MERGE_ARGUMENTS) {
  RECORD(POLE, index) = FAR_POLE;
  RECORD(WEIGHT, index) = 0;
  if (cluster < 0) return;
  const int own = node.x + cluster, end = node.x + (int)STATE(CLUSTER_COUNT, node.x);
  const real pole = STATE(CLUSTER_POLE, own);
  const real weight = product_of_ratios(node.x, own, pole, ALL_OPERANDS) *
                      product_of_ratios(own + 1, end, pole, ALL_OPERANDS) *
                      (gap(is_svd, STATE(ROOT_ORIGIN, own), pole) + STATE(ROOT_OFFSET, own));
  RECORD(POLE, index) = pole;
  RECORD(WEIGHT, index) = RECORD(Z, index) * sqrt(fabs(weight) / STATE(CLUSTER_WEIGHT, own));
}

// For the rows from `j` to `end` of a root's vector, times |offset|: the sum of squares, and the product with
// EDGE.
INLINED JOIN(REAL, 2) sum_vector(long j, long end, real origin, real offset, MERGE_ARGUMENTS) {
  real squares[WIDTH], edges[WIDTH];
  EACH_TERM squares[lane] = edges[lane] = 0;
  LANE_BY_LANE(; j + WIDTH <= end; j += WIDTH) {
    EACH_TERM {
      const real element = RECORD(WEIGHT, j + lane) *
                           ratio(fabs(offset), gap(is_svd, RECORD(POLE, j + lane), origin) - offset);
      squares[lane] += element * element;
      edges[lane] += element * STATE(EDGE, j + lane);
    }
  }
  real square = 0, edge = 0;
  EACH_TERM square += squares[lane], edge += edges[lane];
  LANE_BY_LANE(; j < end; ++j) {
    const real element =
        RECORD(WEIGHT, j) * ratio(fabs(offset), gap(is_svd, RECORD(POLE, j), origin) - offset);
    square += element * element;
    edge += element * STATE(EDGE, j);
  }
  return (JOIN(REAL, 2))(square, edge);
}

// Describes the column of the merge's matrix that belongs to the index's new value.
INLINED void finish(int at, int cluster, MERGE_ARGUMENTS) {
  const int col = node.x + place_of(&STATE(NEW_VALUE, 0), index, node, is_svd ? -1 : 1);
  const real before = STATE(SQUARES_BEFORE, at), z = RECORD(Z, index);
  real top = 0, bottom = 0;
  RECORD(LAST, col) = at - node.x;
  if (cluster < 0) {
    RECORD(FIRST, col) = at - node.x;
    RECORD(LAST_ELEMENT, col) = 1;
    top = index < node.y || node.x == node.y ? STATE(EDGE, index) : 0;
    bottom = index >= node.y ? STATE(EDGE, index) : 0;
  } else if (before > 0) {
    const real length = sqrt(before + z * z);
    RECORD(FIRST, col) = STATE(CLUSTER_START, node.x + cluster);
    RECORD(FACTOR, col) = z / length / sqrt(before);
    RECORD(LAST_ELEMENT, col) = -sqrt(before) / length;
    for (int row = node.x; row < node.z; ++row) {
      const real term = STATE(EDGE, row) * merge_element(is_svd, row, col, record, record_layout);
      top += row < node.y ? term : 0;
      bottom += row < node.y ? 0 : term;
    }
  } else {
    const real origin = STATE(ROOT_ORIGIN, node.x + cluster), offset = STATE(ROOT_OFFSET, node.x + cluster);
    const JOIN(REAL, 2) upper = sum_vector(node.x, node.y, origin, offset, ALL_OPERANDS);
    const JOIN(REAL, 2) lower = sum_vector(node.y, node.z, origin, offset, ALL_OPERANDS);
    const real length = sqrt(upper.x + lower.x);
    RECORD(FIRST, col) = -1;
    RECORD(ORIGIN, col) = origin;
    RECORD(OFFSET, col) = offset;
    RECORD(FACTOR, col) = fabs(offset) / length;
    RECORD(LEFT_FACTOR, col) = is_svd ? fabs(offset) / length / sqrt(origin * origin + offset) : 0;
    top = upper.y / length;
    bottom = lower.y / length;
  }
  STATE(VALUE, col) = STATE(NEW_VALUE, index);
  STATE(TOP, col) = top;
  STATE(BOTTOM, col) = bottom;
}

// The layouts of the diagonal and of the off-diagonal count reals. The latter has `links` elements.
GROUP_KERNEL void merge(int phase, int is_svd, int size, int depth, int links, const global real* diagonal,
                        long4 diagonal_layout, const global real* off_diagonal, long4 off_layout,
                        global real* state, long4 state_layout, global real* record, long4 record_layout) {
#define DIAGONAL(at) diagonal[position(diagonal_layout, at, 0)]
#define LINK(at) ((at) >= 0 && (at) < links ? off_diagonal[position(off_layout, at, 0)] : 0)
  for (int index = get_global_id(0); index < size; index += get_global_size(0)) {
    const int4 node = node_of(index, size, depth);
    if (phase == START) {
      STATE(VALUE, index) = is_svd ? 0 : DIAGONAL(index) - fabs(LINK(index - 1)) - fabs(LINK(index));
      STATE(TOP, index) = STATE(BOTTOM, index) = 1;
    } else if (phase == SORT) {
      // A node of one index has no first half.
      const real link = node.x < node.y ? LINK(node.y - 1) : 0;
      sort(is_svd && node.x < node.y ? DIAGONAL(node.y - 1) : link, link, ALL_OPERANDS);
    } else if (phase == DEFLATE) {
      if (index == node.x) deflate(ALL_OPERANDS);
    } else {
      const int at = node.x + (int)RECORD(ORDER, index), cluster = STATE(CLUSTER, at);
      if (phase == SOLVE) solve(at, cluster, ALL_OPERANDS);
      if (phase == WEIGH) weigh(cluster, ALL_OPERANDS);
      if (phase == FINISH) finish(at, cluster, ALL_OPERANDS);
    }
  }
}
