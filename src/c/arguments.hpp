// The checks that C++ makes at compile time, through references and templates. Each throws with the
// argument's name. Shapes and overlaps are left to the routines.
#pragma once

#include <clquilt/scalar.hpp>
#include <complex>
#include <span>
#include <string_view>
#include <vector>

#include "c/handles.hpp"
#include "core/element.hpp"
#include "core/failure.hpp"

namespace clquilt::detail::c {

template <class T>
T& required(std::string_view name, T* pointer) {
  if (pointer == nullptr) reject("{} is null", name);
  return *pointer;
}

// An array, which may be null if it is empty.
template <class T>
std::span<T> list_of(std::string_view count_name, std::int64_t count, std::string_view name, T* first) {
  if (count < 0) reject("{} is {}, but must be positive, or 0", count_name, count);
  return {count > 0 ? &required(name, first) : nullptr, static_cast<std::size_t>(count)};
}

inline const Context& context_of(const clq_context* context) { return required("context", context).context; }
inline const Stream& stream_of(const clq_stream* stream) { return required("stream", stream).stream; }

Device device_of(const clq_context* context, std::int64_t device, std::string_view name = "device");
std::vector<Device> devices_of(const clq_context* context, std::int64_t device_count,
                               const std::int64_t* devices);

const clq_matrix& writable(std::string_view name, const clq_matrix* matrix);
// The view, which must have one column.
const View& vector_of(std::string_view name, const clq_matrix& matrix);

const View& input_indices(std::string_view name, const clq_matrix* indices);
const View& output_indices(std::string_view name, const clq_matrix* indices);
// Null if `info` is.
const View* optional_info(const clq_matrix* info);

// `standard` is the four types of BLAS and LAPACK, and `floating` adds the 16-bit ones.
enum class Types { standard, floating };

ElementType check_type(std::string_view name, const clq_matrix* matrix, Types allowed = Types::standard);

// The operands of a call that must have the type of one of them, the model.
class Operands {
 public:
  Operands(std::string_view model_name, const clq_matrix* model, Types allowed = Types::standard)
      : model_name_(model_name), type_(check_type(model_name, model, allowed)) {}

  ElementType type() const { return type_; }

  const View& input(std::string_view name, const clq_matrix* matrix) const;
  const View& output(std::string_view name, const clq_matrix* matrix) const;
  const View& input_vector(std::string_view name, const clq_matrix* vector) const;
  const View& output_vector(std::string_view name, const clq_matrix* vector) const;
  ScalarArgument scalar(std::string_view name, const clq_scalar* value) const;

  // A value that the call has computed.
  clq_scalar result(std::complex<double> value) const {
    return {value.real(), is_complex(type_) ? value.imag() : 0};
  }

 private:
  const clq_matrix& matching(std::string_view name, const clq_matrix& matrix) const;

  std::string_view model_name_;
  ElementType type_;
};

}  // namespace clquilt::detail::c
