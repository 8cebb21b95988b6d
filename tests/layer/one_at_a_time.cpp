// A layer of its own, which lets one thread at a time into the driver. Oclgrind needs that: it crashes if one
// thread builds a program, or makes or releases a buffer, while another builds or runs a kernel. It runs
// commands inside the call that flushes or waits, so no call waits for another thread's.
#include <algorithm>
#include <mutex>

#include "driver.hpp"

namespace {

using strict::layer::driver;

std::recursive_mutex turn;

template <auto Entry, class... Arguments>
auto call_in_turn(Arguments... arguments) {
  const std::lock_guard lock(turn);
  return (driver.*Entry)(arguments...);
}

template <auto Entry, class Result, class... Arguments>
void guard(Result (*&entry)(Arguments...)) {
  entry = call_in_turn<Entry, Arguments...>;
}

template <auto... Entries>
void guard_all(cl_icd_dispatch& table) {
  (guard<Entries>(table.*Entries), ...);
}

}  // namespace

extern "C" cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                                 size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  const strict::layer::Reply reply{param_value_size, param_value, param_value_size_ret};
  return reply.value<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

extern "C" cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                              cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  static cl_icd_dispatch table;
  const size_t entries = std::min<size_t>(num_entries, sizeof table / sizeof(void*));
  std::memcpy(&driver, target_dispatch, entries * sizeof(void*));
  table = driver;
  using D = cl_icd_dispatch;
  // Those that the library calls while its workers run.
  guard_all<&D::clBuildProgram, &D::clCreateBuffer, &D::clCreateKernel, &D::clCreateProgramWithSource,
            &D::clEnqueueCopyBuffer, &D::clEnqueueCopyBufferRect, &D::clEnqueueFillBuffer,
            &D::clEnqueueMapBuffer, &D::clEnqueueMarker, &D::clEnqueueMigrateMemObjects,
            &D::clEnqueueNDRangeKernel, &D::clEnqueueReadBuffer, &D::clEnqueueReadBufferRect,
            &D::clEnqueueUnmapMemObject, &D::clEnqueueWriteBuffer, &D::clEnqueueWriteBufferRect, &D::clFinish,
            &D::clFlush, &D::clGetEventInfo, &D::clReleaseEvent, &D::clReleaseKernel, &D::clReleaseMemObject,
            &D::clReleaseProgram, &D::clSetKernelArg, &D::clWaitForEvents>(table);
  *num_entries_ret = static_cast<cl_uint>(entries);
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}
