#include "common/svg.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

namespace bench {
namespace {

std::string as_xml_text(std::string_view words) {
  constexpr std::string_view replacement = "\xEF\xBF\xBD";
  // The JSON writer knows what is UTF-8.
  const std::string quoted =
      nlohmann::json(words).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::string text;
  for (const char letter : nlohmann::json::parse(quoted).get<std::string>()) {
    if (letter == '<' || letter == '>' || letter == '&') {
      text += fmt::format("&#{};", static_cast<int>(letter));
    } else if (static_cast<unsigned char>(letter) < ' ') {
      text += replacement;
    } else {
      text += letter;
    }
    if (text.ends_with("\xEF\xBF\xBE") || text.ends_with("\xEF\xBF\xBF")) text.back() = replacement.back();
  }
  return text;
}

}  // namespace

Svg::Svg(double width, double height, std::string_view title)
    : body_(fmt::format(
          R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
          R"(font-family="sans-serif" fill="#222">{2}<title>{3}</title>{2})",
          width, height, '\n', as_xml_text(title))) {
  box(0, 0, width, height, "#fff");
}

void Svg::box(double x, double y, double width, double height, std::string_view colour) {
  body_ += fmt::format(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"/>{})", x, y,
                       width, height, colour, '\n');
}

void Svg::line(const std::vector<SvgPoint>& corners, std::string_view colour, double width) {
  std::string points;
  for (const auto& [x, y] : corners)
    points += fmt::format("{}{:.2f},{:.2f}", points.empty() ? "" : " ", x, y);
  body_ += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}"/>{})", points,
                       colour, width, '\n');
}

void Svg::text(double x, double y, std::string_view words, Anchor anchor, int size) {
  constexpr std::array anchors{"start", "middle", "end"};
  body_ += fmt::format(R"(<text x="{:.2f}" y="{:.2f}" text-anchor="{}" font-size="{}">{}</text>{})", x, y,
                       anchors.at(static_cast<std::size_t>(anchor)), size, as_xml_text(words), '\n');
}

}  // namespace bench
