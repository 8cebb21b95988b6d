#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace bench {

/// Host memory that starts on a page and is left uninitialised, so that several threads can touch it first.
class Bytes {
 public:
  explicit Bytes(std::size_t size)
      : data_(static_cast<std::byte*>(::operator new(size, alignment))), size_(size) {}

  std::byte* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  std::span<std::byte> span() const { return {data(), size_}; }
  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data()), size_ / sizeof(T)};
  }

 private:
  static constexpr std::align_val_t alignment{4096};
  struct Release {
    void operator()(std::byte* data) const { ::operator delete(data, alignment); }
  };

  std::unique_ptr<std::byte, Release> data_;
  std::size_t size_;
};

}  // namespace bench
