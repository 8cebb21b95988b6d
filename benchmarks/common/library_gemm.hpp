// clquilt's own product, behind the interface that the peers have too.
#pragma once

#include "common/gemm_runner.hpp"

#include <clquilt/stream.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Where all three operands live.
enum class Home { device, spread, pinned, pageable };

/// Means over the products of a measurement.
struct Traffic {
  double migrated_bytes = 0;
  double staged_bytes = 0;
  double uploaded_bytes = 0;
  double downloaded_bytes = 0;
  std::vector<double> shares;  ///< Each device's fraction of the arithmetic.
  double emulated = 0;         ///< The fraction that was emulated.
};

class LibraryGemm : public GemmRunner {
 public:
  double time(int calls) final;

  /// Counts the products of the latest call of time() towards traffic().
  void keep_traffic();
  Traffic traffic() const;

  virtual std::string plan() const = 0;

 protected:
  LibraryGemm(const clquilt::Context& context, const clquilt::StreamOptions& options)
      : context_(context), stream_(context, options) {}

  const clquilt::Context& context() const { return context_; }
  const clquilt::Stream& stream() const { return stream_; }
  void replace_stream(const clquilt::StreamOptions& options) { stream_ = clquilt::Stream(context_, options); }
  void wait() final { stream_.wait(); }
  /// Returns when they have arrived.
  virtual void write_inputs() = 0;

 private:
  struct Totals {
    clquilt::Statistics counters;
    int products = 0;
  };

  double time_and_count(int calls);

  clquilt::Context context_;
  clquilt::Stream stream_;
  bool moves_data_ = false;
  Totals latest_;
  Totals kept_;
};

/// The stream's math is `math`, or else the problem's. Home::device is the stream's first
/// device.
std::unique_ptr<LibraryGemm> make_library_gemm(Workload& workload, const clquilt::Context& context, Home home,
                                               clquilt::StreamOptions options,
                                               std::optional<clquilt::Math> math = {});

}  // namespace bench
