// Puts the operands of an example where a setup wants them, and reads them back after the call.
#pragma once

#include "check/example.hpp"

#include <clquilt/clquilt.hpp>

#include <algorithm>
#include <functional>
#include <memory>

namespace bench {

/// Which devices compute, and where the operands live.
struct Setup {
  std::string name;
  clquilt::Context context;
  clquilt::StreamOptions options;                 ///< Its devices are never left empty.
  std::optional<clquilt::Placement> placement{};  ///< Empty for borrowed memory.
};

/// What a routine is called with, in the element type T. Each operand is asked for once.
template <class T>
class Call {
  using Sum = std::conditional_t<sizeof(T) == 2, float, T>;

 public:
  /// The setup and the example must outlive it.
  Call(const Setup& setup, const Example& example)
      : stream(setup.context, setup.options), setup_(setup), example_(example) {}

  template <class Element = T>
  clquilt::Matrix<Element> matrix(std::size_t position) {
    const HostMatrix& before = example_.operands.at(position).before;
    const auto values = std::make_shared<std::vector<Element>>(before.elements.size());
    std::ranges::transform(before.elements, values->begin(), from_complex<Element>);
    clquilt::Matrix<Element> placed = clquilt::borrow(values->data(), before.rows, before.cols);
    if (setup_.placement) {
      placed = clquilt::Matrix<Element>(*setup_.placement, before.rows, before.cols);
      placed.write(*values);
    }
    readers_.push_back([position, placed, values] { return read_back(position, placed); });
    return placed;
  }

  template <class Element = T>
  clquilt::Vector<Element> vector(std::size_t position) {
    return matrix<Element>(position).col(0);
  }

  /// Takes what the routine returned as the operand at `position`.
  void returned(std::size_t position, const clquilt::Matrix<T>& result) {
    readers_.push_back([position, result] { return read_back(position, result); });
  }
  template <class Number>
  void returned(std::size_t position, Number result) {
    readers_.push_back([position, result] {
      return FoundOperand{position, type_for<Number>(), number(to_complex(result))};
    });
  }

  /// The same stream, with TF32 allowed.
  clquilt::Stream tf32_stream() const {
    clquilt::StreamOptions options = setup_.options;
    options.math = clquilt::Math::tf32;
    return clquilt::Stream(setup_.context, options);
  }

  /// Waits for the routine, and describes a wrong element. Empty if there is none.
  std::string finish() const {
    stream.wait();
    for (const auto& reader : readers_) {
      if (std::string fault = find_wrong_element(example_, reader()); !fault.empty()) return fault;
    }
    return {};
  }

  const clquilt::Stream stream;
  const Sum alpha = from_complex<Sum>(example_alpha(type_for<T>()));
  const Sum beta = from_complex<Sum>(example_beta(type_for<T>()));

 private:
  template <class Element>
  static FoundOperand read_back(std::size_t position, const clquilt::Matrix<Element>& placed) {
    FoundOperand found{position, type_for<Element>(), {placed.rows(), placed.cols()}};
    std::ranges::transform(placed.read(), found.values.elements.begin(), to_complex<Element>);
    return found;
  }

  const Setup& setup_;
  const Example& example_;
  std::vector<std::function<FoundOperand()>> readers_;  // each also keeps its operand's memory alive
};

}  // namespace bench
