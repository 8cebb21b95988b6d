#include "peers/cuda.hpp"

#include "common/failure.hpp"

namespace bench {
namespace {

int count_devices(const SharedLibrary& runtime) {
  int count = 0;
  const int status = runtime.function<int(int*)>("cudaGetDeviceCount")(&count);
  if (status != 0 || count == 0) {
    fail("CUDA finds no NVIDIA GPU ({})", runtime.function<const char*(int)>("cudaGetErrorString")(status));
  }
  return count;
}

}  // namespace

SharedLibrary open_toolkit_library(const std::string& name) {
  const std::string file = "lib" + name + ".so";
  return {{file, file + ".13", file + ".12", file + ".11", file + ".11.0", "/usr/local/cuda/lib64/" + file},
          "Install the CUDA toolkit"};
}

Cuda::Cuda()
    : runtime_(open_toolkit_library("cudart")),
      device_count_(count_devices(runtime_)),
      blas_(open_toolkit_library("cublas")),
      synchronize_(runtime_, "cudaDeviceSynchronize") {}

std::string Cuda::blas_version() const {
  const auto part = [get = CudaFunction<int, int*>(blas_, "cublasGetProperty")](int index) {
    int value = 0;
    get(index, &value);
    return value;
  };
  return fmt::format("{}.{}.{}", part(0), part(1), part(2));
}

CudaOwned<BlasHandle> Cuda::create_handle(const std::string& create, const std::string& destroy) const {
  BlasHandle* handle = nullptr;
  CudaFunction<BlasHandle**>(blas_, create)(&handle);
  return {handle, blas_.function<int(BlasHandle*)>(destroy)};
}

CudaOwned<std::byte> Cuda::allocate_on_device(std::size_t size) const {
  std::byte* memory = nullptr;
  CudaFunction<std::byte**, std::size_t>(runtime_, "cudaMalloc")(&memory, size);
  return {memory, runtime_.function<int(std::byte*)>("cudaFree")};
}

CudaOwned<std::byte> Cuda::allocate_pinned(std::size_t size) const {
  constexpr unsigned for_every_device = 1;  // cudaHostAllocPortable
  std::byte* memory = nullptr;
  CudaFunction<std::byte**, std::size_t, unsigned>(runtime_, "cudaHostAlloc")(&memory, size,
                                                                              for_every_device);
  return {memory, runtime_.function<int(std::byte*)>("cudaFreeHost")};
}

void Cuda::copy(std::byte* to, const std::byte* from, std::size_t size) const {
  constexpr int direction_from_addresses = 4;  // cudaMemcpyDefault
  CudaFunction<void*, const void*, std::size_t, int>(runtime_, "cudaMemcpy")(to, from, size,
                                                                             direction_from_addresses);
  synchronize();
}

void Cuda::fill(std::byte* to, std::byte value, std::size_t size) const {
  CudaFunction<void*, int, std::size_t>(runtime_, "cudaMemset")(to, static_cast<int>(value), size);
  synchronize();
}

}  // namespace bench
