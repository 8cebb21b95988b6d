#include "tune/command.hpp"

#include <clquilt/detail/tune.hpp>

#include <cstdio>

namespace bench {

ExitStatus run_tune(const Options& options) {
  std::vector<clquilt::detail::ElementType> types;
  types.reserve(options.types.size());
  for (const Type type : options.types) {
    types.push_back(with_type(type, []<class T>(T /*zero*/) { return clquilt::detail::element_type<T>; }));
  }
  clquilt::detail::tune(clquilt::Context(options.context), types, options.seconds,
                        [](const std::string& line) {
                          std::puts(line.c_str());
                          std::fflush(stdout);
                        });
  return exit_success;
}

}  // namespace bench
