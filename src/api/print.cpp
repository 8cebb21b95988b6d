// Prints a view.
#include <cstring>
#include <ostream>
#include <sstream>

#include "execute/handles.hpp"
#include "storage/host_values.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t max_printed_extent = 16;
constexpr std::int64_t printed_edge = 4;

// The runs of indices that are printed. An empty run stands for those that are left out.
std::vector<Range> printed_runs(std::int64_t extent) {
  if (extent <= max_printed_extent) return {{0, extent}};
  return {{0, printed_edge}, {}, {extent - printed_edge, extent}};
}

// With the precision and the flags of `format`.
std::string text_of(const HostValues& values, std::int64_t row, std::int64_t col,
                    const std::ostream& format) {
  std::ostringstream text;
  text.imbue(format.getloc());
  text.flags(format.flags());
  text.precision(format.precision());
  const Block& block = values.block();
  if (block.type == ElementType::int64) {
    std::int64_t index = 0;  // a double would round it
    std::memcpy(&index, block.host + (row + col * block.rows) * size_of(block.type), sizeof index);
    text << index;
  } else {
    is_complex(block.type) ? text << values.get(row, col) : text << values.get(row, col).real();
  }
  return text.str();
}

using TextRows = std::vector<std::vector<std::string>>;

// Appends the elements of one part of the view to the rows of text.
void append_part(const View& view, const Rect& part, const std::ostream& format, TextRows& lines) {
  if (part.area() == 0) {
    for (std::vector<std::string>& line : lines)
      line.insert(line.end(), static_cast<std::size_t>(std::max<std::int64_t>(part.cols.size(), 1)), "...");
    return;
  }
  const HostValues values(Internals::handle(view)->storage->shape().type, part.rows.size(), part.cols.size());
  view.block(part.rows.begin, part.cols.begin, part.rows.size(), part.cols.size())
      .read({values.block().host, static_cast<std::size_t>(values.block().bytes())});
  for (std::int64_t row = 0; std::vector<std::string> & line : lines) {
    for (std::int64_t col = 0; col < part.cols.size(); ++col)
      line.push_back(text_of(values, row, col, format));
    ++row;
  }
}

}  // namespace

void View::print(std::ostream& out) const {
  const auto least_width = static_cast<std::size_t>(std::max<std::streamsize>(out.width(0), 0));
  const std::string shape = fmt::format("({} x {})", rows(), cols());
  if (is_empty(window_)) {
    out << shape;
    return;
  }
  TextRows lines;
  for (const Range row_run : printed_runs(rows())) {
    TextRows run(static_cast<std::size_t>(std::max<std::int64_t>(row_run.size(), 1)));
    for (const Range col_run : printed_runs(cols())) append_part(*this, {row_run, col_run}, out, run);
    lines.insert(lines.end(), run.begin(), run.end());
  }
  std::vector<std::size_t> widths(lines.front().size(), least_width);
  for (const auto& line : lines) {
    for (std::size_t col = 0; col < line.size(); ++col) widths[col] = std::max(widths[col], line[col].size());
  }
  for (const auto& line : lines) {
    if (&line != &lines.front()) out << '\n';
    for (std::size_t col = 0; col < line.size(); ++col)
      out << fmt::format("{}{:>{}}", col > 0 ? " " : "", line[col], widths[col]);
  }
  if (std::max(rows(), cols()) > max_printed_extent) out << '\n' << shape;
}

}  // namespace clquilt::detail
