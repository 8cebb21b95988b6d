// Whether the devices or the next library will be faster, from measured rates and the times of earlier calls.
#pragma once

#include <array>
#include <atomic>

namespace clquilt::dropin {

// What a call asks of either side.
struct Work {
  double flops;     // those of a product that would take as long
  double bytes;     // to copy to the devices, back, and aside
  double launches;  // that must follow one another
};

struct DeviceRates {
  double flops;  // a second, in a resident product
  double bytes;  // a second, from and to pageable memory
  double least_seconds;
};

// The times of one call, as the rates alone give them.
struct Model {
  Model(const Work& given, double next_rate, const DeviceRates& devices);

  Work work;
  double next_seconds;
  double compute_seconds;   // on the devices
  double overhead_seconds;  // of transfers and launches
};

enum class Runner { next_library, devices };

// Of one function of the next library. Any number of threads may use it: a lost update only costs a sample.
class History {
 public:
  Runner choose(const Model& model) const;
  void record(const Model& model, Runner runner, double seconds);

 private:
  // The last two measured times, each over its model's time, or 0. The smaller counts, since a single call
  // may have built kernels or met a busy machine.
  struct Ratios {
    std::atomic<float> last{0};
    std::atomic<float> before{0};

    double smaller() const;
  };
  struct SizeClass {
    Ratios next_library;
    Ratios devices;
  };

  static constexpr std::size_t work_classes = 12;
  static constexpr std::size_t shape_classes = 6;
  static std::size_t class_of(const Work& work);

  std::array<SizeClass, work_classes * shape_classes> classes_{};
};

}  // namespace clquilt::dropin
