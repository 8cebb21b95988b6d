#include "files.hpp"
#include "gemm/files/user_files.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <csignal>

namespace {

using namespace bench;
namespace fs = std::filesystem;

template <class Action>
std::string failure_of(const Action& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "it succeeded";
}

void check_refused(const std::string& contents, const std::string& cause) {
  const Folder folder;
  const std::string message = failure_of([&] { inspect_npy(folder.put("bad.npy", contents)); });
  check_mentions(message, "bad.npy: ");
  check_mentions(message, cause);
}

void write_floats(const std::string& path, const std::vector<float>& values) {
  write_npy(path, dtype_of(Type::float32), {std::ssize(values)}, std::as_bytes(std::span(values)));
}

}  // namespace

TEST_SUITE_BEGIN("npy");

TEST_CASE("every type is read in either order, either byte order and each version") {
  struct Case {
    std::string code;
    Type type;
    int width;  // of the unit whose bytes are reversed
    int bytes;
  };
  const Folder folder;
  for (const Case& item :
       {Case{"f2", Type::float16, 2, 2}, Case{"f4", Type::float32, 4, 4}, Case{"f8", Type::float64, 8, 8},
        Case{"c8", Type::complex64, 4, 8}, Case{"c16", Type::complex128, 8, 16}}) {
    std::string native;
    std::string foreign;
    for (int index = 0; index < 6 * item.bytes; ++index) {
      native += static_cast<char>(index);
      foreign += static_cast<char>(index ^ (item.width - 1));
    }
    for (int variant = 0; variant < 12; ++variant) {
      const bool big = variant % 2 == 1;
      const bool fortran_order = variant / 2 % 2 == 1;
      const std::string header = dictionary((big ? ">" : "<") + item.code, "(2, 3)", fortran_order);
      const std::string& data = big == (std::endian::native == std::endian::big) ? native : foreign;
      const NpyFile file = inspect_npy(folder.put("a.npy", npy(header, data, 1 + variant / 4)));
      CHECK(file.dtype == dtype_of(item.type));
      CHECK(file.shape == Shape{2, 3});
      CHECK(file.fortran_order == fortran_order);
      CHECK(bytes_of(elements_of<char>(file)) == native);
    }
  }
}

TEST_CASE("a header may be written in any of Python's ways, and be longer than 65535 bytes") {
  const Folder folder;
  const std::string header =
      R"({ "shape":(1L,2L,),"fortran_order" : True,"descr":"=f4"})" + std::string(70000, ' ');
  const NpyFile file = inspect_npy(folder.put("a.npy", npy(header, bytes_of<float>({1.5, -2}), 2)));
  CHECK(file.shape == Shape{1, 2});
  CHECK(elements_of<float>(file) == std::vector<float>{1.5, -2});
}

TEST_CASE("a file cut at any byte is called truncated") {
  const std::string whole = npy(dictionary("<f4", "(2,)"), bytes_of<float>({1, 2}));
  for (std::size_t length = 0; length < whole.size(); ++length)
    check_refused(whole.substr(0, length), "truncated");
}

TEST_CASE("a header that claims more than the file holds is refused with the numbers") {
  check_refused(npy(dictionary("<f8", "(1000000000, 1000000000)"), "12345678"),
                "claims 8000000000000000000 bytes of data for the shape (1000000000, 1000000000), but the "
                "file holds 8");
  check_refused(npy(dictionary("<f4", "(4294967296, 4294967296)")), "overflows");
  check_refused(npy(dictionary("<f4", "(99999999999999999999,)")), "overflows");
  check_refused(npy("", "", 2).substr(0, 8) + "\xff\xff\xff\xff", "needs 4294967307 bytes");
}

TEST_CASE("an unsupported or damaged file is refused with its cause") {
  for (const std::string type : {"<i3", "<g", "<M8[s]", "|O", "<f16", "<c32", "<U3", "<", ""}) {
    check_refused(npy(dictionary(type, "(0,)")), "unsupported element type '" + type + "'");
  }
  check_refused(npy("{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (0,)}"), "structured");
  check_refused(npy(dictionary("<f4", "(0,)"), "", 4), "version 4.0");
  check_refused("1,2,3\n4,5,6\n", "not a .npy file");
  check_refused("PK\3\4 and so on", ".npz");
  check_refused(npy(dictionary("<f4", "(-1, 2)")), "an extent of 0 or more");
  check_refused(npy(dictionary("<f4", "(2.5, 2)")), "expected )");
  check_refused(npy(dictionary("<f4", "(0,)") + "x"), "expected its end");
  check_refused(npy("{'descr': '<f4', 'shape': (0,)}"), "no 'fortran_order'");
  check_refused(npy("{'descr': '<f4', 'descr': '<f8'}"), "repeated key 'descr'");
  check_refused(npy("{'fortran_order': 1}"), "True or False");
  check_refused(npy("{'\33[2J"), "a closing quote at \"?[2J\"");

  const Folder folder;
  check_mentions(failure_of([&] { inspect_npy(folder / "absent.npy"); }), "No such file");
  check_mentions(failure_of([&] { inspect_npy(folder / "."); }), "not a regular file");
}

TEST_CASE("the writer gives the bytes that the format prescribes") {
  const Folder folder;
  write_floats(folder / "c.npy", {1, 2, 3});
  std::string header = dictionary(std::endian::native == std::endian::big ? ">f4" : "<f4", "(3,)");
  header.insert(header.size() - 1, 118 - header.size(), ' ');
  CHECK(folder.get("c.npy") == npy(header, bytes_of<float>({1, 2, 3})));
  CHECK(folder.file_count() == 1);
}

TEST_CASE("the writer follows a link, keeps permissions and replaces nothing but a regular file") {
  const Folder folder;
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.put("real.npy", "old"), private_file);
  fs::create_symlink("real.npy", folder / "link.npy");
  write_floats(folder / "link.npy", {4});
  CHECK(fs::is_symlink(folder / "link.npy"));
  CHECK(fs::status(folder / "real.npy").permissions() == private_file);
  CHECK(elements_of<float>(inspect_npy(folder / "real.npy")) == std::vector<float>{4});

  check_mentions(failure_of([&] { write_floats(folder / ".", {}); }), "not a regular file");
  check_mentions(failure_of([&] { write_floats(folder / "absent/c.npy", {}); }), "No such file");
}

TEST_CASE("a write that fails midway leaves the old file and nothing else") {
  const Folder folder;
  const std::string path = folder.put("c.npy", "old");
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit small{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  REQUIRE(setrlimit(RLIMIT_FSIZE, &small) == 0);
  const std::string message = failure_of([&] { write_floats(path, std::vector<float>(10000)); });
  REQUIRE(setrlimit(RLIMIT_FSIZE, &usual) == 0);
  check_mentions(message, "File too large");
  CHECK(folder.get("c.npy") == "old");
  CHECK(folder.file_count() == 1);
}

TEST_CASE("operands combine as in numpy.matmul") {
  const Folder folder;
  const auto product = [&](const std::string& a, const std::string& b, const std::string& b_type = "<f4") {
    const std::string data(256, '\0');
    return inspect_product(folder.put("a.npy", npy(dictionary("<f4", a), data)),
                           folder.put("b.npy", npy(dictionary(b_type, b), data)));
  };
  CHECK(product("(2, 3)", "(3, 4)").shape == Shape{2, 4});
  CHECK(product("(2, 3)", "(3,)").shape == Shape{2});
  CHECK(product("(3,)", "(3, 4)").shape == Shape{4});
  CHECK(product("(3,)", "(3,)").shape.empty());
  CHECK(product("(2, 0)", "(0, 4)").shape == Shape{2, 4});
  CHECK(product("(0, 3)", "(3, 4)", ">f4").shape == Shape{0, 4});
  check_mentions(failure_of([&] { product("(2, 3)", "(4, 5)"); }), "inner extents 3 and 4");
  check_mentions(failure_of([&] { product("()", "(3,)"); }), "0 dimensions");
  CHECK(product("(2, 3)", "(5, 3, 4)").shape == Shape{5, 2, 4});
  CHECK(product("(3,)", "(5, 3, 4)").shape == Shape{5, 4});
  CHECK(product("(2, 1, 2, 3)", "(5, 3, 4)").shape == Shape{2, 5, 2, 4});
  CHECK(product("(1, 2, 3)", "(0, 3, 4)").shape == Shape{0, 2, 4});
  check_mentions(failure_of([&] { product("(2, 2, 3)", "(5, 3, 4)"); }), "extents 2 and 5");
  check_mentions(failure_of([&] { product("(4294967296, 4294967296, 1, 0)", "(0, 4)"); }), "overflows");
}

TEST_CASE("a type may be spelt by its code, its letter or its name") {
  const Folder folder;
  for (const auto& [spelling, code] : std::vector<std::pair<std::string, std::string>>{{"<d", "f8"},
                                                                                       {"float64", "f8"},
                                                                                       {">e", "f2"},
                                                                                       {"F", "c8"},
                                                                                       {"|b1", "b1"},
                                                                                       {"?", "b1"},
                                                                                       {"b", "i1"},
                                                                                       {"|B", "u1"},
                                                                                       {"<i", "i4"},
                                                                                       {"=q", "i8"},
                                                                                       {"uint16", "u2"}}) {
    CHECK(inspect_npy(folder.put("a.npy", npy(dictionary(spelling, "(0,)")))).dtype.code() == code);
  }
}

TEST_CASE("types are promoted as by numpy.result_type") {
  for (const auto& [first, second, result] : std::vector<std::array<std::string, 3>>{{"b1", "b1", "b1"},
                                                                                     {"b1", "u2", "u2"},
                                                                                     {"b1", "f2", "f2"},
                                                                                     {"i1", "i4", "i4"},
                                                                                     {"i1", "u1", "i2"},
                                                                                     {"i8", "u4", "i8"},
                                                                                     {"i2", "u4", "i8"},
                                                                                     {"i1", "u8", "f8"},
                                                                                     {"u1", "f2", "f2"},
                                                                                     {"i2", "f2", "f4"},
                                                                                     {"i4", "f4", "f8"},
                                                                                     {"i8", "f2", "f8"},
                                                                                     {"f4", "f8", "f8"},
                                                                                     {"f2", "c8", "c8"},
                                                                                     {"f8", "c8", "c16"},
                                                                                     {"i2", "c8", "c8"},
                                                                                     {"u4", "c8", "c16"}}) {
    const Dtype left = parse_dtype(first).value_or(Dtype{});
    const Dtype right = parse_dtype(second).value_or(Dtype{});
    CHECK(promote(left, right).code() == result);
    CHECK(promote(right, left).code() == result);
  }
}

TEST_CASE("integers are multiplied in a type that holds every sum, or refused") {
  const Folder folder;
  // Two rows of two elements, times a vector. Only the last row is large, and it is stored in either order.
  for (const bool fortran_order : {false, true}) {
    const auto problem_for = [&](std::int64_t element) {
      const std::vector<std::int64_t> a = fortran_order ? std::vector<std::int64_t>{0, element, 0, element}
                                                        : std::vector<std::int64_t>{0, 0, element, element};
      UserProduct product =
          inspect_product(folder.put("a.npy", npy(dictionary("=i8", "(2, 2)", fortran_order), bytes_of(a))),
                          folder.put("b.npy", npy(dictionary("|b1", "(2,)"), "\1\1")));
      product.problem.math = clquilt::Math::tf32;
      return load_product(product).problem;
    };
    CHECK(problem_for((1 << 23) - 1).type == Type::float32);
    CHECK(!problem_for(5000).may_use_tf32());
    CHECK(problem_for((1 << 23) + 1).type == Type::float64);
    CHECK(problem_for(-(std::int64_t{1} << 51)).type == Type::float64);
    check_mentions(failure_of([&] { problem_for((std::int64_t{1} << 52) + 1); }),
                   "too large to multiply exactly");
  }
}

TEST_SUITE_END();
