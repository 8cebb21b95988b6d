// Plain Armadillo, which names no symbol of BLAS or LAPACK itself.
#include <armadillo>

int main() {
  arma::arma_rng::set_seed(1);
  const arma::mat a = arma::randu(60, 60) + 60 * arma::eye(60, 60);
  const arma::mat x = arma::randu(60, 3);
  const arma::mat b = a * x;
  const arma::mat gram = a.t() * a;
  const arma::mat r = arma::chol(gram);
  const arma::mat solution = arma::solve(a, b);
  arma::vec values;
  arma::mat vectors;
  arma::eig_sym(values, vectors, gram);
  const arma::vec singular = arma::svd(a);
  const auto are_near = [](const arma::mat& first, const arma::mat& second) {
    return arma::abs(first - second).max() < 1e-12 * arma::abs(second).max();
  };
  const bool is_right = are_near(solution, x) && are_near(r.t() * r, gram) &&
                        are_near(gram * vectors, vectors * arma::diagmat(values)) &&
                        are_near(arma::reverse(arma::square(singular)), values);
  return is_right ? 0 : 1;
}
