// Writes the few SVG elements that the program draws with.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

enum class Anchor { start, middle, end };

struct SvgPoint {
  double x;
  double y;
};

/// Okabe and Ito's, which colour-blind readers can tell apart.
inline constexpr std::array<std::string_view, 7> series_colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                                "#56b4e9", "#d55e00", "#f0e442"};

class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  void box(double x, double y, double width, double height, std::string_view colour);
  void line(const std::vector<SvgPoint>& corners, std::string_view colour, double width);
  /// Any bytes may be given: what XML cannot hold becomes U+FFFD.
  void text(double x, double y, std::string_view words, Anchor anchor = Anchor::start, int size = 12);

  std::string document() const { return body_ + "</svg>\n"; }

 private:
  std::string body_;
};

}  // namespace bench
