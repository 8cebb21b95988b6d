// What `gemm` prints on standard output.
#pragma once

#include "gemm/measure.hpp"

#include <memory>
#include <vector>

namespace bench {

/// A run of `gemm`, as far as it has come.
struct GemmRun {
  const Options& options;
  std::vector<clquilt::DeviceInfo> devices;
  std::vector<Peer> peers;
  std::vector<Measurement> measurements{};
  std::string error{};  ///< Why it ended early.
};

class Report {
 public:
  virtual ~Report() = default;

  virtual void gemm_started(const GemmRun& /*run*/) const {}
  virtual void gemm_measured(const Measurement& /*measurement*/) const {}
  virtual void gemm_ended(const GemmRun& run) const = 0;
};

std::unique_ptr<Report> text_report();
std::unique_ptr<Report> json_report();

}  // namespace bench
