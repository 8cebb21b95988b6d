#include "check/report.hpp"

#include "common/json.hpp"

#include <sys/utsname.h>

#include <cstdio>

namespace bench {
namespace {

// More would not fit in a bug report. The JSON has them all.
constexpr std::size_t most_findings_shown = 20;

std::string system_name() {
  utsname system{};
  return uname(&system) == 0 ? fmt::format("{} {} {}", system.sysname, system.release, system.machine)
                             : "unknown";
}

std::string tally_text(const Tally& tally) {
  if (tally.wrong > 0)
    return fmt::format("{} WRONG", tally.wrong) +
           (tally.failed > 0 ? fmt::format(", {} FAILED", tally.failed) : "");
  if (tally.failed > 0) return fmt::format("{} FAILED", tally.failed);
  if (tally.right > 0) return fmt::format("{} ok", tally.right);
  return tally.skipped > 0 ? "skipped" : "-";
}

// A line with a cell for each type.
template <class Cell>
void print_line(const CheckReport& report, const std::string& title, const Cell& cell) {
  fmt::print("{:<24}", title);
  for (const Type type : report.types) fmt::print(" {:>14}", cell(type));
  fmt::print("\n");
}

void print_kernels(const CheckReport& report, std::size_t index) {
  const std::map<Type, KernelSummary>& kernels = report.devices[index].kernels;
  const auto print_field = [&](std::string_view title, const auto& text) {
    print_line(report, fmt::format("device {} {}", index, title),
               [&](Type type) { return kernels.contains(type) ? text(kernels.at(type)) : std::string("-"); });
  };
  print_field("GEMM kernels", [](const KernelSummary& summary) { return summary.family; });
  print_field("GFLOP/s (n)", [](const KernelSummary& summary) {
    return fmt::format("{:.{}f} ({})", summary.gigaflops, summary.gigaflops < 100 ? 1 : 0, summary.n);
  });
}

Json checked_device_json(const CheckedDevice& device) {
  Json json = device_json(device.info);
  json["driver_version"] = device.driver_version;
  json["kernels"] = Json::object();
  for (const auto& [type, summary] : device.kernels)
    json["kernels"][std::string(facts(type).name)] = {
        {"family", summary.family}, {"n", summary.n}, {"gflops", summary.gigaflops}};
  return json;
}

Json setup_json(const SetupSummary& setup) {
  Json types = Json::object();
  for (const auto& [type, tally] : setup.tallies) {
    types[std::string(facts(type).name)] = {
        {"right", tally.right}, {"wrong", tally.wrong}, {"failed", tally.failed}, {"skipped", tally.skipped}};
  }
  return {{"name", setup.name},
          {"types", types},
          {"migrated_bytes", setup.migrated_bytes},
          {"staged_bytes", setup.staged_bytes}};
}

Json finding_json(const Finding& finding) {
  return {{"kind", finding.is_wrong_result ? "wrong" : "failed"},
          {"routine", finding.routine},
          {"type", facts(finding.type).name},
          {"setup", finding.setup},
          {"message", finding.message}};
}

}  // namespace

void print_check_heading(const CheckReport& report) {
  fmt::print("clquilt {} on {}\n", BENCH_LIBRARY_VERSION, system_name());
  for (std::size_t index = 0; index < report.devices.size(); ++index) {
    const clquilt::DeviceInfo& device = report.devices[index].info;
    fmt::print("device {}: {}, {}\n  {}; {}; driver {}\n", index, device_text(device),
               bytes_text(static_cast<double>(device.memory)), device.platform, device.version,
               report.devices[index].driver_version);
  }
  fmt::print("\n");
  std::fflush(stdout);
}

void print_check_results(const CheckReport& report) {
  print_line(report, "", [](Type type) { return facts(type).name; });
  for (std::size_t index = 0; index < report.devices.size(); ++index) print_kernels(report, index);
  for (const SetupSummary& setup : report.setups)
    print_line(report, setup.name, [&](Type type) { return tally_text(setup.tallies.at(type)); });
  fmt::print("\n");
  for (const SetupSummary& setup : report.setups) {
    if (setup.migrated_bytes + setup.staged_bytes == 0) continue;
    fmt::print("{}: {} migrated, {} staged\n", setup.name,
               bytes_text(static_cast<double>(setup.migrated_bytes)),
               bytes_text(static_cast<double>(setup.staged_bytes)));
  }
  for (const std::string& note : report.notes) fmt::print("{}\n", note);
  const std::size_t shown = std::min(report.findings.size(), most_findings_shown);
  for (const Finding& finding : std::span(report.findings).first(shown)) {
    fmt::print("{}: {} {} on {}: {:.400}\n", finding.is_wrong_result ? "WRONG" : "FAILED",
               facts(finding.type).name, finding.routine, finding.setup, finding.message);
  }
  if (shown < report.findings.size())
    fmt::print("{} more are listed by --json.\n", report.findings.size() - shown);
  int right = 0;
  for (const SetupSummary& setup : report.setups) {
    for (const auto& [type, tally] : setup.tallies) right += tally.right;
  }
  const auto wrong = std::ranges::count_if(report.findings, &Finding::is_wrong_result);
  fmt::print("{} right, {} wrong, {} failed, in {:.0f} s\n", right, wrong,
             std::ssize(report.findings) - wrong, report.seconds);
}

void print_check_as_json(const CheckReport& report) {
  print_json({{"version", BENCH_LIBRARY_VERSION},
              {"system", system_name()},
              {"devices", array_of(report.devices, checked_device_json)},
              {"setups", array_of(report.setups, setup_json)},
              {"findings", array_of(report.findings, finding_json)},
              {"notes", report.notes},
              {"seconds", report.seconds}});
}

}  // namespace bench
