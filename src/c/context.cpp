// The version, contexts and streams.
#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;

namespace {

ContextOptions context_options(const char* selector, std::int64_t memory_limit) {
  ContextOptions options{.devices = selector != nullptr ? selector : ""};
  if (memory_limit != 0) options.memory_limit = memory_limit;
  return options;
}

}  // namespace

clq_status clq_version(int64_t* version) {
  return status_of(__func__, [&] { required("version", version) = CLQUILT_VERSION; });
}

clq_status clq_context_create(const char* selector, int64_t memory_limit, clq_context** context) {
  return status_of(__func__, [&] {
    required("context", context);
    *context = new clq_context{Context(context_options(selector, memory_limit))};
  });
}

clq_status clq_context_adopt(int64_t queue_count, _cl_command_queue* const* queues, int64_t memory_limit,
                             clq_context** context) {
  return status_of(__func__, [&] {
    required("context", context);
    const std::span listed = list_of("queue_count", queue_count, "queues", queues);
    *context = new clq_context{
        Context::adopt({listed.begin(), listed.end()}, context_options(nullptr, memory_limit))};
  });
}

clq_status clq_context_destroy(clq_context* context) {
  return status_of(__func__, [&] { delete context; });
}

clq_status clq_context_device_count(const clq_context* context, int64_t* count) {
  return status_of(__func__, [&] { required("count", count) = std::ssize(context_of(context).devices()); });
}

clq_status clq_context_device_name(const clq_context* context, int64_t device, const char** name) {
  // The context owns the string, and a Device only refers to it.
  return status_of(__func__, [&] { required("name", name) = device_of(context, device).name().c_str(); });
}

clq_status clq_context_device_queue(const clq_context* context, int64_t device, _cl_command_queue** queue) {
  return status_of(__func__, [&] { required("queue", queue) = device_of(context, device).native_queue(); });
}

clq_status clq_stream_create(const clq_context* context, int64_t device_count, const int64_t* devices,
                             clq_math math, clq_stream_flags flags, clq_stream** stream) {
  return status_of(__func__, [&] {
    required("stream", stream);
    if ((flags & ~CLQ_REPRODUCIBLE) != 0)
      detail::reject("flags is {}, but must be 0 or CLQ_REPRODUCIBLE", flags);
    const StreamOptions options{.devices = devices_of(context, device_count, devices),
                                .math = to_math(math),
                                .reproducible = (flags & CLQ_REPRODUCIBLE) != 0};
    *stream = new clq_stream{Stream(context_of(context), options)};
  });
}

clq_status clq_stream_destroy(clq_stream* stream) {
  return status_of(__func__, [&] { delete stream; });
}

clq_status clq_stream_wait(clq_stream* stream) {
  return status_of(__func__, [&] { stream_of(stream).wait(); });
}
