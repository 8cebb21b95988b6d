// The expression tree. Its rows run along an array's last axis: see Strided::transposed.
#include "bindings.hpp"

namespace clquilt::python {
namespace {

using detail::Operator;
using detail::Reducer;
using detail::Term;

void bind_operators(nb::module_& module) {
  nb::enum_<Operator>(module, "Operator")
      .value("add", Operator::add)
      .value("subtract", Operator::subtract)
      .value("multiply", Operator::multiply)
      .value("divide", Operator::divide)
      .value("negate", Operator::negate)
      .value("less", Operator::less)
      .value("less_equal", Operator::less_equal)
      .value("equal", Operator::equal)
      .value("logical_and", Operator::logical_and)
      .value("logical_or", Operator::logical_or)
      .value("logical_not", Operator::logical_not)
      .value("abs", Operator::abs)
      .value("sqrt", Operator::sqrt)
      .value("exp", Operator::exp)
      .value("expm1", Operator::expm1)
      .value("log", Operator::log)
      .value("log1p", Operator::log1p)
      .value("pow", Operator::pow)
      .value("sin", Operator::sin)
      .value("cos", Operator::cos)
      .value("tanh", Operator::tanh)
      .value("erf", Operator::erf)
      .value("floor", Operator::floor)
      .value("min", Operator::min)
      .value("max", Operator::max)
      .value("isnan", Operator::isnan)
      .value("conj", Operator::conj)
      .value("real_part", Operator::real)
      .value("imaginary_part", Operator::imag);
  nb::enum_<Reducer>(module, "Reducer")
      .value("sum", Reducer::sum)
      .value("mean", Reducer::mean)
      .value("min", Reducer::minimum)
      .value("max", Reducer::maximum)
      .value("argmin", Reducer::argmin)
      .value("argmax", Reducer::argmax);
}

// `axis` is -1 or -2. The result has the term's other axes.
void reduce_term(const Stream& stream, Reducer reducer, std::optional<int> axis, const Term& term,
                 const Strided& out) {
  std::optional<Per> per;
  if (axis) per = axis == -1 ? Per::column : Per::row;
  detail::reduce(stream, reducer, per, term, out.transposed().first());
}

}  // namespace

void bind_expressions(nb::module_& module) {
  bind_operators(module);
  nb::class_<Term>(module, "Term").def("cast", &Term::cast);
  module.def("input", [](const Strided& array) { return Term::input(array.type(), array.transposed()); });
  module.def("number", &Term::number);
  module.def("integer", &Term::integer);
  module.def("row_index", &Term::col_index);
  module.def("col_index", &Term::row_index);
  module.def("unary", [](Operator operation, const Term& x) { return Term::apply(operation, {x}); });
  module.def("binary", [](Operator operation, const Term& a, const Term& b) {
    return Term::apply(operation, {a, b});
  });
  module.def("where", [](const Term& condition, const Term& a, const Term& b) {
    return Term::apply(Operator::where, {condition, a, b});
  });
  module.def(
      "evaluate",
      [](const Stream& stream, const Term& term, const Strided& out) {
        detail::evaluate(stream, term, out.transposed());
      },
      without_gil);
  module.def("reduce", reduce_term, nb::arg("stream"), nb::arg("reducer"), nb::arg("axis").none(),
             nb::arg("term"), nb::arg("out"), without_gil);
}

}  // namespace clquilt::python
