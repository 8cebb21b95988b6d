#include "c/arguments.hpp"

namespace clquilt::detail::c {
namespace {

const View& indices_of(std::string_view name, const clq_matrix& indices) {
  if (indices.type != ElementType::int64)
    reject("{} holds {}, but must hold int64", name, name_of(indices.type));
  return vector_of(name, indices);
}

}  // namespace

Device device_of(const clq_context* context, std::int64_t device, std::string_view name) {
  const std::vector<Device> all = context_of(context).devices();
  if (device < 0 || device >= std::ssize(all))
    reject("{} is {}, but the context's devices count from 0 to {}", name, device, all.size() - 1);
  return all[static_cast<std::size_t>(device)];
}

std::vector<Device> devices_of(const clq_context* context, std::int64_t device_count,
                               const std::int64_t* devices) {
  std::vector<Device> listed;
  for (const std::int64_t device : list_of("device_count", device_count, "devices", devices))
    listed.push_back(device_of(context, device, fmt::format("devices[{}]", listed.size())));
  return listed;
}

const clq_matrix& writable(std::string_view name, const clq_matrix* matrix) {
  if (!required(name, matrix).is_writable) reject("{} is read-only, so it cannot be an output", name);
  return *matrix;
}

const View& vector_of(std::string_view name, const clq_matrix& matrix) {
  const View& view = matrix.view;
  if (view.cols() != 1)
    reject("{} is {} x {}, but must be a vector, which has one column", name, view.rows(), view.cols());
  return view;
}

const View& input_indices(std::string_view name, const clq_matrix* indices) {
  return indices_of(name, required(name, indices));
}

const View& output_indices(std::string_view name, const clq_matrix* indices) {
  return indices_of(name, writable(name, indices));
}

const View* optional_info(const clq_matrix* info) {
  return info != nullptr ? &output_indices("info", info) : nullptr;
}

ElementType check_type(std::string_view name, const clq_matrix* matrix, Types allowed) {
  const ElementType type = required(name, matrix).type;
  if (type != ElementType::int64 && (allowed == Types::floating || size_of(type) > 2)) return type;
  reject("{} holds {}, but must hold {}", name, name_of(type),
         allowed == Types::floating ? "a floating type" : "float, double or a complex type");
}

const clq_matrix& Operands::matching(std::string_view name, const clq_matrix& matrix) const {
  if (matrix.type != type_)
    reject("{} holds {}, but {} holds {}", name, name_of(matrix.type), model_name_, name_of(type_));
  return matrix;
}

const View& Operands::input(std::string_view name, const clq_matrix* matrix) const {
  return matching(name, required(name, matrix)).view;
}

const View& Operands::output(std::string_view name, const clq_matrix* matrix) const {
  return matching(name, writable(name, matrix)).view;
}

const View& Operands::input_vector(std::string_view name, const clq_matrix* vector) const {
  return vector_of(name, matching(name, required(name, vector)));
}

const View& Operands::output_vector(std::string_view name, const clq_matrix* vector) const {
  return vector_of(name, matching(name, writable(name, vector)));
}

ScalarArgument Operands::scalar(std::string_view name, const clq_scalar* value) const {
  const auto [real, imag] = required(name, value);
  if (is_complex(type_)) return {.value = {real, imag}};
  if (imag != 0)
    reject("{} has the imaginary part {}, but {} holds {}", name, imag, model_name_, name_of(type_));
  return {.value = real};
}

}  // namespace clquilt::detail::c
