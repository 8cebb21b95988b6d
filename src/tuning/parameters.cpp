#include "tuning/parameters.hpp"

#include <fmt/core.h>

namespace clquilt::detail {

std::vector<Field> fields_of(Parameters& parameters) {
  if (auto* cpu = std::get_if<CpuParameters>(&parameters)) {
    return {{"panel_vectors", cpu->panel_vectors},
            {"a_bytes", cpu->a_bytes},
            {"max_depth", cpu->max_depth},
            {"strip_cols", cpu->strip_cols}};
  }
  if (auto* portable = std::get_if<PortableParameters>(&parameters)) {
    return {{"rows", portable->rows},
            {"cols", portable->cols},
            {"depth", portable->depth},
            {"item_rows", portable->item_rows},
            {"item_cols", portable->item_cols}};
  }
  auto& nvidia = std::get<NvidiaParameters>(parameters);
  return {{"rows", nvidia.rows}, {"cols", nvidia.cols}, {"depth", nvidia.depth}, {"stages", nvidia.stages}};
}

std::optional<Parameters> blank_parameters(std::string_view family) {
  if (family == "cpu") return CpuParameters{};
  if (family == "portable") return PortableParameters{};
  if (family == "nvidia") return NvidiaParameters{};
  return std::nullopt;
}

std::string describe(Parameters parameters) {
  std::string text;
  for (const Field& field : fields_of(parameters)) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", field.name, field.value);
  }
  return text;
}

}  // namespace clquilt::detail
