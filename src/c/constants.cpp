#include "c/constants.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/failure.hpp"

namespace clquilt::detail::c {
namespace {

template <class Enum>
struct Constant {
  std::int32_t value;
  std::string_view name;
  Enum meaning;
};

template <class Enum, std::size_t Count>
Enum meaning_of(std::string_view argument, std::int32_t value, const Constant<Enum> (&constants)[Count]) {
  for (const Constant<Enum>& constant : constants) {
    if (constant.value == value) return constant.meaning;
  }
  std::string names(constants[0].name);
  for (std::size_t index = 1; index < Count; ++index)
    names.append(index + 1 < Count ? ", " : " or ").append(constants[index].name);
  reject("{} is {}, but must be {}", argument, value, names);
}

constexpr Constant<ElementType> type_constants[]{
    {CLQ_FLOAT, "CLQ_FLOAT", ElementType::float32},
    {CLQ_DOUBLE, "CLQ_DOUBLE", ElementType::float64},
    {CLQ_COMPLEX_FLOAT, "CLQ_COMPLEX_FLOAT", ElementType::complex64},
    {CLQ_COMPLEX_DOUBLE, "CLQ_COMPLEX_DOUBLE", ElementType::complex128},
    {CLQ_HALF, "CLQ_HALF", ElementType::float16},
    {CLQ_BFLOAT16, "CLQ_BFLOAT16", ElementType::bfloat16},
    {CLQ_INT64, "CLQ_INT64", ElementType::int64}};

}  // namespace

Layout to_layout(clq_layout layout) {
  return meaning_of<Layout>("layout", layout,
                            {{CLQ_ROW_MAJOR, "CLQ_ROW_MAJOR", Layout::row_major},
                             {CLQ_COLUMN_MAJOR, "CLQ_COLUMN_MAJOR", Layout::column_major}});
}

Op to_op(clq_op op) {
  return meaning_of<Op>("op", op,
                        {{CLQ_NO_TRANSPOSE, "CLQ_NO_TRANSPOSE", Op::none},
                         {CLQ_TRANSPOSE, "CLQ_TRANSPOSE", Op::transpose},
                         {CLQ_CONJUGATE_TRANSPOSE, "CLQ_CONJUGATE_TRANSPOSE", Op::conjugate_transpose}});
}

Uplo to_uplo(clq_uplo uplo) {
  return meaning_of<Uplo>("uplo", uplo,
                          {{CLQ_UPPER, "CLQ_UPPER", Uplo::upper}, {CLQ_LOWER, "CLQ_LOWER", Uplo::lower}});
}

Diag to_diag(clq_diag diag) {
  return meaning_of<Diag>(
      "diag", diag, {{CLQ_NON_UNIT, "CLQ_NON_UNIT", Diag::non_unit}, {CLQ_UNIT, "CLQ_UNIT", Diag::unit}});
}

Side to_side(clq_side side) {
  return meaning_of<Side>("side", side,
                          {{CLQ_LEFT, "CLQ_LEFT", Side::left}, {CLQ_RIGHT, "CLQ_RIGHT", Side::right}});
}

ElementType to_type(clq_type type) { return meaning_of("type", type, type_constants); }

Math to_math(clq_math math) {
  return meaning_of<Math>("math", math,
                          {{CLQ_MATH_DEFAULT, "CLQ_MATH_DEFAULT", default_math()},
                           {CLQ_MATH_FULL, "CLQ_MATH_FULL", Math::full},
                           {CLQ_MATH_TF32, "CLQ_MATH_TF32", Math::tf32},
                           {CLQ_MATH_EMULATED, "CLQ_MATH_EMULATED", Math::emulated}});
}

Axis to_axis(clq_axis axis) {
  return meaning_of<Axis>("axis", axis,
                          {{CLQ_COLUMNS, "CLQ_COLUMNS", Axis::columns}, {CLQ_ROWS, "CLQ_ROWS", Axis::rows}});
}

Norm to_norm(clq_norm_kind kind) {
  return meaning_of<Norm>("kind", kind,
                          {{CLQ_NORM_ONE, "CLQ_NORM_ONE", Norm::one},
                           {CLQ_NORM_INFINITY, "CLQ_NORM_INFINITY", Norm::infinity},
                           {CLQ_NORM_MAX, "CLQ_NORM_MAX", Norm::max},
                           {CLQ_NORM_FROBENIUS, "CLQ_NORM_FROBENIUS", Norm::frobenius}});
}

Svd to_svd_shape(clq_svd_shape shape) {
  return meaning_of<Svd>(
      "shape", shape, {{CLQ_SVD_THIN, "CLQ_SVD_THIN", Svd::thin}, {CLQ_SVD_FULL, "CLQ_SVD_FULL", Svd::full}});
}

clq_type constant_for(ElementType type) {
  return std::ranges::find(type_constants, type, &Constant<ElementType>::meaning)->value;
}

}  // namespace clquilt::detail::c
