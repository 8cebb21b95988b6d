#include <algorithm>

#include "storage/block.hpp"
#include "support/rig.hpp"

TEST_SUITE_BEGIN("pure");

TEST_CASE("a streamed copy moves its block and no more, at any alignment, length and order") {
  using cq::detail::Block;
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    // Around the shortest column that is streamed, and around one and two of the longest runs.
    const Index rows = random.pick<Index>({21, 128, 1000, 32768, 65536}) + random.between(-20, 20);
    const Index cols = random.between(1, 3);
    const auto place = [&](std::vector<std::uint16_t>& memory) {
      Block block{.type = cq::detail::ElementType::float16,
                  .offset = random.between(0, 40),
                  .rows = rows,
                  .cols = cols,
                  .col_stride = rows + random.between(0, 40)};
      if (random.between(0, 5) == 0) {
        block.row_stride = cols;
        block.col_stride = 1;
      }
      memory.resize(static_cast<std::size_t>(block.offset + block.extent()));
      block.host = reinterpret_cast<std::byte*>(memory.data());
      return block;
    };
    std::vector<std::uint16_t> source, target;
    const Block from = place(source), to = place(target);
    std::ranges::generate(source,
                          [next = 0U]() mutable { return static_cast<std::uint16_t>(1 + next++ % 65521); });

    std::vector<std::uint16_t> expected(target.size());
    const auto index = [](const Block& block, Index row, Index col) {
      return static_cast<std::size_t>(block.offset + row * block.row_stride + col * block.col_stride);
    };
    for (Index col = 0; col < cols; ++col) {
      for (Index row = 0; row < rows; ++row) expected[index(to, row, col)] = source[index(from, row, col)];
    }
    if (random.coin()) {
      cq::detail::stream_on_host(from, to);
    } else {
      cq::detail::stream_on_host(from.transposed(), to.transposed());
    }
    CAPTURE(round);
    CHECK((target == expected));
  }
}

TEST_SUITE_END();
