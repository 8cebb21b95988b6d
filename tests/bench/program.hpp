// Runs clquilt-bench as a user does.
#pragma once

#include "files.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <nlohmann/json.hpp>

using Json = nlohmann::json;

struct Outcome {
  int status;
  std::string out;
  std::string errors;
};

// `variables` are assignments for the shell. The program runs inside the folder.
inline Outcome run(const std::string& arguments, const std::string& variables = "",
                   const Folder& folder = {}) {
  const Folder logs;
  const std::string command =
      fmt::format("unset CLQUILT_DEVICES CLQUILT_ROUTE CLQUILT_ISOLATE; cd '{}' && {} '{}' {} >'{}' 2>'{}'",
                  folder / ".", variables, BENCH_PROGRAM, arguments, logs / "out", logs / "errors");
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, logs.get("out"), logs.get("errors")};
}

inline Json run_json(const std::string& arguments, const Folder& folder = {}) {
  const Outcome outcome = run(arguments + " --json", "", folder);
  REQUIRE_MESSAGE(outcome.status == 0, arguments, ": ", outcome.errors);
  return Json::parse(outcome.out);
}

inline void check_failure(const Outcome& outcome, int status, const std::string& cause) {
  CHECK(outcome.status == status);
  check_mentions(outcome.errors, cause);
}
