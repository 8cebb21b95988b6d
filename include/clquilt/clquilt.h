// The C interface, for C99 and for any language that can call it. Its functions and values never change.
//
// Each routine is the C++ routine of the same name. A pointer may be null only where a comment says so. A
// function that fails stores no handle and no number.
#ifndef CLQUILT_CLQUILT_H
#define CLQUILT_CLQUILT_H

// NOLINTBEGIN(modernize-deprecated-headers, modernize-use-using, modernize-redundant-void-arg)
#include <stdint.h>

#include <clquilt/version.hpp>

#define CLQ_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// cl_mem and cl_command_queue point to these, so users choose their own OpenCL headers and version.
struct _cl_mem;            // NOLINT(bugprone-reserved-identifier)
struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier)

/// A set of devices, with their kernels and memory pools.
typedef struct clq_context clq_context;
/// Where and how calls run.
typedef struct clq_stream clq_stream;
/// A view of elements of one type. A vector is a matrix of one column.
typedef struct clq_matrix clq_matrix;

/// A number for a matrix of any type, laid out as a complex double. For a real matrix, `imag` must be 0.
typedef struct clq_scalar {
  double real;
  double imag;
} clq_scalar;

typedef int32_t clq_status;
enum {
  CLQ_SUCCESS = 0,
  CLQ_INVALID_ARGUMENT = 1,  ///< A null pointer, a type, a constant, a shape, a range or an overlap.
  CLQ_NO_DEVICE = 2,         ///< No driver, no matching device, or none that supports the element type.
  CLQ_OUT_OF_MEMORY = 3,     ///< A size above a limit, or an allocation that kept failing.
  CLQ_DEVICE_FAILURE = 4,    ///< The driver reported a failure, now or in a call that this one depends on.
  CLQ_NUMERICAL = 5,         ///< A matrix is singular, not positive definite, rank-deficient or not finite.
  CLQ_FORKED = 6             ///< The call came from a forked child.
};

// No two of the constants below are equal, so arguments in the wrong order are refused. Those that CBLAS has
// keep its values.

typedef int32_t clq_layout;
enum { CLQ_ROW_MAJOR = 101, CLQ_COLUMN_MAJOR = 102 };

typedef int32_t clq_op;
enum { CLQ_NO_TRANSPOSE = 111, CLQ_TRANSPOSE = 112, CLQ_CONJUGATE_TRANSPOSE = 113 };

/// The triangle of the view as passed. The other one is never used or changed.
typedef int32_t clq_uplo;
enum { CLQ_UPPER = 121, CLQ_LOWER = 122 };

typedef int32_t clq_diag;
enum { CLQ_NON_UNIT = 131, CLQ_UNIT = 132 };

typedef int32_t clq_side;
enum { CLQ_LEFT = 141, CLQ_RIGHT = 142 };

typedef int32_t clq_type;
enum {
  CLQ_FLOAT = 201,
  CLQ_DOUBLE = 202,
  CLQ_COMPLEX_FLOAT = 203,
  CLQ_COMPLEX_DOUBLE = 204,
  CLQ_HALF = 205,      ///< For clq_gemm, clq_dot and copies.
  CLQ_BFLOAT16 = 206,  ///< Likewise.
  CLQ_INT64 = 207      ///< For pivots and `info`.
};

typedef int32_t clq_math;
enum {
  CLQ_MATH_DEFAULT = 301,  ///< What the variable CLQUILT_MATH names, or else full.
  CLQ_MATH_FULL = 302,     ///< Every product keeps the precision of its type.
  CLQ_MATH_TF32 = 303,     ///< Float products may round their inputs to 11 significant bits.
  CLQ_MATH_EMULATED = 304  ///< Large products may use narrower tensor cores, within the same error bound.
};

typedef int32_t clq_axis;
enum { CLQ_COLUMNS = 311, CLQ_ROWS = 312 };

typedef int32_t clq_norm_kind;
enum { CLQ_NORM_ONE = 321, CLQ_NORM_INFINITY = 322, CLQ_NORM_MAX = 323, CLQ_NORM_FROBENIUS = 324 };

/// Whether u and v have a column for each singular value, or are square.
typedef int32_t clq_svd_shape;
enum { CLQ_SVD_THIN = 331, CLQ_SVD_FULL = 332 };

/// A sum of these bits, or 0.
typedef int32_t clq_stream_flags;
enum {
  CLQ_REPRODUCIBLE = 1  ///< Plans follow no measurement, so a call gives the same bits every time.
};

// Errors and the version

/// The message of this thread's latest failure, or "". It stays until the thread fails again, or ends.
CLQ_API const char* clq_last_error(void);
/// The failing column, from 0, if that failure was CLQ_NUMERICAL. Otherwise -1.
CLQ_API clq_status clq_last_error_index(int64_t* index);
/// The CLQUILT_VERSION of the library that is loaded.
CLQ_API clq_status clq_version(int64_t* version);

// Contexts and streams. Handles of all kinds may be destroyed in any order, also while calls are pending.
// Destroying null does nothing. A `device` is a position among the context's devices, from 0.

/// `selector` is such as "gpu" or "0,1"; null or "" follows CLQUILT_DEVICES. `memory_limit` is in bytes per
/// device; 0 follows CLQUILT_MEMORY_LIMIT.
CLQ_API clq_status clq_context_create(const char* selector, int64_t memory_limit, clq_context** context);
/// A device for each in-order cl_command_queue, which is retained and runs that device's kernels.
CLQ_API clq_status clq_context_adopt(int64_t queue_count, struct _cl_command_queue* const* queues,
                                     int64_t memory_limit, clq_context** context);
CLQ_API clq_status clq_context_destroy(clq_context* context);
CLQ_API clq_status clq_context_device_count(const clq_context* context, int64_t* count);
/// The name lives as long as the handle.
CLQ_API clq_status clq_context_device_name(const clq_context* context, int64_t device, const char** name);
/// The cl_command_queue of the device's kernels. It is not retained for the caller.
CLQ_API clq_status clq_context_device_queue(const clq_context* context, int64_t device,
                                            struct _cl_command_queue** queue);

/// A stream on the listed devices. With a count of 0 it has all of them, and `devices` may be null.
CLQ_API clq_status clq_stream_create(const clq_context* context, int64_t device_count, const int64_t* devices,
                                     clq_math math, clq_stream_flags flags, clq_stream** stream);
CLQ_API clq_status clq_stream_destroy(clq_stream* stream);
/// Waits for the stream's calls so far, and returns their first failure, once.
CLQ_API clq_status clq_stream_wait(clq_stream* stream);

// New matrices, which read as zeros

/// On one device.
CLQ_API clq_status clq_matrix_create(const clq_context* context, int64_t device, clq_type type, int64_t rows,
                                     int64_t cols, clq_matrix** matrix);
/// In panels of `block` columns or rows, dealt in turn to devices that are listed as for a stream. With a
/// `block` of 0 each device gets one panel.
CLQ_API clq_status clq_matrix_create_spread(const clq_context* context, int64_t device_count,
                                            const int64_t* devices, clq_axis axis, int64_t block,
                                            clq_type type, int64_t rows, int64_t cols, clq_matrix** matrix);
/// In page-locked host memory.
CLQ_API clq_status clq_matrix_create_pinned(const clq_context* context, clq_type type, int64_t rows,
                                            int64_t cols, clq_matrix** matrix);
/// The elements are freed when no view and no pending call needs them.
CLQ_API clq_status clq_matrix_destroy(clq_matrix* matrix);

// Matrices in the caller's memory. `ld` and `offset` count elements, and an `ld` of 0 means packed. The
// memory of an empty matrix may be null. A matrix from a _const function, or a view of one, is no output.

/// A host array. A call is done with it on return, and nothing of it is cached.
CLQ_API clq_status clq_matrix_borrow(void* data, clq_type type, int64_t rows, int64_t cols, clq_layout layout,
                                     int64_t ld, clq_matrix** matrix);
CLQ_API clq_status clq_matrix_borrow_const(const void* data, clq_type type, int64_t rows, int64_t cols,
                                           clq_layout layout, int64_t ld, clq_matrix** matrix);
/// A cl_mem, which is retained. A call on it follows what the device's queue holds, and whatever is enqueued
/// there afterwards sees its results.
CLQ_API clq_status clq_matrix_wrap(const clq_context* context, int64_t device, struct _cl_mem* buffer,
                                   int64_t offset, clq_type type, int64_t rows, int64_t cols,
                                   clq_layout layout, int64_t ld, clq_matrix** matrix);
CLQ_API clq_status clq_matrix_wrap_const(const clq_context* context, int64_t device, struct _cl_mem* buffer,
                                         int64_t offset, clq_type type, int64_t rows, int64_t cols,
                                         clq_layout layout, int64_t ld, clq_matrix** matrix);

// Views. Each is a new handle on the same elements, and is destroyed by itself.

CLQ_API clq_status clq_matrix_block(const clq_matrix* matrix, int64_t row, int64_t col, int64_t rows,
                                    int64_t cols, clq_matrix** view);
CLQ_API clq_status clq_matrix_transpose(const clq_matrix* matrix, clq_matrix** view);
/// The conjugate transpose.
CLQ_API clq_status clq_matrix_adjoint(const clq_matrix* matrix, clq_matrix** view);
/// This view and the next three are vectors, so they have one column.
CLQ_API clq_status clq_matrix_row(const clq_matrix* matrix, int64_t row, clq_matrix** view);
CLQ_API clq_status clq_matrix_column(const clq_matrix* matrix, int64_t col, clq_matrix** view);
CLQ_API clq_status clq_matrix_diagonal(const clq_matrix* matrix, clq_matrix** view);
/// The elements start, start + step, and so on, of a vector. A negative step walks backwards.
CLQ_API clq_status clq_matrix_slice(const clq_matrix* matrix, int64_t start, int64_t size, int64_t step,
                                    clq_matrix** view);

// What a matrix holds

CLQ_API clq_status clq_matrix_shape(const clq_matrix* matrix, int64_t* rows, int64_t* cols);
CLQ_API clq_status clq_matrix_type(const clq_matrix* matrix, clq_type* type);
/// `values` has `count` packed elements of `type`, which must be the size and the type of the matrix; with
/// none it may be null. Both functions wait for the calls that the matrix depends on.
CLQ_API clq_status clq_matrix_write(clq_matrix* matrix, clq_type type, clq_layout layout, int64_t count,
                                    const void* values);
CLQ_API clq_status clq_matrix_read(const clq_matrix* matrix, clq_type type, clq_layout layout, int64_t count,
                                   void* values);

// The routines. Unless a comment says otherwise, the operands of a call have one type: float, double, or one
// of the two complex types. An output may share no element with an input.

// Element by element, on matrices of one shape. Here the output may be the identical view of an input.

/// target = source, in any type. It converts among the four types if no imaginary part is dropped, and
/// between float and the 16-bit types.
CLQ_API clq_status clq_copy(clq_stream* stream, const clq_matrix* source, clq_matrix* target);
/// The same for one triangle with the diagonal, in any type but int64.
CLQ_API clq_status clq_copy_triangle(clq_stream* stream, clq_uplo uplo, const clq_matrix* source,
                                     clq_matrix* target);
/// x = value
CLQ_API clq_status clq_fill(clq_stream* stream, const clq_scalar* value, clq_matrix* x);
/// x = alpha x
CLQ_API clq_status clq_scal(clq_stream* stream, const clq_scalar* alpha, clq_matrix* x);
/// y += alpha x
CLQ_API clq_status clq_axpy(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* x, clq_matrix* y);
CLQ_API clq_status clq_swap(clq_stream* stream, clq_matrix* x, clq_matrix* y);
/// x, y = c x + s y, c y - conj(s) x, on vectors.
CLQ_API clq_status clq_rot(clq_stream* stream, clq_matrix* x, clq_matrix* y, double c, const clq_scalar* s);

// Reductions, which wait for their value. x and y are vectors.

/// The sum of x[i] y[i]. It also takes the 16-bit types.
CLQ_API clq_status clq_dot(clq_stream* stream, const clq_matrix* x, const clq_matrix* y, clq_scalar* result);
/// The sum of conj(x[i]) y[i].
CLQ_API clq_status clq_dotc(clq_stream* stream, const clq_matrix* x, const clq_matrix* y, clq_scalar* result);
/// The Euclidean length.
CLQ_API clq_status clq_nrm2(clq_stream* stream, const clq_matrix* x, double* result);
/// The sum of |real part| + |imaginary part|.
CLQ_API clq_status clq_asum(clq_stream* stream, const clq_matrix* x, double* result);
/// The index, from 0, of the first largest such term or of the first NaN. -1 if x is empty.
CLQ_API clq_status clq_iamax(clq_stream* stream, const clq_matrix* x, int64_t* result);
CLQ_API clq_status clq_norm(clq_stream* stream, clq_norm_kind kind, const clq_matrix* a, double* result);

// Level 2. x and y are vectors. Below, ^T is the transpose and ^H the conjugate transpose.

/// y = alpha a x + beta y
CLQ_API clq_status clq_gemv(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* a,
                            const clq_matrix* x, const clq_scalar* beta, clq_matrix* y);
/// The same with a symmetric a.
CLQ_API clq_status clq_symv(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                            const clq_matrix* x, const clq_scalar* beta, clq_matrix* y);
/// The same with a Hermitian a.
CLQ_API clq_status clq_hemv(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                            const clq_matrix* x, const clq_scalar* beta, clq_matrix* y);
/// a += alpha x y^T
CLQ_API clq_status clq_ger(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* x,
                           const clq_matrix* y, clq_matrix* a);
/// a += alpha x y^H
CLQ_API clq_status clq_gerc(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* x,
                            const clq_matrix* y, clq_matrix* a);
/// a += alpha x x^T
CLQ_API clq_status clq_syr(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* x,
                           clq_matrix* a);
/// a += alpha x x^H
CLQ_API clq_status clq_her(clq_stream* stream, clq_uplo uplo, double alpha, const clq_matrix* x,
                           clq_matrix* a);
/// a += alpha x y^T + alpha y x^T
CLQ_API clq_status clq_syr2(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* x,
                            const clq_matrix* y, clq_matrix* a);
/// a += alpha x y^H + conj(alpha) y x^H
CLQ_API clq_status clq_her2(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* x,
                            const clq_matrix* y, clq_matrix* a);
/// x = a x, with a triangular a.
CLQ_API clq_status clq_trmv(clq_stream* stream, clq_uplo uplo, clq_diag diag, const clq_matrix* a,
                            clq_matrix* x);
/// x = a^-1 x, with a triangular a.
CLQ_API clq_status clq_trsv(clq_stream* stream, clq_uplo uplo, clq_diag diag, const clq_matrix* a,
                            clq_matrix* x);

// Level 3

/// c = alpha a b + beta c. a and b may also have a 16-bit type, and c then has that type or is float.
CLQ_API clq_status clq_gemm(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* a,
                            const clq_matrix* b, const clq_scalar* beta, clq_matrix* c);
/// c = alpha a b + beta c, or on the right alpha b a + beta c, with a symmetric a.
CLQ_API clq_status clq_symm(clq_stream* stream, clq_side side, clq_uplo uplo, const clq_scalar* alpha,
                            const clq_matrix* a, const clq_matrix* b, const clq_scalar* beta, clq_matrix* c);
/// The same with a Hermitian a.
CLQ_API clq_status clq_hemm(clq_stream* stream, clq_side side, clq_uplo uplo, const clq_scalar* alpha,
                            const clq_matrix* a, const clq_matrix* b, const clq_scalar* beta, clq_matrix* c);
/// c = alpha a a^T + beta c
CLQ_API clq_status clq_syrk(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                            const clq_scalar* beta, clq_matrix* c);
/// c = alpha a a^H + beta c
CLQ_API clq_status clq_herk(clq_stream* stream, clq_uplo uplo, double alpha, const clq_matrix* a, double beta,
                            clq_matrix* c);
/// c = alpha a b^T + alpha b a^T + beta c
CLQ_API clq_status clq_syr2k(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                             const clq_matrix* b, const clq_scalar* beta, clq_matrix* c);
/// c = alpha a b^H + conj(alpha) b a^H + beta c
CLQ_API clq_status clq_her2k(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                             const clq_matrix* b, double beta, clq_matrix* c);
/// b = alpha a b, or on the right alpha b a, with a triangular a.
CLQ_API clq_status clq_trmm(clq_stream* stream, clq_side side, clq_uplo uplo, clq_diag diag,
                            const clq_scalar* alpha, const clq_matrix* a, clq_matrix* b);
/// b = alpha a^-1 b, or on the right alpha b a^-1, with a triangular a.
CLQ_API clq_status clq_trsm(clq_stream* stream, clq_side side, clq_uplo uplo, clq_diag diag,
                            const clq_scalar* alpha, const clq_matrix* a, clq_matrix* b);

// Factorizations, stored as in LAPACK. `pivots` is an int64 vector of row indices from 0.
//
// `info` may be null, here and below. The call then waits, and returns CLQ_NUMERICAL if a column fails. With
// an int64 matrix of one element, it returns at once and leaves there 0, or else a positive number: for a
// column of a, its index plus 1.

/// The lower triangle becomes the l of a = l l^H, or the upper one the u of a = u^H u.
CLQ_API clq_status clq_potrf(clq_stream* stream, clq_uplo uplo, clq_matrix* a, clq_matrix* info);
/// b = a^-1 b, from that factor.
CLQ_API clq_status clq_potrs(clq_stream* stream, clq_uplo uplo, const clq_matrix* a, clq_matrix* b);
/// That factor becomes the same triangle of a^-1.
CLQ_API clq_status clq_potri(clq_stream* stream, clq_uplo uplo, clq_matrix* a, clq_matrix* info);
/// a becomes the l and u of a = p l u. `pivots` has min(rows, columns) elements.
CLQ_API clq_status clq_getrf(clq_stream* stream, clq_matrix* a, clq_matrix* pivots, clq_matrix* info);
/// b = op(a)^-1 b, from those factors.
CLQ_API clq_status clq_getrs(clq_stream* stream, clq_op op, const clq_matrix* a, const clq_matrix* pivots,
                             clq_matrix* b);
/// Those factors become a^-1.
CLQ_API clq_status clq_getri(clq_stream* stream, clq_matrix* a, const clq_matrix* pivots, clq_matrix* info);
/// a becomes the r of a = q r, with the reflectors of q below it. The vector `tau` has min(rows, columns)
/// elements.
CLQ_API clq_status clq_geqrf(clq_stream* stream, clq_matrix* a, clq_matrix* tau);
/// c = op(q) c, or on the right c op(q), from those reflectors. It takes the complex types too.
CLQ_API clq_status clq_ormqr(clq_stream* stream, clq_side side, clq_op op, const clq_matrix* a,
                             const clq_matrix* tau, clq_matrix* c);
/// Those reflectors become the first columns of q. It takes the complex types too.
CLQ_API clq_status clq_orgqr(clq_stream* stream, clq_matrix* a, const clq_matrix* tau);

// Solvers and decompositions. They leave their inputs untouched. A result is a new matrix, which the caller
// destroys. It is placed like the right side b, or else like a; for borrowed memory, in the stream's context.

/// The x of a x = b, by LU.
CLQ_API clq_status clq_solve(clq_stream* stream, const clq_matrix* a, const clq_matrix* b, clq_matrix* info,
                             clq_matrix** x);
/// The same by Cholesky, from one triangle of a.
CLQ_API clq_status clq_solve_positive_definite(clq_stream* stream, clq_uplo uplo, const clq_matrix* a,
                                               const clq_matrix* b, clq_matrix* info, clq_matrix** x);
/// The x that makes a x - b shortest, or for a wide a the shortest solution, by QR. a must have full rank.
CLQ_API clq_status clq_least_squares(clq_stream* stream, const clq_matrix* a, const clq_matrix* b,
                                     clq_matrix* info, clq_matrix** x);
/// The shortest x among those that make a x - b shortest, for any rank. Singular values up to `cutoff` times
/// the largest count as 0; a negative one means max(rows, columns) times epsilon. It waits, also with `info`.
CLQ_API clq_status clq_minimum_norm(clq_stream* stream, const clq_matrix* a, const clq_matrix* b,
                                    double cutoff, clq_matrix* info, clq_matrix** x, int64_t* rank);
CLQ_API clq_status clq_inverse(clq_stream* stream, const clq_matrix* a, clq_matrix* info,
                               clq_matrix** inverse);
/// The determinant. This function and the next two wait, and a singular a is no failure for them.
CLQ_API clq_status clq_det(clq_stream* stream, const clq_matrix* a, clq_scalar* result);
/// The determinant as sign exp(log_abs).
CLQ_API clq_status clq_slogdet(clq_stream* stream, const clq_matrix* a, clq_scalar* sign, double* log_abs);
/// An estimate of the reciprocal of the condition number in the 1-norm.
CLQ_API clq_status clq_rcond(clq_stream* stream, const clq_matrix* a, double* result);

/// The real eigenvalues, ascending, and the eigenvectors of a Hermitian a. `b` is null, or is positive
/// definite and in the same triangle for the problem a x = value b x.
CLQ_API clq_status clq_eigh(clq_stream* stream, clq_uplo uplo, const clq_matrix* a, const clq_matrix* b,
                            clq_matrix* info, clq_matrix** values, clq_matrix** vectors);
/// The eigenvalues alone.
CLQ_API clq_status clq_eigvalsh(clq_stream* stream, clq_uplo uplo, const clq_matrix* a, clq_matrix* info,
                                clq_matrix** values);
/// a = u diag(s) v^H, with a real, descending s.
CLQ_API clq_status clq_svd(clq_stream* stream, clq_svd_shape shape, const clq_matrix* a, clq_matrix* info,
                           clq_matrix** u, clq_matrix** s, clq_matrix** v);
/// s alone.
CLQ_API clq_status clq_svdvals(clq_stream* stream, const clq_matrix* a, clq_matrix* info, clq_matrix** s);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-deprecated-headers, modernize-use-using, modernize-redundant-void-arg)

#endif
