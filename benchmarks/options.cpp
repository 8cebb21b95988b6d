#include "options.hpp"

#include "check/command.hpp"
#include "core/text.hpp"
#include "peers/peers.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <limits>

namespace bench {
namespace {

using Words = std::vector<std::string>;

constexpr std::int64_t default_size = 2048;

// A flag whose value is one of `names`. `take` gets the position of each word given.
template <class Names, class Take>
CLI::Option* add_choices(CLI::App& app, const std::string& flag, const Names& names, const std::string& help,
                         Take take) {
  const Words choices(names.begin(), names.end());
  const auto take_all = [=](const Words& words) {
    for (const std::string& word : words) {
      take(static_cast<std::size_t>(std::ranges::find(choices, word) - choices.begin()));
    }
  };
  return app.add_option_function<Words>(flag, take_all, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case))
      ->type_name("NAME");
}

template <class Enumeration, class Names, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, const Names& names, const std::string& help,
                        Target& target) {
  return add_choices(app, flag, names, help,
                     [&target](std::size_t index) { target = static_cast<Enumeration>(index); })
      ->expected(1);
}

// CLI11 alone would read "010" as octal and "" as 0.
CLI::Validator whole_number(int least) {
  const auto check = [least](std::string& word) -> std::string {
    int value = 0;
    const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (status != std::errc() || end != word.data() + word.size() || value < least) {
      return fmt::format("'{}' is not a whole number from {} to {}", word, least,
                         std::numeric_limits<int>::max());
    }
    word = std::to_string(value);
    return {};
  };
  return {check, ""};
}

// What the flags of `gemm` give, before defaults fill the gaps.
struct Lists {
  std::vector<std::int64_t> m;
  std::vector<std::int64_t> n{default_size};
  std::vector<std::int64_t> k;
  std::vector<Type> types;
  std::vector<Orientation> orientations;
  std::vector<Data> data;
};

CLI::Option* add_type_flag(CLI::App& command, Lists& lists, const std::string& usual = "float") {
  Words type_names;
  for (const TypeFacts& type : type_facts) type_names.emplace_back(type.name);
  return add_choices(command, "--type", type_names, "Element types (default: " + usual + ")",
                     [&](std::size_t index) { lists.types.push_back(static_cast<Type>(index)); })
      ->delimiter(',');
}

std::array<CLI::Option*, 3> add_size_flags(CLI::App& command, Lists& lists) {
  const auto add_size = [&](const std::string& flag, std::vector<std::int64_t>& sizes,
                            const std::string& help) {
    return command.add_option(flag, sizes, help)->delimiter(',')->transform(whole_number(0));
  };
  return {add_size("-m", lists.m, "Rows of the product (default: n)"),
          add_size("-n", lists.n, "Columns of the product (default: 2048); alone, a square"),
          add_size("-k", lists.k, "The inner extent (default: n)")};
}

template <class Path>
CLI::Option* add_path(CLI::App& command, const std::string& flag, Path& path, const std::string& help) {
  return command
      .add_option_function<std::string>(
          flag, [&path](const std::string& word) { path = word; }, help)
      ->type_name("FILE");
}

void add_planner_flags(CLI::App& command, Options& options, const std::string& default_home) {
  add_choice<Home>(command, "--home", home_names, "Where the operands live (default: " + default_home + ")",
                   options.home);
  add_choice<clquilt::Split>(command, "--split", split_names, "Split where it pays (default), or always",
                             options.stream.split);
  command
      .add_option("--tile", options.stream.tile,
                  "The largest extent of a tile (default: the planner's choice)")
      ->transform(whole_number(0));
}

void add_plan_flags(CLI::App& plan, Options& options, Lists& lists) {
  add_path(plan, "--machine", options.machine_path, "A JSON file that describes devices and links")
      ->required();
  add_path(plan, "--svg", options.svg_path, "Where to draw the timeline");
  for (CLI::Option* const size : add_size_flags(plan, lists)) size->expected(1);
  add_type_flag(plan, lists)->expected(1);
  add_planner_flags(plan, options, "pinned");
}

std::vector<CLI::Option*> add_problem_flags(CLI::App& gemm, Options& options, Lists& lists) {
  const auto [m, n, k] = add_size_flags(gemm, lists);
  static const Words orientations{"NN", "NT", "TN", "TT", "NC", "CN", "TC", "CT", "CC"};
  return {
      m,
      n,
      k,
      add_type_flag(gemm, lists),
      add_choices(gemm, "--trans", orientations,
                  "A and B plain, transposed or conjugate-transposed (default: NN)",
                  [&](std::size_t index) {
                    const std::string& word = orientations[index];
                    lists.orientations.push_back({Transpose{word[0]}, Transpose{word[1]}});
                  })
          ->delimiter(','),
      add_choices(gemm, "--data", data_names, "What the random inputs are like (default: uniform)",
                  [&](std::size_t index) { lists.data.push_back(static_cast<Data>(index)); })
          ->delimiter(','),
      gemm.add_option("--batch", options.batch, "Products in a strided batch")->transform(whole_number(1)),
      add_choices(gemm, "--suite", Words{"shapes"}, "A fixed set of shapes in four orientations",
                  [&](std::size_t /*index*/) { options.suite = true; })
          ->expected(1)
          ->excludes(m, n, k)};
}

void add_file_flags(CLI::App& gemm, Options& options, const std::vector<CLI::Option*>& problem_flags) {
  CLI::Option* const a = add_path(gemm, "--a", options.a_path, "The left operand, a .npy file");
  a->needs(add_path(gemm, "--b", options.b_path, "The right operand, a .npy file")->needs(a));
  add_path(gemm, "--out", options.out_path, "The .npy file to write their product to")->needs(a);
  for (CLI::Option* const flag : problem_flags) {
    if (!flag->check_lname("trans")) a->excludes(flag);
  }
}

void add_peer_flags(CLI::App& command, Options& options, const Words& names) {
  add_choices(command, "--vs", names, "Peers to compare with", [&options, names](std::size_t index) {
    const std::string& name = names[index];
    if (std::ranges::count(options.peers, name) == 0) options.peers.push_back(name);
  })->delimiter(',');
  command.add_option("--repeats", options.repeats, "Timed runs of each library (default: 5; 1 for files)")
      ->transform(whole_number(1));
}

void add_routine_flags(CLI::App& command, Options& options, Lists& lists) {
  add_choices(command, "names", routine_names, "The routines (default: all)", [&](std::size_t index) {
    options.routines.push_back(static_cast<Routine>(index));
  })->delimiter(',');
  CLI::Option* const n =
      command.add_option("-n", options.routine_sizes, "Lengths of vectors, or orders of matrices")
          ->delimiter(',')
          ->allow_extra_args(false)
          ->transform(whole_number(1));
  CLI::Option* const m = command.add_option("-m", options.routine_rows, "Rows of a tall matrix (default: n)")
                             ->transform(whole_number(1))
                             ->needs(n);
  add_choices(command, "--suite", Words{"factorizations"}, "A sweep over sizes, with a summary of the ratios",
              [&](std::size_t /*index*/) { options.suite = true; })
      ->expected(1)
      ->excludes(m);
  add_choices(command, "--home", Words{"device", "spread"}, "Where the operands live (default: device)",
              [&](std::size_t index) { options.home = static_cast<Home>(index); })
      ->expected(1);
  add_choices(command, "--type", Words{"float", "double", "complex-float", "complex-double"},
              "Element types (default: float)",
              [&](std::size_t index) { lists.types.push_back(static_cast<Type>(index)); })
      ->delimiter(',');
  add_peer_flags(command, options, {"openblas", "cublas", "cusolver", "one-device"});
  add_path(command, "--svg", options.svg_path, "Where to draw the ratios against n")
      ->needs("--vs")
      ->excludes(m);
}

// Fills in the default names, and refuses flags that one of the routines does not take.
void complete_routines(Options& options, const Lists& lists) {
  if (options.routines.empty() && options.suite)
    options.routines = {Routine::potrf, Routine::getrf, Routine::geqrf};
  if (options.routines.empty()) {
    for (std::size_t index = 0; index < routine_names.size(); ++index)
      options.routines.push_back(static_cast<Routine>(index));
  }
  const bool has_complex = std::ranges::any_of(lists.types, [](Type type) { return facts(type).parts == 2; });
  for (const Routine routine : options.routines) {
    const std::string name(name_of(routine, routine_names));
    if (routine < Routine::potrf && has_complex)
      throw CLI::ValidationError("--type", name + " is timed only in float and double");
    if (routine < Routine::potrf && options.suite)
      throw CLI::ValidationError("--suite", name + " is no factorization");
    if (!takes_tall_matrix(routine) && options.routine_rows)
      throw CLI::ValidationError("-m", "it is for geqrf and the SVDs, and not for " + name);
  }
  for (const std::int64_t n : options.routine_sizes) {
    if (options.routine_rows.value_or(n) < n)
      throw CLI::ValidationError("-m", fmt::format("{} is less than n = {}", *options.routine_rows, n));
  }
}

void add_batch_flags(CLI::App& command, Options& options, Lists& lists) {
  add_choices(command, "names", batch_routine_names, "The routines (default: all)", [&](std::size_t index) {
    options.batch_routines.push_back(static_cast<BatchRoutine>(index));
  })->delimiter(',');
  command.add_option("-n", options.routine_sizes, "Orders of the matrices (default: 8,32,128,512)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(whole_number(1));
  command
      .add_option("--count", options.batch_count, "Matrices in a batch (default: enough to fill a device)")
      ->transform(whole_number(1));
  add_choices(command, "--home", std::span(home_names).first(3), "Where the operands live (default: device)",
              [&](std::size_t index) { options.home = static_cast<Home>(index); })
      ->expected(1);
  add_type_flag(command, lists);
  add_peer_flags(command, options, {"openblas", "nvidia"});
}

void add_expression_flags(CLI::App& command, Options& options, Lists& lists) {
  command
      .add_option("-n", options.routine_sizes, "Orders of the matrices (default: 4096 on a CPU, else 8192)")
      ->delimiter(',')
      ->transform(whole_number(1));
  add_choices(
      command, "--type", Words{"float", "double", "half"}, "Element types (default: float)",
      [&](std::size_t index) { lists.types.push_back(index < 2 ? static_cast<Type>(index) : Type::float16); })
      ->delimiter(',');
  command.add_option("--repeats", options.repeats, "Timed runs of each expression (default: 5)")
      ->transform(whole_number(1));
}

void add_check_flags(CLI::App& check, Options& options, Lists& lists) {
  const Words names = checked_routine_names();
  add_choices(check, "names", names, "The routines (default: all)", [&options, names](std::size_t index) {
    options.checked_routines.push_back(names[index]);
  })->delimiter(',');
  add_type_flag(check, lists, "all");
}

void add_run_flags(CLI::App& gemm, Options& options) {
  add_planner_flags(gemm, options, "device");
  add_choice<clquilt::Route>(gemm, "--route", route_names, "How bytes go between devices",
                             options.context.route);
  gemm.add_flag_callback(
      "--isolate", [&] { options.context.isolate = true; }, "An OpenCL context per device");
  const auto take_limit = [&](const std::string& word) {
    options.context.memory_limit = clquilt::detail::parse_bytes(word);
    if (!options.context.memory_limit)
      throw CLI::ValidationError("--memory-limit", "'" + word + "' is not a size such as 4GiB");
  };
  gemm.add_option_function<std::string>("--memory-limit", take_limit, "Bytes per device, such as 4GiB")
      ->type_name("SIZE");
  gemm.add_flag("--reproducible", options.stream.reproducible,
                "Plan from the devices' properties, not from measurements");
  add_choice<clquilt::Math>(gemm, "--math", math_names, "Whether products may use TF32, or be emulated",
                            options.math)
      ->envname("CLQUILT_MATH");
  add_peer_flags(gemm, options, peer_names());
  gemm.add_flag("--plan", options.plan, "Print the plan of each product")->excludes("--batch");
  add_path(gemm, "--svg", options.svg_path, "Where to draw the speeds as a chart");
}

void expand(const Lists& lists, Options& options) {
  for (const std::int64_t n : lists.n) {
    const std::vector same_as_n{n};
    for (const std::int64_t m : lists.m.empty() ? same_as_n : lists.m) {
      for (const std::int64_t k : lists.k.empty() ? same_as_n : lists.k) options.sizes.push_back({m, n, k});
    }
  }
  if (options.batch_routines.empty()) {
    for (std::size_t index = 0; index < batch_routine_names.size(); ++index)
      options.batch_routines.push_back(static_cast<BatchRoutine>(index));
  }
  if (!lists.types.empty()) {
    options.types = lists.types;
  } else if (options.command == Command::check) {
    options.types.clear();
    for (std::size_t index = 0; index < type_facts.size(); ++index)
      options.types.push_back(static_cast<Type>(index));
  }
  if (!lists.data.empty()) options.data = lists.data;
  if (!lists.orientations.empty()) {
    options.orientations = lists.orientations;
  } else if (options.suite) {
    using enum Transpose;
    options.orientations = {{none, none}, {none, plain}, {plain, none}, {plain, plain}};
  }
}

}  // namespace

std::variant<Options, ExitStatus> parse_options(Words arguments) {
  Options options;
  Lists lists;
  CLI::App app("Times and checks clquilt's routines. With no arguments, shows a multi-device run.",
               "clquilt-bench");
  app.require_subcommand(0, 1);
  const auto add_command = [&](Command command, const std::string& name, const std::string& help) {
    CLI::App* const parser = app.add_subcommand(name, help);
    parser->callback([&options, command] { options.command = command; });
    if (command != Command::tune) {
      parser->add_flag("--json", options.json, "Print one JSON document instead of text");
    }
    if (command != Command::devices && command != Command::plan) {
      parser
          ->add_option("--devices", options.context.devices,
                       "Such as gpu, 0,2 or cpu/2 (default: CLQUILT_DEVICES)")
          ->type_name("SELECTOR");
    }
    return parser;
  };
  add_batch_flags(*add_command(Command::batch, "batch", "Time the factorizations and solvers of batches"),
                  options, lists);
  add_check_flags(
      *add_command(Command::check, "check", "Test every routine, type and route against the host"), options,
      lists);
  add_command(Command::devices, "devices", "List the OpenCL devices");
  add_expression_flags(
      *add_command(Command::expression, "expression", "Compare expressions with a buffer copy and with axpy"),
      options, lists);
  CLI::App& gemm = *add_command(Command::gemm, "gemm", "Time products, or multiply two .npy files");
  add_command(Command::latency, "latency", "Compare a tiny product with a bare kernel launch");
  CLI::App& plan =
      *add_command(Command::plan, "plan", "Simulate a product on a machine that a file describes");
  add_plan_flags(plan, options, lists);
  add_routine_flags(
      *add_command(Command::routine, "routine", "Time the other BLAS routines and the factorizations"),
      options, lists);
  CLI::App& tune =
      *add_command(Command::tune, "tune", "Search for faster settings for large products, and save them");
  add_type_flag(tune, lists);
  tune.add_option("--seconds", options.seconds, "The time for all devices and types together (default: 60)")
      ->transform(whole_number(1));
  add_file_flags(gemm, options, add_problem_flags(gemm, options, lists));
  add_run_flags(gemm, options);
  gemm.footer("-m, -n, -k, --type, --trans and --vs take lists with commas. Every combination runs.");

  if (!arguments.empty() && arguments[0].starts_with('-') && arguments[0] != "-h" &&
      arguments[0] != "--help") {
    arguments.insert(arguments.begin(), "gemm");
  }
  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back
    app.parse(arguments);
    if (options.a_path && lists.orientations.size() > 1)
      throw CLI::ValidationError("--trans", "with files it takes one value");
    if (options.command == Command::routine) complete_routines(options, lists);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_success : exit_usage;
  }
  expand(lists, options);
  if (plan.parsed() && plan.count("--home") == 0) options.home = Home::pinned;
  if (options.a_path && gemm.count("--repeats") == 0) options.repeats = 1;
  return options;
}

}  // namespace bench
