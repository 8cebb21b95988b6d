#include "runtime/selector.hpp"

#include <algorithm>
#include <numeric>

#include "core/failure.hpp"
#include "core/text.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t max_parts = 4096;

struct Term {
  enum class Form { index, kind, all, name, any };  // `any` stands for the default choice

  Form form = Form::any;
  std::string text{};
  bool excludes = false;
  int parts = 1;
};

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Term parse_term(std::string text, std::string_view selector) {
  Term term;
  if (text.starts_with('-')) {
    term.excludes = true;
    text = normalized(text.substr(1));
  }
  const std::size_t slash = text.rfind('/');
  const bool named = text.starts_with("name") && normalized(text.substr(4)).starts_with(':');
  // A slash with no number after it is an error, except inside an explicit name.
  if (slash != std::string::npos && (!named || is_digits(normalized(text.substr(slash + 1))))) {
    const std::int64_t parts = parse_count(normalized(text.substr(slash + 1))).value_or(0);
    if (parts < 1 || parts > max_parts || term.excludes) {
      reject(
          "in the selector \"{}\", a slash must follow a chosen device and precede a number of sub-devices "
          "from 1 to {}, as in \"cpu/2\"",
          selector, max_parts);
    }
    term.parts = static_cast<int>(parts);
    text = normalized(text.substr(0, slash));
  }
  term.text = named ? normalized(text.substr(text.find(':') + 1)) : text;
  if (term.text.empty()) reject("the selector \"{}\" has a term that names no device", selector);
  if (is_digits(text)) {
    term.form = Term::Form::index;
  } else if (text == "gpu" || text == "cpu") {
    term.form = Term::Form::kind;
  } else {
    term.form = text == "all" ? Term::Form::all : Term::Form::name;
  }
  return term;
}

std::vector<Term> parse(std::string_view selector) {
  std::vector<Term> terms;
  for (std::size_t start = 0; start <= selector.size();) {
    const std::size_t end = std::min(selector.find(',', start), selector.size());
    std::string text = normalized(selector.substr(start, end - start));
    if (!text.empty()) terms.push_back(parse_term(std::move(text), selector));
    start = end + 1;
  }
  if (std::ranges::all_of(terms, &Term::excludes)) terms.emplace_back();
  return terms;
}

bool matches(const Term& term, std::size_t index, const DeviceProperties& device) {
  const DeviceInfo& info = device.info;
  switch (term.form) {
    case Term::Form::index:
      return parse_count(term.text) == static_cast<std::int64_t>(index);
    case Term::Form::kind:
      return info.kind == (term.text == "gpu" ? DeviceKind::gpu : DeviceKind::cpu);
    case Term::Form::name:
      return (term.text == "pocl" && device.driver == Driver::pocl) ||
             normalized(info.name + '\n' + info.vendor + '\n' + info.platform).find(term.text) !=
                 std::string::npos;
    default:
      return true;
  }
}

// Only good enough to put devices in order. llvmpipe interprets a graphics pipeline.
double speed_rank(const DeviceProperties& device) {
  const double lanes = device.info.kind == DeviceKind::cpu ? device.float_vector_width : 64;
  return device.info.compute_units * lanes * device.clock_mhz * (device.is_llvmpipe() ? 1e-3 : 1);
}

[[noreturn]] void no_match(const std::string& subject, std::span<const FoundDevice> found) {
  std::string list;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const DeviceInfo& info = found[index].properties.info;
    list += fmt::format("  {}: {} ({}, {})\n", index, info.name, name_of(info.kind), info.platform);
  }
  fail(ErrorKind::no_device, "{} matches no device. These exist:\n{}Is one missing? {}", subject, list,
       driver_advice);
}

}  // namespace

std::vector<Selected> select_devices(std::string_view selector, std::span<const FoundDevice> found) {
  const std::vector<Term> terms = parse(selector);
  std::vector<std::size_t> fastest_first(found.size());
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  std::ranges::stable_sort(fastest_first, std::greater(),
                           [&](std::size_t index) { return speed_rank(found[index].properties); });

  std::vector<Selected> chosen;
  const auto is_excluded = [&](std::size_t index) {
    return std::ranges::any_of(terms, [&](const Term& term) {
      return term.excludes && matches(term, index, found[index].properties);
    });
  };
  const auto admits = [&](const Term& term, std::size_t index) {
    const bool takes_hardware_once = term.form == Term::Form::kind || term.form == Term::Form::any;
    const auto repeats = [&](const Selected& earlier) {
      return (earlier.index == index && term.form != Term::Form::index) ||
             (takes_hardware_once && is_offered_twice(found[earlier.index], found[index]));
    };
    // The drivers count compute units differently, so the rank cannot choose between them.
    const auto replaces_mesa = [&](std::size_t other) {
      return takes_hardware_once && found[index].properties.is_mesa() && !found[other].properties.is_mesa() &&
             is_offered_twice(found[other], found[index]) && !is_excluded(other);
    };
    return !is_excluded(index) && std::ranges::none_of(chosen, repeats) &&
           std::ranges::none_of(fastest_first, replaces_mesa);
  };

  for (const Term& term : terms) {
    if (term.excludes) continue;
    bool matched = false;
    for (const std::size_t index : fastest_first) {
      if (!matches(term, index, found[index].properties)) continue;
      matched = true;
      if (admits(term, index)) chosen.push_back({index, term.parts});
    }
    // "gpu,cpu" works on a machine with no GPU, but a wrong name or index is a mistake.
    if (!matched && term.form != Term::Form::kind && terms.size() > 1) {
      no_match(fmt::format(R"("{}" in the selector "{}")", term.text, selector), found);
    }
  }
  if (chosen.empty()) no_match(fmt::format("the selector \"{}\"", selector), found);
  return chosen;
}

}  // namespace clquilt::detail
