// Programs whose start, end or output is the thing under test. The argument names one.
#include <sys/wait.h>
#include <unistd.h>

#include <clquilt/clquilt.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <thread>

namespace cq = clquilt;

namespace {

cq::Matrix<float> global_product;
bool is_child = false;

// Uses a handle after main has returned.
struct LateReader {
  ~LateReader() {
    if (global_product.size() == 0) return;
    std::cout << "late: " << global_product.read().front() << '\n';
    try {
      cq::nrm2(global_product.placement().devices().front(), global_product.col(0));
    } catch (const cq::Error& error) {
      if (std::string_view(error.what()).find("exiting") != std::string_view::npos) return;
    }
    std::_Exit(3);  // a kernel must not be built this late
  }
} late_reader;

// Returns with its calls still pending.
cq::Matrix<float> start_products(const cq::Context& context) {
  constexpr std::int64_t n = 200;
  const cq::Matrix<float> ones(context.device(0), n, n);
  ones.write(std::vector<float>(n * n, 1));
  cq::Matrix<float> product(cq::spread(context), n, n);
  for (int i = 0; i < 10; ++i)
    cq::gemm(cq::Stream(context, {.split = cq::Split::always}), 1, ones, ones, 1, product);
  cq::gemm(context, 0, ones, ones, 2, product);
  cq::copy(context, ones.block(0, 0, 2, 2).t(), ones.block(2, 2, 2, 2));
  return product;
}

int multiply() {
  std::cout << start_products(cq::Context()).read().back() << '\n';
  return 0;
}

int leave_globals() {
  static const cq::Context context;
  global_product = start_products(context);
  return 0;
}

int exit_while_busy() {
  const cq::Matrix<float> product = start_products(cq::Context());
  std::exit(0);
}

int exit_from_thread() {
  std::thread(exit_while_busy).join();
  return 1;
}

int exit_from_callback() {
  static const cq::Context context;
  const cq::Matrix<float> a(context.device(0), 200, 200);
  const cq::Matrix<float> product(cq::spread(context), 200, 200);
  const cq::Stream stream(context,
                          {.tile = 32, .progress = [](const cq::Progress& /*progress*/) { std::exit(0); }});
  cq::gemm(stream, a, a, product);
  stream.wait();
  return 1;
}

// Prints each signal whose handler has changed.
int keep_signals() {
  const auto handler_of = [](int number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    return action.sa_handler;
  };
  std::signal(SIGUSR1, [](int /*number*/) { std::_Exit(0); });
  std::map<int, void (*)(int)> before;
  for (int number = 1; number < NSIG; ++number) before[number] = handler_of(number);
  multiply();
  for (const auto& [number, handler] : before) {
    if (handler_of(number) != handler) std::cout << "signal " << number << " has changed\n";
  }
  std::cout.flush();
  std::raise(SIGUSR1);
  return 1;
}

template <std::int64_t N>
int fill_matrix() {
  const cq::Context context;
  const cq::Matrix<double> matrix(context.device(0), N, N);
  cq::fill(context, 1, matrix);
  context.wait();
  return 0;
}

int print_drivers() {
  const cq::Context context;
  const char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  std::cout << (drivers != nullptr ? drivers : "") << '\n';
  return 0;
}

int fork_child() {
  const cq::Context context;
  const cq::Matrix<float> product = start_products(context);
  const pid_t child = fork();
  is_child = child == 0;
  if (is_child) {
    const auto is_refused = [](auto&& call) {
      try {
        call();
        return false;
      } catch (const cq::Error& error) {
        return error.kind() == cq::ErrorKind::forked;
      }
    };
    return is_refused([&] { product.read(); }) && is_refused([&] { context.wait(); }) &&
                   is_refused([&] { cq::dot(context, product.col(0), product.col(1)); }) &&
                   is_refused([&] { start_products(context); }) && is_refused([] { cq::Context(); })
               ? 0
               : 1;
  }
  int status = 1;
  waitpid(child, &status, 0);
  std::cout << "child: " << status << ", parent: " << product.read().back() << '\n';
  return 0;
}

}  // namespace

// A child lacks its parent's other threads, so the leak checker would report all that only their stacks hold.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the checker's own name
extern "C" int __lsan_is_turned_off() { return is_child ? 1 : 0; }

int main(int argc, char** argv) try {
  const std::map<std::string, int (*)()> programs{{"multiply", multiply},
                                                  {"globals", leave_globals},
                                                  {"exit", exit_while_busy},
                                                  {"thread-exit", exit_from_thread},
                                                  {"callback-exit", exit_from_callback},
                                                  {"signals", keep_signals},
                                                  {"fill", fill_matrix<8>},
                                                  {"huge", fill_matrix<20000>},
                                                  {"drivers", print_drivers},
                                                  {"fork", fork_child}};
  return argc == 2 ? programs.at(argv[1])() : 2;
} catch (const cq::Error& error) {
  std::cout << (error.kind() == cq::ErrorKind::out_of_memory ? "out_of_memory: " : "") << error.what()
            << '\n';
  return 1;
}
