// Writes the few SVG elements that the program draws with.
#pragma once

#include <string>
#include <string_view>

namespace bench {

enum class Anchor { start, middle, end };

class Svg {
 public:
  Svg(double width, double height, std::string_view title);

  void box(double x, double y, double width, double height, std::string_view colour);
  /// Any bytes may be given: what XML cannot hold becomes U+FFFD.
  void text(double x, double y, std::string_view words, Anchor anchor = Anchor::start, int size = 12);

  std::string document() const { return body_ + "</svg>\n"; }

 private:
  std::string body_;
};

}  // namespace bench
