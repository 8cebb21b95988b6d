// Dense linear algebra on every OpenCL device of a machine at once. This header brings in the whole API.
#pragma once

#include <clquilt/detail/config.hpp>

// Before C++20, the #error in config.hpp is to be the only message.
#if __cplusplus > 201703L
#include <clquilt/batch.hpp>
#include <clquilt/batch_solvers.hpp>
#include <clquilt/borrow.hpp>
#include <clquilt/context.hpp>
#include <clquilt/device.hpp>
#include <clquilt/error.hpp>
#include <clquilt/evaluate.hpp>
#include <clquilt/expression.hpp>
#include <clquilt/float16.hpp>
#include <clquilt/functions.hpp>
#include <clquilt/gemm.hpp>
#include <clquilt/lapack.hpp>
#include <clquilt/layout.hpp>
#include <clquilt/level1.hpp>
#include <clquilt/level2.hpp>
#include <clquilt/level3.hpp>
#include <clquilt/mapping.hpp>
#include <clquilt/matrix.hpp>
#include <clquilt/placement.hpp>
#include <clquilt/scalar.hpp>
#include <clquilt/shards.hpp>
#include <clquilt/spectral.hpp>
#include <clquilt/stream.hpp>
#include <clquilt/triangle.hpp>
#include <clquilt/version.hpp>
#include <clquilt/wrap.hpp>
#endif
