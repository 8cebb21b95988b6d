#include "gemm/files/npy.hpp"

#include "common/failure.hpp"
#include "common/output_file.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

namespace bench {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr bool little_endian = std::endian::native == std::endian::little;
constexpr std::size_t longest_header = 1 << 20;
constexpr std::string_view supported_types =
    "the supported types are bool, the integers, float16, float32, float64, complex64 and complex128; "
    "convert it with astype()";

// A damaged file must not put control characters on the terminal.
std::string printable(std::string_view text) {
  std::string result(text.substr(0, 24));
  std::ranges::replace_if(
      result, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return result;
}

// The header is a Python dictionary: {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }
class HeaderParser {
 public:
  HeaderParser(std::string_view text, NpyFile& file) : rest_(text), file_(file) {}

  void parse() {
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    items_until("}", [&] {
      const std::string_view key = quoted();
      if (missing.erase(key) == 0) damaged(fmt::format("an unknown or repeated key '{}'", printable(key)));
      expect(":");
      if (key == "descr") parse_type();
      if (key == "fortran_order") parse_order();
      if (key == "shape") parse_shape();
    });
    if (!missing.empty()) damaged(fmt::format("no '{}'", *missing.begin()));
    skip_spaces();
    if (!rest_.empty()) expected("its end");
  }

 private:
  [[noreturn]] void damaged(std::string_view cause) const {
    fail("{}: the header is damaged: {}", file_.path, cause);
  }
  [[noreturn]] void expected(std::string_view what) const {
    damaged(fmt::format("expected {} at \"{}\"", what, printable(rest_)));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) expected(token);
  }

  template <class ParseItem>
  void items_until(std::string_view close, const ParseItem& parse_item) {
    while (!take(close)) {
      parse_item();
      if (!take(",")) return expect(close);
    }
  }

  std::string_view quoted() {
    const char quote = take("\"") ? '"' : '\'';
    if (quote == '\'' && !take("'")) expected("a string");
    const std::size_t length = rest_.find(quote);
    if (length == std::string_view::npos) expected("a closing quote");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  void parse_type() {
    if (take("[")) fail("{}: unsupported structured element type; {}", file_.path, supported_types);
    const std::string_view description = quoted();
    const std::string_view code = description.substr(description.find_first_of("<>=|") == 0 ? 1 : 0);
    const std::optional<Dtype> dtype = parse_dtype(code);
    if (!dtype)
      fail("{}: unsupported element type '{}'; {}", file_.path, printable(description), supported_types);
    file_.dtype = *dtype;
    file_.swapped = description.starts_with(little_endian ? '>' : '<');
  }

  void parse_order() {
    file_.fortran_order = take("True");
    if (!file_.fortran_order && !take("False")) expected("True or False");
  }

  void parse_shape() {
    expect("(");
    items_until(")", [&] {
      std::int64_t extent = 0;
      const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (status == std::errc::result_out_of_range) damaged("an extent of the shape overflows 64 bits");
      if (status != std::errc() || extent < 0) expected("an extent of 0 or more");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      take("L");  // Python 2 marked long integers so
      file_.shape.push_back(extent);
    });
  }

  std::string_view rest_;
  NpyFile& file_;
};

std::ifstream open(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail("{}: cannot open it: {}", path, std::strerror(errno));
  return stream;
}

std::size_t size_of_file(const std::string& path) {
  std::error_code status;
  const bool regular = std::filesystem::is_regular_file(path, status);
  if (status) fail("{}: cannot open it: {}", path, status.message());
  if (!regular) fail("{}: not a regular file", path);
  return std::filesystem::file_size(path);
}

std::size_t bytes_of_data(const NpyFile& file) {
  if (std::ranges::count(file.shape, 0) > 0) return 0;
  std::size_t bytes = file.dtype.bytes;
  for (const std::int64_t extent : file.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      fail("{}: the header claims the shape {}, whose size overflows 64 bits", file.path,
           shape_text(file.shape));
    }
  }
  return bytes;
}

}  // namespace

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", extent);
  return fmt::format("({}{})", text, shape.size() == 1 ? "," : "");
}

NpyFile inspect_npy(const std::string& path) {
  const std::size_t file_bytes = size_of_file(path);
  std::ifstream stream = open(path);
  NpyFile file;
  file.path = path;
  const auto next = [&](std::size_t count) {
    if (count > file_bytes - file.data_offset) {
      fail("{}: truncated: the header needs {} bytes or more, but the file holds {}", path,
           file.data_offset + count, file_bytes);
    }
    if (count > longest_header) fail("{}: the header is damaged: it claims to be {} bytes long", path, count);
    std::string text(count, '\0');
    if (!stream.read(text.data(), std::ssize(text))) fail("{}: cannot read the header", path);
    file.data_offset += count;
    return text;
  };

  const std::string start = next(std::min(magic.size(), file_bytes));
  if (start.starts_with("PK")) fail("{}: a .npz or zip archive, not a .npy file; use numpy.save", path);
  if (!magic.starts_with(start)) fail("{}: not a .npy file: it does not start with \\x93NUMPY", path);

  const std::string version = next(2);
  const unsigned major = static_cast<unsigned char>(version[0]);
  const unsigned minor = static_cast<unsigned char>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    fail("{}: unsupported .npy format version {}.{}; 1.0, 2.0 and 3.0 are supported", path, major, minor);
  }

  std::size_t length = 0;
  std::size_t place = 1;
  for (const char digit : next(major == 1 ? 2 : 4)) {
    length += place * static_cast<unsigned char>(digit);
    place *= 256;
  }
  HeaderParser(next(length), file).parse();

  file.data_bytes = bytes_of_data(file);
  if (file.data_bytes > file_bytes - file.data_offset) {
    fail("{}: truncated: the header claims {} bytes of data for the shape {}, but the file holds {}", path,
         file.data_bytes, shape_text(file.shape), file_bytes - file.data_offset);
  }
  return file;
}

Bytes read_npy(const NpyFile& file) {
  Bytes data(file.data_bytes);
  std::ifstream stream = open(file.path);
  stream.seekg(static_cast<std::streamoff>(file.data_offset));
  if (!stream.read(data.as<char>().data(), static_cast<std::streamsize>(data.size()))) {
    fail("{}: truncated: only {} of {} bytes of data could be read", file.path, stream.gcount(), data.size());
  }
  if (file.swapped) {
    const std::size_t width = file.dtype.part_bytes();
    for (std::size_t start = 0; start < data.size(); start += width) {
      std::ranges::reverse(data.span().subspan(start, width));
    }
  }
  return data;
}

void write_npy(const std::string& path, Dtype dtype, const Shape& shape, std::span<const std::byte> data) {
  const char native_order = little_endian ? '<' : '>';
  const char byte_order = dtype.bytes == 1 ? '|' : native_order;
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                       byte_order, dtype.code(), shape_text(shape));
  // The format puts the data at a multiple of 64 bytes, after two bytes each of version and length.
  dictionary.append(63 - (magic.size() + 4 + dictionary.size()) % 64, ' ').push_back('\n');
  std::string header(magic);
  header += {1, 0, static_cast<char>(dictionary.size() % 256), static_cast<char>(dictionary.size() / 256)};
  header += dictionary;
  replace_file(path, {std::as_bytes(std::span(header)), data});
}

}  // namespace bench
