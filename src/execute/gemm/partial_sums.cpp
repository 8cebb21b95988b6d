#include "execute/gemm/partial_sums.hpp"

#include "storage/banded_copy.hpp"

namespace clquilt::detail {
namespace {

template <class T>
void add_in_order(const std::deque<HostBlock>& memory, const Product& product) {
  const auto elements = [](const HostBlock& block) { return reinterpret_cast<T*>(block.data()); };
  T beta{};
  if constexpr (std::is_floating_point_v<T>) {
    beta = static_cast<T>(product.beta.value.real());
  } else {
    beta = T(product.beta.value);
  }
  T* const c = elements(memory.back());
  for (std::int64_t col = 0; col < product.c.cols(); ++col) {
    const auto [begin, end] =
        product.band.rows_of(col).intersect({0, product.c.rows()}).shifted(col * product.c.rows());
    for (std::int64_t i = begin; i < end; ++i) c[i] = beta == T() ? T() : beta * c[i];
    for (std::size_t share = 0; share + 1 < memory.size(); ++share) {
      const T* const sum = elements(memory[share]);
      for (std::int64_t i = begin; i < end; ++i) c[i] += sum[i];
    }
  }
}

}  // namespace

PartialSums::PartialSums(const Product& product, std::size_t count) : product_(product) {
  const Window& c = product.c.window;
  for (std::size_t index = 0; index <= count; ++index)
    memory_.emplace_back(c.rows * c.cols * size_of(product.c.type));
}

Block PartialSums::operator[](std::size_t share) const {
  return host_block(product_.c.type, memory_[share].data(), product_.c.rows(), product_.c.cols());
}

void PartialSums::add_into_output(Transfers& transfers) const {
  const auto shards = product_.c.storage->shards();
  const std::vector<Piece> pieces = shards->pieces(product_.c.window);
  const Block c = (*this)[memory_.size() - 1];
  if (product_.output().access().mode == Mode::update) gather_band(transfers, pieces, c, product_.band);
  // In the order of ElementType. The 16-bit types are never cut along k.
  constexpr std::array add{add_in_order<float>, add_in_order<double>, add_in_order<std::complex<float>>,
                           add_in_order<std::complex<double>>};
  add.at(static_cast<std::size_t>(product_.c.type))(memory_, product_);
  scatter_band([&](const Block& sum, const Block& to) { transfers.copy(sum, to); }, c, pieces, product_.band);
}

}  // namespace clquilt::detail
