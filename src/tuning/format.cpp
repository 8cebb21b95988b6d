#include "tuning/format.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/element.hpp"
#include "core/failure.hpp"
#include "core/text.hpp"

namespace clquilt::detail {
namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name = "clquilt-tuning";
constexpr int format_version = 1;
// Writing a document recurses, though parsing it does not.
constexpr int max_nesting = 32;

// JSON holds only UTF-8, and a driver may report any bytes.
std::string as_utf8(const std::string& text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
}

bool nests_within(const Json& value, int levels) {
  if (!value.is_structured()) return true;
  return levels > 0 && std::all_of(value.begin(), value.end(),
                                   [&](const Json& part) { return nests_within(part, levels - 1); });
}

// The member with this name, or else one whose name differs only in case. end() if `object` is no object.
template <class Object>
auto find_member(Object& object, std::string_view name) {
  auto found = object.find(std::string(name));
  if (found != object.end() || !object.is_object()) return found;
  found = object.begin();
  while (found != object.end() && normalized(found.key()) != name) ++found;
  return found;
}

// Null if it is missing.
const Json& member(const Json& object, std::string_view name) {
  static const Json* const missing = new Json;  // never destroyed: a global's destructor may make a Context
  const auto found = find_member(object, name);
  return found != object.end() ? *found : *missing;
}

std::string text_in(const Json& object, std::string_view name) {
  const Json& value = member(object, name);
  if (!value.is_string()) reject("\"{}\" must be text", name);
  return value.get<std::string>();
}

int count_in(const Json& object, std::string_view name) {
  const Json& value = member(object, name);
  const double number = value.is_number() ? value.get<double>() : 0;
  if (number < 1 || number > max_parameter || number != std::floor(number)) {
    reject("\"{}\" must be a whole number from 1 to {}", name, max_parameter);
  }
  return static_cast<int>(number);
}

// A byte-order mark, or a first character of two bytes or more.
bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
         (text.size() >= 2 && (text[0] == '\0') != (text[1] == '\0'));
}

Json parse_document(std::string_view text) {
  if (is_utf16(text)) reject("it is in UTF-16; save it as UTF-8");
  Json document;
  try {
    document = Json::parse(text);
  } catch (const Json::exception& error) {
    reject("it is not JSON: {:.200}", error.what());
  }
  const Json& format = member(document, "format");
  if (!format.is_string() || normalized(format.get<std::string>()) != format_name)
    reject(R"(its "format" is not "{}")", format_name);
  if (const int version = count_in(document, "version"); version != format_version) {
    reject("it has version {}, and this release reads version {}", version, format_version);
  }
  if (!member(document, "entries").is_array()) reject("\"entries\" must be a list");
  if (!nests_within(document, max_nesting)) reject("it nests more than {} levels deep", max_nesting);
  return document;
}

TuningKey parse_key(const Json& object) {
  TuningKey key;
  key.device = text_in(object, "device");
  key.driver_version = text_in(object, "driver_version");
  key.compute_units = count_in(object, "compute_units");
  key.family = normalized(text_in(object, "family"));
  key.type = normalized(text_in(object, "type"));
  return key;
}

bool is_same_key(const TuningKey& first, const TuningKey& second) {
  return name_same_device(first, second) && first.compute_units == second.compute_units &&
         first.family == second.family && first.type == second.type;
}

TuningEntry parse_entry(const Json& object) {
  const TuningKey key = parse_key(object);
  const Json& values = member(object, "parameters");
  // A later release may have more families.
  std::optional<Parameters> parameters = values.is_null() ? std::nullopt : blank_parameters(key.family);
  if (parameters) {
    for (const Field& field : fields_of(*parameters)) field.value = count_in(values, field.name);
  }
  return {key, parameters};
}

Json as_json(const TuningKey& key) {
  return {{"device", key.device},
          {"driver_version", key.driver_version},
          {"compute_units", key.compute_units},
          {"family", key.family},
          {"type", key.type}};
}

Json as_json(Parameters parameters) {
  Json object;
  for (const Field& field : fields_of(parameters)) object[std::string(field.name)] = field.value;
  return object;
}

}  // namespace

TuningKey tuning_key(const DeviceProperties& device, std::string_view family, ElementType type) {
  // Apart from name_of, whose words are for messages and may change.
  constexpr std::array<std::string_view, element_type_count> type_names{
      "float", "double", "complex-float", "complex-double", "half", "bfloat16"};
  return {as_utf8(device.info.name), as_utf8(device.driver_version), device.info.compute_units,
          std::string(family), std::string(type_names[static_cast<std::size_t>(type)])};
}

bool name_same_device(const TuningKey& first, const TuningKey& second) {
  return normalized(first.device) == normalized(second.device) &&
         normalized(first.driver_version) == normalized(second.driver_version);
}

std::optional<Parameters> find_parameters(const std::vector<TuningEntry>& entries, const TuningKey& key) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [&](const TuningEntry& entry) { return is_same_key(entry.key, key); });
  return found != entries.rend() ? found->parameters : std::nullopt;
}

TuningFile parse_tuning(std::string_view text) {
  const Json document = parse_document(text);
  TuningFile file;
  int number = 0;
  for (const Json& object : member(document, "entries")) {
    ++number;
    const auto failure = failure_of([&] { file.entries.push_back(parse_entry(object)); });
    if (failure && file.flaw.empty()) file.flaw = fmt::format("entry {}: {}", number, failure->message);
  }
  return file;
}

std::string empty_tuning() {
  return Json{{"format", format_name}, {"version", format_version}, {"entries", Json::array()}}.dump();
}

std::string with_entry(std::string_view text, const TuningEntry& entry) {
  Json document = parse_document(text);
  Json added = as_json(entry.key);
  auto& entries = find_member(document, "entries")->get_ref<Json::array_t&>();
  std::erase_if(entries, [&](const Json& other) {
    TuningKey key;
    return !failure_of([&] { key = parse_key(other); }) && is_same_key(key, entry.key);
  });
  added["parameters"] = entry.parameters ? as_json(*entry.parameters) : Json();
  entries.push_back(std::move(added));
  return document.dump(2) + "\n";
}

}  // namespace clquilt::detail
