// Streams, and the progress that they report.
#include <mutex>

#include "bindings.hpp"

namespace clquilt::python {
namespace {

// The library's threads leave their reports here, and Python fetches them. So those threads never need the
// GIL.
class ProgressReports {
 public:
  using Reports = std::vector<std::pair<std::string, double>>;

  std::function<void(const Progress&)> callback() const {
    return [state = state_](const Progress& progress) {
      const std::lock_guard lock(state->mutex);
      state->reports.emplace_back(progress.routine, progress.fraction);
    };
  }

  Reports take() const {
    const std::lock_guard lock(state_->mutex);
    return std::exchange(state_->reports, {});
  }

 private:
  struct State {
    std::mutex mutex;
    Reports reports;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

Stream make_stream(const Context& context, const std::vector<std::size_t>& devices, Split split,
                   std::int64_t tile, std::optional<Math> math, bool reproducible,
                   const std::optional<ProgressReports>& reports) {
  StreamOptions options{
      .devices = devices_at(context, devices), .split = split, .tile = tile, .reproducible = reproducible};
  if (math) options.math = *math;
  if (reports) options.progress = reports->callback();
  return Stream(context, options);
}

}  // namespace

void bind_streams(nb::module_& module) {
  nb::enum_<Split>(module, "Split").value("automatic", Split::automatic).value("always", Split::always);
  nb::enum_<Math>(module, "Math")
      .value("full", Math::full)
      .value("tf32", Math::tf32)
      .value("emulated", Math::emulated);
  nb::class_<ProgressReports>(module, "ProgressReports")
      .def(nb::init<>())
      .def("take", &ProgressReports::take);
  nb::class_<Stream>(module, "Stream")
      .def(
          "wait_for",
          [](const Stream& stream, double seconds) -> bool {
            return stream.wait_for(std::chrono::duration<double>(seconds));
          },
          without_gil);
  module.def("make_stream", make_stream, nb::arg("context"), nb::arg("devices"), nb::arg("split"),
             nb::arg("tile"), nb::arg("math").none(), nb::arg("reproducible"), nb::arg("reports").none());
}

}  // namespace clquilt::python
