// Principal component analysis of 20,000 samples of 200 features, which have 3 hidden causes and some noise.
// It finds the variances twice: from the covariance matrix, and without forming that.
#include <clquilt/clquilt.hpp>
#include <cmath>
#include <iostream>
#include <vector>

namespace cq = clquilt;

int main() {
  constexpr std::int64_t samples = 20000, features = 200, causes = 3;
  const cq::Context ctx;
  const cq::Device home = ctx.device(0);

  const cq::Matrix<float> hidden(home, samples, causes), mixing(home, causes, features),
      x(home, samples, features);
  cq::evaluate(ctx, cq::normal<float>(samples, causes, 1), hidden);
  cq::evaluate(ctx, cq::normal<float>(causes, features, 2), mixing);
  cq::evaluate(ctx, 5 + 0.1F * cq::normal<float>(samples, features, 3), x);
  cq::gemm(ctx, 1, hidden, mixing, 1, x);

  const cq::Vector<float> means(home, features);
  cq::mean(ctx, cq::Per::column, x.array(), means);
  cq::evaluate(ctx, x.array() - means.as_matrix().t().array(), x);

  const cq::Matrix<float> covariance(home, features, features);
  cq::syrk(ctx, cq::Uplo::lower, 1.0 / (samples - 1), x.t(), 0, covariance);
  const auto [variances, axes] = cq::eigh(ctx, cq::Uplo::lower, covariance);  // the largest comes last
  const cq::Matrix<float> scores(home, samples, causes);
  cq::gemm(ctx, x, axes.block(0, features - causes, features, causes), scores);

  const std::vector<float> exact = variances.slice(features - 1, causes, -1).read();
  const std::vector<float> singular_values = cq::truncated_svd(ctx, x, causes).s.read();
  bool is_right = true;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    const float estimate = singular_values[i] * singular_values[i] / (samples - 1);
    std::cout << "component " << i << ": variance " << exact[i] << " by eigh, " << estimate
              << " by truncated_svd\n";
    is_right = is_right && std::abs(estimate / exact[i] - 1) < 1e-3;
  }
  const float explained = cq::sum(ctx, square(scores.array())) / cq::sum(ctx, square(x.array()));
  std::cout << "they explain " << 100 * explained << "% of the variance\n";
  return is_right && explained > 0.99F && explained < 1 ? 0 : 1;
}
