#include "plan/simulator/machine_file.hpp"

#include "common/failure.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <fstream>

namespace bench {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr std::size_t max_devices = 256;

// A value of the file, or its absence, with the path that names it in messages.
class Field {
 public:
  Field(const nlohmann::json* value, std::string path) : value_(value), path_(std::move(path)) {}

  explicit operator bool() const { return value_ != nullptr; }
  bool is_object() const { return value_ != nullptr && value_->is_object(); }

  Field operator[](std::string_view key) const {
    const auto found = is_object() ? value_->find(key) : nlohmann::json::const_iterator();
    return {is_object() && found != value_->end() ? &*found : nullptr,
            fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key)};
  }

  // A misspelt field would otherwise leave its default in force, unnoticed.
  void expect_object(const std::vector<std::string_view>& keys) const {
    if (!is_object()) refuse(fmt::format("an object with the fields {}", fmt::join(keys, ", ")));
    for (const auto& [key, value] : value_->items()) {
      if (std::ranges::count(keys, key) == 0)
        fail("{:.80} is not a known field; these are: {}", (*this)[key].path_, fmt::join(keys, ", "));
    }
  }

  std::vector<Field> items(std::string_view wanted) const {
    if (value_ == nullptr || !value_->is_array() || value_->empty()) refuse(wanted);
    std::vector<Field> fields;
    for (const nlohmann::json& item : *value_)
      fields.emplace_back(&item, fmt::format("{}[{}]", path_, fields.size()));
    return fields;
  }

  std::string text(std::string_view wanted) const {
    if (value_ == nullptr || !value_->is_string()) refuse(wanted);
    return value_->get<std::string>();
  }

  std::size_t choice(const std::vector<std::string_view>& words) const {
    const std::string wanted = fmt::format("\"{}\"", fmt::join(words, "\" or \""));
    const auto found = std::ranges::find(words, text(wanted));
    if (found == words.end()) refuse(wanted);
    return static_cast<std::size_t>(found - words.begin());
  }

  std::size_t count(std::size_t most) const {
    if (!(number() >= 1 && number() <= static_cast<double>(most)) || number() != std::floor(number()))
      refuse(most == 1 ? "1, the only version that this program reads"
                       : fmt::format("a whole number from 1 to {}", most));
    return static_cast<std::size_t>(number());
  }

  double giga() const {
    if (!(number() >= 1e-6 && number() <= 1e9)) refuse("a number from 0.000001 to 1000000000");
    return number() * 1e9;
  }

  std::int64_t bytes() const {
    const double bytes = value_ != nullptr && value_->is_string()
                             ? static_cast<double>(model::parse_bytes(text("")).value_or(0))
                             : number();
    if (!(bytes >= model::least_workspace && bytes < 0x1p62))
      refuse(fmt::format(R"(a size such as "24 GiB", and at least {} bytes to hold one tile)",
                         model::least_workspace));
    return static_cast<std::int64_t>(bytes);
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    // A list or an object may be nested too deeply to print.
    std::string found = "missing";
    if (value_ != nullptr)
      found = value_->is_structured()
                  ? fmt::format("an {}{}", value_->empty() ? "empty " : "", value_->type_name())
                  : value_->dump();
    fail("{} is {:.80}, but must be {}", path_.empty() ? "the document" : path_, found, wanted);
  }

 private:
  double number() const { return value_ != nullptr && value_->is_number() ? value_->get<double>() : NAN; }

  const nlohmann::json* value_;
  std::string path_;
};

double rate_for(const Field& gigaflops, Type type) {
  if (!gigaflops.is_object()) return gigaflops.giga();
  std::vector<std::string_view> names(type_facts.size());
  std::ranges::transform(type_facts, names.begin(), &TypeFacts::name);
  gigaflops.expect_object(names);
  for (const std::string_view name : names) {
    if (gigaflops[name]) gigaflops[name].giga();
  }
  return gigaflops[facts(type).name].giga();
}

void add_devices(DescribedMachine& described, const Field& entry, Type type) {
  entry.expect_object({"name", "count", "kind", "gigaflops", "link_gigabytes_per_second", "memory",
                       "memory_limit", "max_allocation", "migration_group"});
  const std::int64_t memory = entry["memory"].bytes();
  model::DeviceModel device{
      .name = entry["name"] ? entry["name"].text("a string") : "unnamed",
      .flops_per_second = rate_for(entry["gigaflops"], type),
      .link_bytes_per_second = entry["link_gigabytes_per_second"].giga(),
      .workspace = entry["memory_limit"] ? std::min(memory, entry["memory_limit"].bytes()) : memory,
      .max_allocation = entry["max_allocation"] ? entry["max_allocation"].bytes() : memory / 4,
      .is_cpu = entry["kind"] && entry["kind"].choice({"gpu", "cpu"}) == 1};
  if (entry["migration_group"]) device.migration_group = entry["migration_group"].count(max_devices);
  std::vector<model::DeviceModel>& devices = described.machine.devices;
  const std::size_t total = devices.size() + (entry["count"] ? entry["count"].count(max_devices) : 1);
  if (total > max_devices)
    fail("the fields count add up to {} devices, but must give at most {}", total, max_devices);
  while (devices.size() < total) {
    device.hardware = devices.size();
    devices.emplace_back(device).name = fmt::format("device {} ({})", device.hardware, device.name);
    described.has_memory_limit.push_back(device.workspace < memory);
  }
}

// Such a file starts with a byte order mark, or with an ASCII character whose other bytes are 0.
bool has_wide_encoding(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return true;
  const std::string_view start = text.substr(0, 4);
  const auto zeros = std::ranges::count(start, '\0');
  return start.size() == 4 && (zeros == 2 || zeros == 3);
}

}  // namespace

DescribedMachine parse_machine(std::string_view text, Type type) {
  if (has_wide_encoding(text)) fail("it is encoded as UTF-16 or UTF-32; save it as UTF-8");
  nlohmann::json document;
  try {
    document = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    fail("it is not JSON: {:.200}", std::strchr(error.what(), ' ') + 1);
  }
  const Field root(&document, "");
  // The version comes before the fields, which a later one may change.
  if (root.is_object()) {
    root["format"].choice({"clquilt-machine"});
    root["version"].count(1);
  }
  root.expect_object({"format", "version", "host", "devices"});
  DescribedMachine described;
  if (const Field host = root["host"]) {
    host.expect_object({"gigabytes_per_second", "staging_gigabytes_per_second"});
    if (const Field rate = host["gigabytes_per_second"])
      described.machine.host_bytes_per_second = rate.giga();
    if (const Field rate = host["staging_gigabytes_per_second"])
      described.machine.staging_bytes_per_second = rate.giga();
  }
  for (const Field& entry : root["devices"].items("an array of one or more devices"))
    add_devices(described, entry, type);
  return described;
}

DescribedMachine read_machine(const std::string& path, Type type) {
  std::ifstream file(path, std::ios::binary);
  std::string text(max_file_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) fail("cannot read {}: {}", path, std::strerror(errno));
  if (!file.eof()) fail("{} is larger than the {} bytes that a machine file may have", path, max_file_bytes);
  text.resize(static_cast<std::size_t>(file.gcount()));
  try {
    return parse_machine(text, type);
  } catch (const std::runtime_error& error) {
    fail("{}: {}", path, error.what());
  }
}

}  // namespace bench
