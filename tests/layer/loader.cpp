// The two functions through which the ICD loader finds the layer.
#include "settings.hpp"

using strict::layer::driver;

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info param_name,
                                                                size_t param_value_size, void* param_value,
                                                                size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  const strict::layer::Reply reply{param_value_size, param_value, param_value_size_ret};
  return reply.value<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint num_entries,
                                                             const cl_icd_dispatch* target_dispatch,
                                                             cl_uint* num_entries_ret,
                                                             const cl_icd_dispatch** layer_dispatch_ret) {
  using namespace strict::layer;
  static cl_icd_dispatch table;
  // Named twice, the layer would call itself for ever.
  if (driver.clGetPlatformIDs) return CL_INVALID_OPERATION;
  const size_t entries = std::min<size_t>(num_entries, sizeof table / sizeof(void*));
  std::memcpy(&driver, target_dispatch, entries * sizeof(void*));
  read_environment();
  table = driver;
  for (const auto intercept :
       {intercept_commands, intercept_devices, intercept_events, intercept_objects, intercept_programs}) {
    intercept(table);
  }
  *num_entries_ret = static_cast<cl_uint>(entries);
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}

bool strict::active() {
  const std::int64_t before = calls(Call::query);
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  return calls(Call::query) > before;
}
