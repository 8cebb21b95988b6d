// Files for the tests, made byte by byte so that they owe nothing to the writer under test.
#pragma once

#include "gemm/files/npy.hpp"

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

/// A new folder, removed with everything in it.
class Folder {
 public:
  Folder() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  std::ptrdiff_t file_count() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

  /// Returns the file's path.
  std::string put(const std::string& name, const std::string& contents) const {
    std::ofstream(*this / name, std::ios::binary) << contents;
    return *this / name;
  }

  std::string get(const std::string& name) const {
    std::ifstream file(*this / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "clquilt-bench-XXXXXX";
};

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string dictionary(const std::string& type, const std::string& shape, bool fortran_order = false) {
  return "{'descr': '" + type + "', 'fortran_order': " + (fortran_order ? "True" : "False") +
         ", 'shape': " + shape + ", }\n";
}

inline std::string npy(const std::string& header, const std::string& data = "", int version = 1) {
  std::string file = "\x93NUMPY";
  file += {static_cast<char>(version), 0};
  for (int place = 0; place < (version == 1 ? 2 : 4); ++place) {
    file += static_cast<char>(header.size() >> (8 * place));
  }
  return file + header + data;
}

template <class T>
std::vector<T> elements_of(const bench::NpyFile& file) {
  const bench::Bytes data = bench::read_npy(file);
  return {data.as<T>().begin(), data.as<T>().end()};
}

inline void check_mentions(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "no \"", part, "\" in: ", text);
}
