#include "common/opencl.hpp"
#include "peers/loaders.hpp"
#include "peers/shared_library.hpp"

namespace bench {
namespace {

// The arguments that CLBlast takes for each operand.
struct Resident {
  Owned<cl_mem> buffer;
  std::size_t offset;
  std::size_t ld;
  std::size_t stride;
};

template <class Scalar>
class Clblast final : public GemmRunner {
 public:
  Clblast(const SharedLibrary& library, const clquilt::Device& device, Workload& workload, Scalar one)
      : workload_(workload),
        name_(fmt::format("CLBlast{}gemm", blas_letter(workload.problem.type))),
        gemm_(library.function<Gemm>(name_)),
        batched_gemm_(library.function<BatchedGemm>(name_ + "StridedBatched")),
        one_(one),
        queue_(create_queue(device)),
        a_(upload(device, workload.a, workload.problem.a())),
        b_(upload(device, workload.b, workload.problem.b())),
        c_(upload(device, workload.c, workload.problem.c())) {}

  void poison() override {
    fill_with_poison(workload_.c.span());
    write(c_, workload_.c);
  }

  void fetch() override {
    require_success(clEnqueueReadBuffer(queue_.get(), c_.buffer.get(), CL_TRUE, 0, workload_.c.size(),
                                        workload_.c.data(), 0, nullptr, nullptr),
                    "clEnqueueReadBuffer");
  }

 private:
  using Size = std::size_t;
  using Gemm = int(int layout, int transpose_a, int transpose_b, Size m, Size n, Size k, Scalar alpha,
                   cl_mem a, Size a_offset, Size lda, cl_mem b, Size b_offset, Size ldb, Scalar beta,
                   cl_mem c, Size c_offset, Size ldc, cl_command_queue*, cl_event*);
  using BatchedGemm = int(int, int, int, Size, Size, Size, Scalar, cl_mem, Size, Size, Size a_stride, cl_mem,
                          Size, Size, Size b_stride, Scalar, cl_mem, Size, Size, Size c_stride, Size count,
                          cl_command_queue*, cl_event*);

  Resident upload(const clquilt::Device& device, const Bytes& host, const Operand& operand) {
    Resident resident{create("clCreateBuffer", clCreateBuffer, clReleaseMemObject, device.native_context(),
                             cl_mem_flags{CL_MEM_READ_WRITE}, host.size(), nullptr),
                      static_cast<Size>(operand.offset), static_cast<Size>(operand.ld),
                      static_cast<Size>(operand.stride())};
    write(resident, host);
    return resident;
  }

  void write(const Resident& resident, const Bytes& host) {
    require_success(clEnqueueWriteBuffer(queue_.get(), resident.buffer.get(), CL_TRUE, 0, host.size(),
                                         host.data(), 0, nullptr, nullptr),
                    "clEnqueueWriteBuffer");
    wait();
  }

  void multiply() override {
    const Problem& problem = workload_.problem;
    const auto call = [&](auto* routine, auto... operands) {
      cl_command_queue queue = queue_.get();
      require_success(routine(cblas_column_major, cblas_transpose(problem.orientation.a),
                              cblas_transpose(problem.orientation.b), static_cast<Size>(problem.m),
                              static_cast<Size>(problem.n), static_cast<Size>(problem.k), one_, operands...,
                              &queue, nullptr),
                      name_);
    };
    if (problem.batch == 1) {
      call(gemm_, a_.buffer.get(), a_.offset, a_.ld, b_.buffer.get(), b_.offset, b_.ld, Scalar{},
           c_.buffer.get(), c_.offset, c_.ld);
    } else {
      call(batched_gemm_, a_.buffer.get(), a_.offset, a_.ld, a_.stride, b_.buffer.get(), b_.offset, b_.ld,
           b_.stride, Scalar{}, c_.buffer.get(), c_.offset, c_.ld, c_.stride,
           static_cast<Size>(problem.batch));
    }
  }

  void wait() override { require_success(clFinish(queue_.get()), "clFinish"); }

  Workload& workload_;
  std::string name_;
  Gemm* gemm_;
  BatchedGemm* batched_gemm_;
  Scalar one_;
  Owned<cl_command_queue> queue_;
  Resident a_;
  Resident b_;
  Resident c_;
};

}  // namespace

Peer load_clblast(const clquilt::Context& context, Home /*home*/) {
  const SharedLibrary library({"libclblast.so.1", "libclblast.so"},
                              "Install CLBlast (libclblast1 on Debian and Ubuntu)");
  return {.description = "CLBlast as installed, on device 0 with resident operands",
          .make_runner = [library, device = context.device(0)](Workload& workload) {
            const auto make_runner = [&]<class Scalar>(Scalar one) -> std::unique_ptr<GemmRunner> {
              return std::make_unique<Clblast<Scalar>>(library, device, workload, one);
            };
            require_arithmetic(device, workload.problem.type);
            if (workload.problem.type == Type::float64) return make_runner(1.0);
            if (workload.problem.type == Type::complex64) return make_runner(cl_float2{{1, 0}});
            if (workload.problem.type == Type::complex128) return make_runner(cl_double2{{1, 0}});
            return make_runner(1.0F);
          }};
}

}  // namespace bench
