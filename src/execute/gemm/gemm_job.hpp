#pragma once

#include "execute/engine.hpp"
#include "execute/gemm/partial_sums.hpp"
#include "execute/gemm/planning.hpp"
#include "execute/gemm/tile_job.hpp"
#include "execute/progress.hpp"

namespace clquilt::detail {

// Runs a product. The output's tiles stay put while panels of a and b stream past them.
class GemmJob final : public TileJob {
 public:
  // With an empty plan, the lead device does it all in one launch if it can, and it is planned only
  // otherwise.
  GemmJob(Engine& engine, std::string_view routine, const Product& product, DeviceState& lead,
          PlanOptions options, GemmPlan plan, std::shared_ptr<ProgressMeter> progress);

 private:
  void launch(DeviceLauncher& launcher) override;
  Assignment assignment() override;
  void run(TileAttempt& attempt) override;
  void finish() override;
  double element_seconds(const DeviceState& device, std::size_t share) const override;
  double transfer_seconds(const DeviceState& device, const TileTask& task) const override;

  void sum_partially(TileAttempt& attempt);
  void mark_finished(const Box& box);
  void write_back_in_slices(TileAttempt& attempt, const StagedOperand& c);
  void stream_panels(TileAttempt& attempt, const Block& c, bool in_place, std::complex<double> beta);
  RateEstimator::Ticket ticket_for(const DeviceLauncher& launcher, const TileShape& shape) const;

  Engine& engine_;
  Product product_;
  PlanOptions options_;
  GemmPlan plan_;
  std::shared_ptr<ProgressMeter> progress_;  // or null
  std::unique_ptr<PartialSums> partial_sums_;
  std::mutex unfinished_mutex_;
};

// Plans the product and builds its kernels. A device where no kernel family works is left out.
std::shared_ptr<Job> make_gemm_job(Engine& engine, std::string_view routine, const Product& product,
                                   PlanOptions options, Figures figures,
                                   std::shared_ptr<ProgressMeter> progress);

}  // namespace clquilt::detail
