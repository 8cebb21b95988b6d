#pragma once

#include "blas/product.hpp"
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

  void stream_panels(Attempt& attempt, const Block& c, bool in_place, std::complex<double> beta);
  std::vector<Piece> output_pieces(const Shards& shards, const Box& box) const;

  Engine& engine_;
  CheckedProduct product_;
  PlanOptions options_;
  GemmPlan plan_;
};

// Below this modelled time, a product is not worth a plan or a hop to another thread.
inline constexpr double small_product_seconds = 200e-6;

}  // namespace clquilt::detail
