#include "core/failure.hpp"

#include <new>

#include "core/opencl.hpp"

namespace clquilt::detail {
namespace {

std::string_view status_name(int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "CL_DEVICE_NOT_AVAILABLE";
    case CL_COMPILER_NOT_AVAILABLE:
      return "CL_COMPILER_NOT_AVAILABLE";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case CL_OUT_OF_RESOURCES:
      return "CL_OUT_OF_RESOURCES";
    case CL_OUT_OF_HOST_MEMORY:
      return "CL_OUT_OF_HOST_MEMORY";
    case CL_BUILD_PROGRAM_FAILURE:
      return "CL_BUILD_PROGRAM_FAILURE";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST";
    case CL_INVALID_VALUE:
      return "CL_INVALID_VALUE";
    case CL_INVALID_COMMAND_QUEUE:
      return "CL_INVALID_COMMAND_QUEUE";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "CL_INVALID_WORK_GROUP_SIZE";
    case CL_INVALID_BUFFER_SIZE:
      return "CL_INVALID_BUFFER_SIZE";
    default:
      return "OpenCL status";
  }
}

bool means_no_memory(int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_INVALID_BUFFER_SIZE;
}

}  // namespace

bool Failure::may_be_memory() const {
  return kind == ErrorKind::out_of_memory || status == CL_OUT_OF_RESOURCES;
}

bool Failure::refuses_kernel() const {
  return status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY ||
         status == CL_INVALID_BUILD_OPTIONS || status == CL_COMPILER_NOT_AVAILABLE ||
         status == CL_INVALID_WORK_GROUP_SIZE;
}

void Failure::raise() const {
  if (device) throw Fault(*device, kind, message, status);
  throw Error(kind, message, status);
}

Failure current_failure() {
  try {
    throw;
  } catch (const Fault& fault) {
    return {fault.kind(), fault.what(), fault.status(), fault.device()};
  } catch (const Error& error) {
    return {error.kind(), error.what(), error.status()};
  } catch (const std::bad_alloc&) {
    return {ErrorKind::out_of_memory, "the host ran out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::device_failure, error.what()};
  }
}

std::string describe_status(int status) { return fmt::format("{} ({})", status_name(status), status); }

void check(int status, std::string_view action, const DeviceName& device) {
  if (status == CL_SUCCESS) return;
  throw Fault(device.index, means_no_memory(status) ? ErrorKind::out_of_memory : ErrorKind::device_failure,
              fmt::format("{} failed on {} with {}", action, device.text, describe_status(status)), status);
}

}  // namespace clquilt::detail
