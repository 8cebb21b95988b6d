// The host's side of cl/common/elements.cl.
#pragma once

#include <complex>
#include <string>

#include "core/element.hpp"
#include "runtime/launcher.hpp"

namespace clquilt::detail {

// The build options that choose the types `input` and `output`.
inline std::string element_options(ElementType input, ElementType output) {
  return "-DINPUT=" + std::to_string(static_cast<int>(input)) +
         " -DOUTPUT=" + std::to_string(static_cast<int>(output));
}

// A kernel argument of the type `value`, in a program whose input is `type`.
inline KernelArgument value_argument(ElementType type, std::complex<double> value) {
  switch (sum_type(type)) {
    case ElementType::float64:
      return value.real();
    case ElementType::complex64:
      return std::complex<float>(value);
    case ElementType::complex128:
      return value;
    default:
      return static_cast<float>(value.real());
  }
}

}  // namespace clquilt::detail
