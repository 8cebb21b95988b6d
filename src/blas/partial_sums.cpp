#include "blas/partial_sums.hpp"

namespace clquilt::detail {
namespace {

template <class T>
void add_in_order(const std::deque<HostBlock>& memory, std::complex<double> beta) {
  const auto elements = [](const HostBlock& block) {
    return std::span(reinterpret_cast<T*>(block.data()), static_cast<std::size_t>(block.bytes()) / sizeof(T));
  };
  T factor{};
  if constexpr (std::is_floating_point_v<T>) {
    factor = static_cast<T>(beta.real());
  } else {
    factor = T(beta);
  }
  const std::span<T> c = elements(memory.back());
  for (T& element : c) element = beta == 0.0 ? T() : factor * element;
  for (std::size_t share = 0; share + 1 < memory.size(); ++share)
    std::ranges::transform(c, elements(memory[share]), c.begin(), std::plus());
}

}  // namespace

PartialSums::PartialSums(const CheckedProduct& product, std::size_t count) : product_(product) {
  const Window& c = product.c.first;
  for (std::size_t index = 0; index <= count; ++index)
    memory_.emplace_back(c.rows * c.cols * size_of(product.output));
}

Block PartialSums::operator[](std::size_t share) const {
  return host_block(product_.output, memory_[share].data(), product_.c.first.rows, product_.c.first.cols);
}

void PartialSums::add_into_output(Transfers& transfers) const {
  const auto shards = product_.c.storage->shards();
  const std::vector<Piece> pieces = shards->pieces(product_.c.first);
  const Block c = (*this)[memory_.size() - 1];
  if (product_.reads_c()) transfers.gather(pieces, c);
  // In the order of ElementType. The 16-bit types are never cut along k.
  constexpr std::array add{add_in_order<float>, add_in_order<double>, add_in_order<std::complex<float>>,
                           add_in_order<std::complex<double>>};
  add.at(static_cast<std::size_t>(product_.output))(memory_, product_.beta);
  transfers.scatter(c, pieces);
}

}  // namespace clquilt::detail
