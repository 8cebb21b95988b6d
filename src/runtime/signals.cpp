#include "runtime/signals.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <string_view>

namespace clquilt::detail {
namespace {

// Another thread of the program may have installed a handler meanwhile, and that one must stay.
bool belongs_to_driver(const struct sigaction& action) {
  Dl_info symbol{};
  if (dladdr(reinterpret_cast<void*>(action.sa_handler), &symbol) == 0 || symbol.dli_fname == nullptr)
    return false;
  std::string_view file = symbol.dli_fname;
  file.remove_prefix(file.rfind('/') + 1);
  // LLVM is a library of its own, or is linked into PoCL, Mesa or ROCm's compiler.
  constexpr std::array prefixes{"libLLVM",       "libclang",         "libpocl",
                                "libMesaOpenCL", "libRusticlOpenCL", "libamd_comgr"};
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return file.starts_with(prefix); });
}

}  // namespace

SignalGuard::SignalGuard() {
  for (int number = 1; number <= last_standard_signal; ++number)
    sigaction(number, nullptr, &before_[static_cast<std::size_t>(number)]);
}

SignalGuard::~SignalGuard() {
  for (int number = 1; number <= last_standard_signal; ++number) {
    const struct sigaction& before = before_[static_cast<std::size_t>(number)];
    struct sigaction now {};
    if (sigaction(number, nullptr, &now) == 0 && now.sa_handler != before.sa_handler &&
        belongs_to_driver(now))
      sigaction(number, &before, nullptr);
  }
}

}  // namespace clquilt::detail
