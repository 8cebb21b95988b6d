#include "kernels/gemm/nvidia/retarget.hpp"

#include <algorithm>
#include <string_view>

namespace clquilt::detail {

std::string retarget_to_sm_90a(const std::string& binary) {
  constexpr std::string_view target = ".target sm_90,", version = ".version 8.", mark = "//@";
  std::string ptx = binary;
  if (const std::size_t at = ptx.find(target); at != std::string::npos) {
    ptx.insert(at + target.size() - 1, 1, 'a');
  }
  // Before PTX 8.5 a tensor's strides had another unit. Those drivers refuse a request for 8.5.
  if (const std::size_t at = ptx.find(version); at != std::string::npos) {
    char& minor = ptx.at(at + version.size());
    minor = std::max(minor, '5');
  }
  for (std::size_t at = ptx.find(mark); at != std::string::npos; at = ptx.find(mark, at)) {
    ptx.erase(at, mark.size());
  }
  return ptx;
}

}  // namespace clquilt::detail
