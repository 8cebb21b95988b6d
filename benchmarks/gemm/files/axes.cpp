#include "gemm/files/axes.hpp"

#include "common/parallel.hpp"

namespace bench {
namespace {

bool is_packed(const std::vector<ArrayAxis>& axes) {
  std::int64_t stride = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (axis->stride != stride) return false;
    stride *= axis->extent;
  }
  return true;
}

// Where the element lies that comes at `position` in the order of the axes.
std::int64_t offset_of(std::int64_t position, const std::vector<ArrayAxis>& axes) {
  std::int64_t offset = 0;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    offset += position % axis->extent * axis->stride;
    position /= axis->extent;
  }
  return offset;
}

}  // namespace

Bytes pack(Bytes elements, Type type, std::vector<ArrayAxis> axes) {
  std::erase_if(axes, [](const ArrayAxis& axis) { return axis.extent == 1; });
  if (elements.size() == 0 || is_packed(axes)) return elements;
  const auto length = static_cast<std::size_t>(axes.back().extent);
  const auto step = static_cast<std::size_t>(axes.back().stride);
  axes.pop_back();
  Bytes packed(elements.size());
  with_type(type, [&]<class T>(T) {
    const std::span<const T> from = elements.as<T>();
    const std::span<T> to = packed.as<T>();
    // Several lines advance together, so that a transposition uses whole cache lines.
    constexpr std::size_t lines_at_once = 32;
    in_parallel(to.size() / length, lines_at_once, [&](std::size_t begin, std::size_t end) {
      std::array<std::size_t, lines_at_once> starts{};
      for (std::size_t line = begin; line < end; ++line)
        starts[line - begin] = static_cast<std::size_t>(offset_of(static_cast<std::int64_t>(line), axes));
      for (std::size_t index = 0; index < length; ++index) {
        for (std::size_t line = begin; line < end; ++line)
          to[line * length + index] = from[starts[line - begin] + index * step];
      }
    });
  });
  return packed;
}

}  // namespace bench
