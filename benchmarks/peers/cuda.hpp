// The CUDA runtime and cuBLAS, versions 11 and later, as both NVIDIA peers use them.
#pragma once

#include "common/type.hpp"
#include "peers/shared_library.hpp"

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

namespace bench {

/// One function of a CUDA library. All return 0 for success, and a call throws on anything else.
template <class... Parameters>
class CudaFunction {
 public:
  CudaFunction(const SharedLibrary& library, const std::string& name)
      : name_(name), function_(library.function<int(Parameters...)>(name)) {}

  void operator()(Parameters... arguments) const {
    if (const int status = function_(arguments...); status != 0) {
      throw std::runtime_error(name_ + " failed with status " + std::to_string(status));
    }
  }

 private:
  std::string name_;
  int (*function_)(Parameters...);
};

/// A handle or an allocation, with the function that frees it.
template <class T>
using CudaOwned = std::unique_ptr<T, int (*)(T*)>;

struct BlasHandle;

/// The cudaDataType of an element type.
constexpr int cuda_data_type(Type type) {
  // In the order of Type: CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F, CUDA_R_16F, CUDA_R_16BF.
  return std::array{0, 1, 4, 5, 2, 14}[static_cast<std::size_t>(type)];
}

/// Takes a name such as "cublas".
SharedLibrary open_toolkit_library(const std::string& name);

class Cuda {
 public:
  /// Throws when a library is missing or there is no NVIDIA GPU.
  Cuda();

  const SharedLibrary& blas() const { return blas_; }
  int device_count() const { return device_count_; }
  /// Such as "13.0.2".
  std::string blas_version() const;

  CudaOwned<BlasHandle> create_handle(const std::string& create, const std::string& destroy) const;
  CudaOwned<std::byte> allocate_on_device(std::size_t size) const;
  CudaOwned<std::byte> allocate_pinned(std::size_t size) const;

  /// These return when the device has finished.
  void copy(std::byte* to, const std::byte* from, std::size_t size) const;
  void fill(std::byte* to, std::byte value, std::size_t size) const;
  void synchronize() const { synchronize_(); }

 private:
  SharedLibrary runtime_;
  int device_count_;
  SharedLibrary blas_;
  CudaFunction<> synchronize_;
};

}  // namespace bench
