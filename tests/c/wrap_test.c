// The user's own queue and buffers.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "support.h"

static cl_device_id first_device(void) {
  cl_command_queue queue = NULL;
  cl_device_id device = NULL;
  SUCCEEDS(clq_context_device_queue(context, 0, &queue));
  CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL) == CL_SUCCESS);
  return device;
}

static void a_product_runs_between_the_commands_of_an_adopted_queue(void) {
  const double a_values[] = {-1, 1, 2, 3, 4};
  double c_values[] = {-1, -1, -1, -1, -1, -1, -1};
  cl_device_id device = first_device();
  cl_context its_context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(its_context, device, 0, NULL);
  cl_mem a_buffer = clCreateBuffer(its_context, CL_MEM_READ_ONLY, sizeof a_values, NULL, NULL);
  cl_mem c_buffer = clCreateBuffer(its_context, CL_MEM_COPY_HOST_PTR, sizeof c_values, c_values, NULL);
  CHECK(a_buffer != NULL && c_buffer != NULL);

  clq_context* adopted = NULL;
  clq_stream* on_queue = NULL;
  cl_command_queue reported = NULL;
  SUCCEEDS(clq_context_adopt(1, &queue, 0, &adopted));
  SUCCEEDS(clq_context_device_queue(adopted, 0, &reported));
  CHECK(reported == queue);
  SUCCEEDS(clq_stream_create(adopted, 0, NULL, CLQ_MATH_FULL, 0, &on_queue));

  clq_matrix** a = new_slot();
  clq_matrix** c = new_slot();
  REJECTED(clq_matrix_wrap(adopted, 0, a_buffer, 1, CLQ_DOUBLE, 2, 2, CLQ_ROW_MAJOR, 0, a),
           "CL_MEM_READ_ONLY");
  REJECTED(clq_matrix_wrap(adopted, 0, c_buffer, 4, CLQ_DOUBLE, 2, 2, CLQ_ROW_MAJOR, 0, c), "needs 64 bytes");
  REJECTED(clq_matrix_wrap(context, 0, c_buffer, 0, CLQ_DOUBLE, 2, 2, CLQ_ROW_MAJOR, 0, c),
           "another OpenCL context");
  CHECK(*a == NULL && *c == NULL);
  SUCCEEDS(clq_matrix_wrap_const(adopted, 0, a_buffer, 1, CLQ_DOUBLE, 2, 2, CLQ_ROW_MAJOR, 0, a));
  SUCCEEDS(clq_matrix_wrap(adopted, 0, c_buffer, 2, CLQ_DOUBLE, 2, 2, CLQ_COLUMN_MAJOR, 3, c));
  REJECTED(clq_copy(on_queue, *c, *a), "target is read-only");

  CHECK(clEnqueueWriteBuffer(queue, a_buffer, CL_FALSE, 0, sizeof a_values, a_values, 0, NULL, NULL) ==
        CL_SUCCESS);
  CHECK(clReleaseMemObject(a_buffer) == CL_SUCCESS);  // the matrix has retained it
  SUCCEEDS(clq_gemm(on_queue, &(clq_scalar){1, 0}, *a, *a, &(clq_scalar){0, 0}, *c));
  CHECK(clEnqueueReadBuffer(queue, c_buffer, CL_TRUE, 0, sizeof c_values, c_values, 0, NULL, NULL) ==
        CL_SUCCESS);
  const double expected[] = {-1, -1, 7, 15, -1, 10, 22};
  for (size_t index = 0; index < 7; ++index) CHECK(c_values[index] == expected[index]);

  SUCCEEDS(clq_stream_wait(on_queue));
  SUCCEEDS(clq_stream_destroy(on_queue));
  SUCCEEDS(clq_context_destroy(adopted));
  CHECK(clReleaseMemObject(c_buffer) == CL_SUCCESS);
  CHECK(clReleaseCommandQueue(queue) == CL_SUCCESS);
  CHECK(clReleaseContext(its_context) == CL_SUCCESS);
}

void run_wrap_tests(void) { RUN(a_product_runs_between_the_commands_of_an_adopted_queue); }
