#pragma once

#include "blas/partial_sums.hpp"
#include "execute/progress.hpp"
#include "execute/tile_job.hpp"

namespace clquilt::detail {

// Runs a product. The output's tiles stay put while panels of a and b stream past them.
class GemmJob final : public TileJob {
 public:
  // With an empty plan, the lead device does it all in one launch if it can, and it is planned only
  // otherwise.
  GemmJob(Engine& engine, std::vector<Access> accesses, const CheckedProduct& product, DeviceState& lead,
          PlanOptions options, GemmPlan plan);

 private:
  void launch(DeviceLauncher& launcher) override;
  Assignment assignment() override;
  void run(Attempt& attempt) override;
  void finish() override;
  double element_seconds(const DeviceState& device, std::size_t share) const override;
  double transfer_seconds(const DeviceState& device, const TileTask& task) const override;

  void sum_partially(Attempt& attempt);
  void mark_finished(const Box& box);
  void commit(Attempt& attempt, const Shards& shards, const Block& tile);
  void stream_panels(Attempt& attempt, const Block& c, bool in_place, std::complex<double> beta);
  RateEstimator::Ticket ticket_for(const DeviceLauncher& launcher, const TileShape& shape) const;
  std::vector<Piece> output_pieces(const Shards& shards, const Box& box) const;

  Engine& engine_;
  CheckedProduct product_;
  PlanOptions options_;
  GemmPlan plan_;
  ProgressMeter progress_;
  std::unique_ptr<PartialSums> partial_sums_;
  std::mutex unfinished_mutex_;
};

}  // namespace clquilt::detail
