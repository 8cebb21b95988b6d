#include "gemm/report.hpp"

#include "common/json.hpp"

namespace bench {
namespace {

Json problem_json(const Problem& problem) {
  return {{"type", facts(problem.type).name},
          {"trans", letters(problem.orientation)},
          {"m", problem.m},
          {"n", problem.n},
          {"k", problem.k},
          {"batch", problem.batch},
          {"data", name_of(problem.data, data_names)},
          {"odd_view", problem.odd_view}};
}

Json score_json(const Measurement& measurement, const Score& score) {
  Json json = timings_json(score.timings);
  json["seconds"] = score.timings.seconds;
  json["calls_per_run"] = score.calls;
  json["gflops"] = measurement.gigaflops(score);
  json.update(check_json(score.checked));
  json["largest_error"] = score.checked.largest_error;
  json["note"] = text_or_null(score.note);
  return json;
}

Json measurement_json(const Measurement& measurement) {
  Json json = problem_json(measurement.problem);
  json["clquilt"] = score_json(measurement, measurement.library);
  json["peers"] = Json::object();
  for (const Score& peer : measurement.peers) {
    json["peers"][peer.name] = score_json(measurement, peer);
    json["peers"][peer.name]["ratio"] = measurement.ratio(peer);
  }
  json["skipped"] = Json::object();
  for (const Skipped& peer : measurement.skipped) json["skipped"][peer.name] = peer.reason;
  const Traffic& traffic = measurement.traffic;
  json["shares"] = traffic.shares;
  json["emulated"] = traffic.emulated;
  json["bytes_moved"] = {{"migrated", traffic.migrated_bytes},
                         {"staged", traffic.staged_bytes},
                         {"uploaded", traffic.uploaded_bytes},
                         {"downloaded", traffic.downloaded_bytes}};
  json["plan"] = text_or_null(measurement.plan);
  return json;
}

Json summary_json(const Summary& summary) {
  return {{"type", facts(summary.type).name}, {"peer", summary.peer},
          {"problems", summary.problems},     {"geometric_mean", summary.geometric_mean},
          {"worst", summary.worst},           {"worst_problem", problem_json(summary.worst_problem)}};
}

Json settings_json(const Options& options) {
  const clquilt::ContextOptions& context = options.context;
  return {{"devices", text_or_null(context.devices)},
          {"route", context.route ? Json(name_of(*context.route, route_names)) : Json()},
          {"isolate", context.isolate ? Json(*context.isolate) : Json()},
          {"home", name_of(options.home, home_names)},
          {"split", name_of(options.stream.split, split_names)},
          {"math", name_of(options.math, math_names)},
          {"tile", options.stream.tile},
          {"repeats", options.repeats},
          {"a", text_or_null(options.a_path.value_or(""))},
          {"b", text_or_null(options.b_path)},
          {"out", text_or_null(options.out_path.value_or(""))}};
}

class JsonReport final : public Report {
 public:
  void gemm_ended(const GemmRun& run) const override {
    Json peers = Json::object();
    for (const Peer& peer : run.peers) {
      peers[peer.name] = {{"description", peer.description}, {"warning", text_or_null(peer.warning)}};
    }
    print_json({{"settings", settings_json(run.options)},
                {"devices", array_of(run.devices, device_json)},
                {"peers", peers},
                {"results", array_of(run.measurements, measurement_json)},
                {"summaries", array_of(summarise(run.measurements), summary_json)},
                {"error", text_or_null(run.error)}});
  }
};

}  // namespace

std::unique_ptr<Report> json_report() { return std::make_unique<JsonReport>(); }

}  // namespace bench
