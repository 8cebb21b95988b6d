// Gives each argument of each function, in turn, each kind of wrong value. The call must be refused with the
// argument's name, and store no result. The last turn has no wrong value, and must succeed.
#include <stdio.h>
#include <string.h>

#include "support.h"

#define SWEEP(call) \
  do {              \
    start_turn();   \
  } while (judge_turn(HERE, #call, call))

// Counts the wrong values that the arguments offer in one turn, and picks one of them.
static struct {
  int offered;
  int picked;
  char words[100];  // that the message must hold; empty if none was picked
} turn;

// The matrices are empty, so that the right call suits every routine.
static struct {
  clq_matrix *square, *vector, *indices;
  clq_matrix *floats, *halves, *read_only, *read_only_indices, *wide, *wide_indices;
} given;

static struct {
  clq_matrix* matrices[3];
  clq_scalar scalar;
  double real;
  int64_t integer;
} results;

static const double untouched = 77;

static bool picks(const char* name, const char* complaint) {
  if (turn.offered++ != turn.picked) return false;
  snprintf(turn.words, sizeof turn.words, " %s %s", name, complaint);
  return true;
}

static void start_turn(void) {
  turn.offered = 0;
  turn.words[0] = '\0';
  results.scalar.real = results.real = untouched;
  results.integer = (int64_t)untouched;
}

// Whether another turn follows.
static bool judge_turn(Place place, const char* call, clq_status status) {
  if (turn.words[0] != '\0') {
    check_failure(place, call, status, CLQ_INVALID_ARGUMENT, turn.words);
    check(place, !results.matrices[0] && !results.matrices[1] && !results.matrices[2], "no matrix is stored");
    check(place,
          results.scalar.real == untouched && results.real == untouched &&
              results.integer == (int64_t)untouched,
          "no value is stored");
    ++turn.picked;
    return true;
  }
  check(place, status == CLQ_SUCCESS && turn.picked > 0, call);
  for (size_t index = 0; index < 3; ++index) {
    SUCCEEDS(clq_matrix_destroy(results.matrices[index]));
    results.matrices[index] = NULL;
  }
  turn.picked = 0;
  return false;
}

static void* pointer(const char* name, void* right) { return picks(name, "is null") ? NULL : right; }
static clq_context* in_context(void) { return pointer("context", context); }
static clq_stream* on_stream(void) { return pointer("stream", stream); }
static clq_matrix** result(const char* name, size_t index) { return pointer(name, &results.matrices[index]); }

static int32_t constant(const char* name, int32_t right) {
  if (picks(name, "is 0, but must be CLQ_")) return 0;
  return picks(name, "is -1, but must be CLQ_") ? -1 : right;
}
static clq_type type(void) { return constant("type", CLQ_DOUBLE); }
static clq_layout layout(void) { return constant("layout", CLQ_ROW_MAJOR); }
static clq_uplo uplo(void) { return constant("uplo", CLQ_LOWER); }
static clq_side side(void) { return constant("side", CLQ_LEFT); }
static clq_diag diag(void) { return constant("diag", CLQ_UNIT); }
static clq_op op(void) { return constant("op", CLQ_TRANSPOSE); }

static int64_t device(void) {
  if (picks("device", "is -1, but the context's devices count from 0 to 1")) return -1;
  return picks("device", "is 2, but") ? 2 : 1;
}

static const clq_scalar* scalar(const char* name) {
  static clq_scalar real = {1, 0};
  static const clq_scalar not_real = {1, 2};
  return picks(name, "has the imaginary part 2") ? &not_real : pointer(name, &real);
}

// The roles of a matrix. An `only_` operand has no other whose type it must share.
static clq_matrix* floating(const char* name, clq_matrix* right) {
  if (picks(name, "holds int64")) return given.indices;
  return picks(name, "holds half") ? given.halves : pointer(name, right);
}
static clq_matrix* like_others(const char* name, clq_matrix* right) {
  return picks(name, "holds float") ? given.floats : floating(name, right);
}
static clq_matrix* only_in(const char* name) { return floating(name, given.square); }
static clq_matrix* only_out(const char* name) {
  return picks(name, "is read-only") ? given.read_only : only_in(name);
}
static clq_matrix* only_vector(const char* name) {
  return picks(name, "is 1 x 2, but must be a vector") ? given.wide : floating(name, given.vector);
}
static clq_matrix* in(const char* name) { return like_others(name, given.square); }
static clq_matrix* out(const char* name) { return picks(name, "is read-only") ? given.read_only : in(name); }
static clq_matrix* vector_in(const char* name) {
  return picks(name, "is 1 x 2, but must be a vector") ? given.wide : like_others(name, given.vector);
}
static clq_matrix* vector_out(const char* name) {
  return picks(name, "is read-only") ? given.read_only : vector_in(name);
}
static clq_matrix* indices(const char* name, clq_matrix* right) {
  if (picks(name, "holds double, but must hold int64")) return given.vector;
  return picks(name, "is 1 x 2, but must be a vector") ? given.wide_indices : right;
}
static clq_matrix* pivots_in(void) { return pointer("pivots", indices("pivots", given.indices)); }
static clq_matrix* pivots_out(void) {
  return picks("pivots", "is read-only") ? given.read_only_indices : pivots_in();
}
static clq_matrix* info(void) {
  return picks("info", "is read-only") ? given.read_only_indices : indices("info", NULL);
}

static clq_matrix* empty_read_only(clq_type its_type) {
  clq_matrix** matrix = new_slot();
  SUCCEEDS(clq_matrix_borrow_const(NULL, its_type, 0, 1, CLQ_COLUMN_MAJOR, 0, matrix));
  return *matrix;
}

static void make_given(void) {
  given.square = zeros(CLQ_DOUBLE, 0, 0);
  given.vector = zeros(CLQ_DOUBLE, 0, 1);
  given.indices = zeros(CLQ_INT64, 0, 1);
  given.floats = zeros(CLQ_FLOAT, 0, 1);
  given.halves = zeros(CLQ_HALF, 0, 1);
  given.wide = zeros(CLQ_DOUBLE, 1, 2);
  given.wide_indices = zeros(CLQ_INT64, 1, 2);
  given.read_only = empty_read_only(CLQ_DOUBLE);
  given.read_only_indices = empty_read_only(CLQ_INT64);
}

static void contexts_and_streams_check_every_argument(void) {
  const char* name = NULL;
  struct _cl_command_queue* queue = NULL;  // NOLINT(bugprone-reserved-identifier)
  clq_context* new_context = NULL;
  clq_stream* new_stream = NULL;
  int64_t devices[] = {1};
  SWEEP(clq_version(pointer("version", &results.integer)));
  SWEEP(clq_last_error_index(pointer("index", &results.integer)));
  SWEEP(clq_context_device_count(in_context(), pointer("count", &results.integer)));
  SWEEP(clq_context_device_name(in_context(), device(), pointer("name", &name)));
  SWEEP(clq_context_device_queue(in_context(), device(), pointer("queue", &queue)));
  SWEEP(clq_context_create(NULL, 0, pointer("context", &new_context)));
  SUCCEEDS(clq_context_destroy(new_context));
  SWEEP(clq_context_adopt(1, pointer("queues", &queue), 0, pointer("context", &new_context)));
  SUCCEEDS(clq_context_destroy(new_context));
  SWEEP(clq_stream_create(in_context(), 1, pointer("devices", devices), constant("math", CLQ_MATH_TF32), 0,
                          pointer("stream", &new_stream)));
  SUCCEEDS(clq_stream_destroy(new_stream));
  SWEEP(clq_stream_wait(on_stream()));
}

static void matrices_check_every_argument(void) {
  make_given();
  double values[] = {1, 2};
  int64_t devices[] = {1};
  int64_t cols = 0;
  clq_type its_type = 0;
  SWEEP(clq_matrix_create(in_context(), device(), type(), 2, 1, result("matrix", 0)));
  SWEEP(clq_matrix_create_pinned(in_context(), type(), 2, 1, result("matrix", 0)));
  SWEEP(clq_matrix_create_spread(in_context(), 1, pointer("devices", devices), constant("axis", CLQ_ROWS), 0,
                                 type(), 2, 1, result("matrix", 0)));
  SWEEP(clq_matrix_borrow(pointer("data", values), type(), 2, 1, layout(), 0, result("matrix", 0)));
  SWEEP(clq_matrix_borrow_const(pointer("data", values), type(), 2, 1, layout(), 0, result("matrix", 0)));
  SWEEP(clq_matrix_wrap(in_context(), device(), NULL, 0, type(), 0, 1, layout(), 0, result("matrix", 0)));
  SWEEP(
      clq_matrix_wrap_const(in_context(), device(), NULL, 0, type(), 0, 1, layout(), 0, result("matrix", 0)));
  SWEEP(clq_matrix_block(pointer("matrix", given.wide), 0, 0, 1, 1, result("view", 0)));
  SWEEP(clq_matrix_transpose(pointer("matrix", given.wide), result("view", 0)));
  SWEEP(clq_matrix_adjoint(pointer("matrix", given.wide), result("view", 0)));
  SWEEP(clq_matrix_row(pointer("matrix", given.wide), 0, result("view", 0)));
  SWEEP(clq_matrix_column(pointer("matrix", given.wide), 0, result("view", 0)));
  SWEEP(clq_matrix_diagonal(pointer("matrix", given.wide), result("view", 0)));
  SWEEP(clq_matrix_slice(pointer("matrix", given.vector), 0, 0, 1, result("view", 0)));
  SWEEP(clq_matrix_shape(pointer("matrix", given.wide), pointer("rows", &results.integer),
                         pointer("cols", &cols)));
  SWEEP(clq_matrix_type(pointer("matrix", given.wide), pointer("type", &its_type)));
  SWEEP(clq_matrix_write(pointer("matrix", given.wide), type(), layout(), 2, pointer("values", values)));
  SWEEP(clq_matrix_read(pointer("matrix", given.wide), type(), layout(), 2, pointer("values", values)));
}

static void level_1_checks_every_argument(void) {
  make_given();
  SWEEP(clq_copy(on_stream(), only_in("source"), pointer("target", given.square)));
  SWEEP(clq_copy_triangle(on_stream(), uplo(), only_in("source"), pointer("target", given.square)));
  SWEEP(clq_fill(on_stream(), scalar("value"), only_out("x")));
  SWEEP(clq_scal(on_stream(), scalar("alpha"), only_out("x")));
  SWEEP(clq_axpy(on_stream(), scalar("alpha"), in("x"), out("y")));
  SWEEP(clq_swap(on_stream(), out("x"), out("y")));
  SWEEP(clq_rot(on_stream(), vector_out("x"), vector_out("y"), 1, scalar("s")));
  SWEEP(clq_dot(on_stream(), vector_in("x"), vector_in("y"), pointer("result", &results.scalar)));
  SWEEP(clq_dotc(on_stream(), vector_in("x"), vector_in("y"), pointer("result", &results.scalar)));
  SWEEP(clq_nrm2(on_stream(), only_vector("x"), pointer("result", &results.real)));
  SWEEP(clq_asum(on_stream(), only_vector("x"), pointer("result", &results.real)));
  SWEEP(clq_iamax(on_stream(), only_vector("x"), pointer("result", &results.integer)));
  SWEEP(
      clq_norm(on_stream(), constant("kind", CLQ_NORM_MAX), only_in("a"), pointer("result", &results.real)));
}

static void levels_2_and_3_check_every_argument(void) {
  make_given();
  SWEEP(clq_gemv(on_stream(), scalar("alpha"), in("a"), vector_in("x"), scalar("beta"), vector_out("y")));
  SWEEP(clq_symv(on_stream(), uplo(), scalar("alpha"), in("a"), vector_in("x"), scalar("beta"),
                 vector_out("y")));
  SWEEP(clq_hemv(on_stream(), uplo(), scalar("alpha"), in("a"), vector_in("x"), scalar("beta"),
                 vector_out("y")));
  SWEEP(clq_ger(on_stream(), scalar("alpha"), vector_in("x"), vector_in("y"), out("a")));
  SWEEP(clq_gerc(on_stream(), scalar("alpha"), vector_in("x"), vector_in("y"), out("a")));
  SWEEP(clq_syr(on_stream(), uplo(), scalar("alpha"), vector_in("x"), out("a")));
  SWEEP(clq_her(on_stream(), uplo(), 1, vector_in("x"), out("a")));
  SWEEP(clq_syr2(on_stream(), uplo(), scalar("alpha"), vector_in("x"), vector_in("y"), out("a")));
  SWEEP(clq_her2(on_stream(), uplo(), scalar("alpha"), vector_in("x"), vector_in("y"), out("a")));
  SWEEP(clq_trmv(on_stream(), uplo(), diag(), in("a"), vector_out("x")));
  SWEEP(clq_trsv(on_stream(), uplo(), diag(), in("a"), vector_out("x")));
  SWEEP(clq_gemm(on_stream(), scalar("alpha"), in("a"), in("b"), scalar("beta"), out("c")));
  SWEEP(clq_symm(on_stream(), side(), uplo(), scalar("alpha"), in("a"), in("b"), scalar("beta"), out("c")));
  SWEEP(clq_hemm(on_stream(), side(), uplo(), scalar("alpha"), in("a"), in("b"), scalar("beta"), out("c")));
  SWEEP(clq_syrk(on_stream(), uplo(), scalar("alpha"), in("a"), scalar("beta"), out("c")));
  SWEEP(clq_herk(on_stream(), uplo(), 1, in("a"), 1, out("c")));
  SWEEP(clq_syr2k(on_stream(), uplo(), scalar("alpha"), in("a"), in("b"), scalar("beta"), out("c")));
  SWEEP(clq_her2k(on_stream(), uplo(), scalar("alpha"), in("a"), in("b"), 1, out("c")));
  SWEEP(clq_trmm(on_stream(), side(), uplo(), diag(), scalar("alpha"), in("a"), out("b")));
  SWEEP(clq_trsm(on_stream(), side(), uplo(), diag(), scalar("alpha"), in("a"), out("b")));
}

static void factorizations_and_solvers_check_every_argument(void) {
  make_given();
  SWEEP(clq_potrf(on_stream(), uplo(), only_out("a"), info()));
  SWEEP(clq_potrs(on_stream(), uplo(), in("a"), out("b")));
  SWEEP(clq_potri(on_stream(), uplo(), only_out("a"), info()));
  SWEEP(clq_getrf(on_stream(), only_out("a"), pivots_out(), info()));
  SWEEP(clq_getrs(on_stream(), op(), in("a"), pivots_in(), out("b")));
  SWEEP(clq_getri(on_stream(), only_out("a"), pivots_in(), info()));
  SWEEP(clq_geqrf(on_stream(), out("a"), vector_out("tau")));
  SWEEP(clq_ormqr(on_stream(), side(), op(), in("a"), vector_in("tau"), out("c")));
  SWEEP(clq_orgqr(on_stream(), out("a"), vector_in("tau")));
  SWEEP(clq_solve(on_stream(), in("a"), in("b"), info(), result("x", 0)));
  SWEEP(clq_solve_positive_definite(on_stream(), uplo(), in("a"), in("b"), info(), result("x", 0)));
  SWEEP(clq_least_squares(on_stream(), in("a"), in("b"), info(), result("x", 0)));
  SWEEP(clq_minimum_norm(on_stream(), in("a"), in("b"), -1, info(), result("x", 0),
                         pointer("rank", &results.integer)));
  SWEEP(clq_inverse(on_stream(), only_in("a"), info(), result("inverse", 0)));
  SWEEP(clq_det(on_stream(), only_in("a"), pointer("result", &results.scalar)));
  SWEEP(clq_slogdet(on_stream(), only_in("a"), pointer("sign", &results.scalar),
                    pointer("log_abs", &results.real)));
  SWEEP(clq_rcond(on_stream(), only_in("a"), pointer("result", &results.real)));
  SWEEP(clq_eigh(on_stream(), uplo(), only_in("a"), NULL, info(), result("values", 0), result("vectors", 1)));
  SWEEP(clq_eigvalsh(on_stream(), uplo(), only_in("a"), info(), result("values", 0)));
  SWEEP(clq_svd(on_stream(), constant("shape", CLQ_SVD_FULL), only_in("a"), info(), result("u", 0),
                result("s", 1), result("v", 2)));
  SWEEP(clq_svdvals(on_stream(), only_in("a"), info(), result("s", 0)));
}

void run_argument_tests(void) {
  RUN(contexts_and_streams_check_every_argument);
  RUN(matrices_check_every_argument);
  RUN(level_1_checks_every_argument);
  RUN(levels_2_and_3_check_every_argument);
  RUN(factorizations_and_solvers_check_every_argument);
}
