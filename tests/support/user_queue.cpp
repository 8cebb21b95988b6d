#include "support/user_queue.hpp"

UserQueue::UserQueue(const cq::Device& like, cl_command_queue_properties properties)
    : device_(like.native_device()),
      context_(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr), clReleaseContext) {
  open(properties);
}

// NOLINTBEGIN(bugprone-sizeof-expression): a handle is a pointer
UserQueue::UserQueue(cl_command_queue queue) {
  cl_context context = nullptr;
  REQUIRE(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, nullptr) == CL_SUCCESS);
  REQUIRE(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device_, &device_, nullptr) == CL_SUCCESS);
  clRetainContext(context);
  context_.reset(context, clReleaseContext);
  clRetainCommandQueue(queue);
  queue_.reset(queue, clReleaseCommandQueue);
}

void UserQueue::launch(cl_mem memory, const std::array<cl_long, 5>& shape) {
  if (!kernel_) {
    const char* source = R"(
      kernel void change(global float* x, long offset, long rows, long cols, long down, long across) {
        for (long j = 0; j < cols; ++j)
          for (long i = 0; i < rows; ++i) {
            global float* element = x + offset + i * down + j * across;
            *element = 2 * *element + 1;
          }
      })";
    const std::shared_ptr<_cl_program> program(
        clCreateProgramWithSource(context(), 1, &source, nullptr, nullptr), clReleaseProgram);
    REQUIRE(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
    kernel_.reset(clCreateKernel(program.get(), "change", nullptr), clReleaseKernel);
  }
  clSetKernelArg(kernel_.get(), 0, sizeof memory, &memory);
  cl_uint position = 1;
  for (const cl_long value : shape) clSetKernelArg(kernel_.get(), position++, sizeof value, &value);
  const std::size_t one = 1;
  REQUIRE(clEnqueueNDRangeKernel(get(), kernel_.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr) ==
          CL_SUCCESS);
}
// NOLINTEND(bugprone-sizeof-expression)

void UserQueue::open(cl_command_queue_properties properties) {
  cl_command_queue queue = clCreateCommandQueue(context(), device_, properties, nullptr);
  queue_.reset();
  if (queue != nullptr) queue_.reset(queue, clReleaseCommandQueue);
}

UserQueue UserQueue::sibling() const {
  UserQueue other = *this;
  other.open(0);
  return other;
}

UserMemory UserQueue::buffer(std::vector<float> values, cl_mem_flags flags) const {
  cl_mem memory = clCreateBuffer(context(), flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                                 values.data(), nullptr);
  REQUIRE(memory != nullptr);
  return {memory, clReleaseMemObject};
}

std::vector<float> UserQueue::read(cl_mem memory, std::size_t count) const {
  std::vector<float> values(count);
  REQUIRE(clEnqueueReadBuffer(get(), memory, CL_TRUE, 0, count * sizeof(float), values.data(), 0, nullptr,
                              nullptr) == CL_SUCCESS);
  return values;
}

void UserQueue::double_and_add_one(const cq::ShardBuffer& shard) {
  launch(shard.memory, {shard.offset, shard.rows, shard.cols, shard.row_stride, shard.col_stride});
}

void UserQueue::double_and_add_one(cl_mem memory, Index count) { launch(memory, {0, count, 1, 1, 0}); }
