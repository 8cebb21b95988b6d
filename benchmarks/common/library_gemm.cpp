#include "common/library_gemm.hpp"

#include "common/progress_bar.hpp"

#include <clquilt/clquilt.hpp>

#include <algorithm>
#include <sstream>

namespace bench {
namespace {

namespace cq = clquilt;

void add(cq::Statistics& total, const cq::Statistics& counters, int sign) {
  total.migrated_bytes += sign * counters.migrated_bytes;
  total.staged_bytes += sign * counters.staged_bytes;
  total.uploaded_bytes += sign * counters.uploaded_bytes;
  total.downloaded_bytes += sign * counters.downloaded_bytes;
  total.devices.resize(counters.devices.size());
  for (std::size_t index = 0; index < total.devices.size(); ++index) {
    total.devices[index].flops += sign * counters.devices[index].flops;
    total.devices[index].emulation.emulated += sign * counters.devices[index].emulation.emulated;
  }
}

bool moved_bytes(const cq::Statistics& counters) {
  return counters.migrated_bytes + counters.staged_bytes + counters.uploaded_bytes +
             counters.downloaded_bytes >
         0;
}

template <class T>
class TypedLibraryGemm final : public LibraryGemm {
 public:
  TypedLibraryGemm(Workload& workload, const cq::Context& context, Home home,
                   const cq::StreamOptions& options)
      : LibraryGemm(context, options),
        workload_(workload),
        home_(home),
        first_device_(options.devices.empty() ? context.device(0) : options.devices.front()),
        a_(place(workload.a, workload.problem.a())),
        b_(place(workload.b, workload.problem.b())),
        c_(place(workload.c, workload.problem.c())) {
    write_inputs();
    if (can_show_progress() && is_long()) {
      cq::StreamOptions with_bar = options;
      with_bar.progress = show_progress;
      replace_stream(with_bar);
    }
  }

  void poison() override {
    if (home_ == Home::pageable || c_.array.size() == 0) return;
    if (poison_.size() == 0) make_poison();
    for (std::int64_t col = 0; col < c_.array.cols(); col += poison_.cols()) {
      const std::int64_t cols = std::min(poison_.cols(), c_.array.cols() - col);
      cq::copy(stream(), poison_.block(0, 0, poison_.rows(), cols),
               c_.array.block(0, col, poison_.rows(), cols));
    }
    wait();
  }

  void fetch() override {
    if (home_ != Home::pageable) c_.array.read(workload_.c.as<T>());
  }

  std::string plan() const override {
    std::ostringstream text;
    text << cq::plan_gemm(stream(), a_.first, b_.first, c_.first);
    return text.str();
  }

 private:
  struct Placed {
    cq::Matrix<T> array;
    cq::Batch<T> batch;  // the view that the product takes of each matrix
    cq::Matrix<T> first;
  };

  Placed place(const Bytes& host, const Operand& operand) const {
    const std::int64_t count = workload_.problem.batch;
    const std::int64_t cols = operand.cols * count;
    const cq::Matrix<T> array = home_ == Home::pageable ? cq::borrow(host.as<T>().data(), operand.ld, cols)
                                                        : cq::Matrix<T>(placement(), operand.ld, cols);
    cq::Batch<T> batch = cq::Batch<T>(array, count).block(operand.offset, 0, operand.rows, operand.cols);
    if (operand.transpose == Transpose::plain) batch = batch.t();
    if (operand.transpose == Transpose::conjugate) batch = batch.h();
    return {array, batch, batch[0]};
  }

  // A callback would slow a short product.
  bool is_long() const {
    const double seconds = cq::plan_gemm(stream(), a_.first, b_.first, c_.first).estimated_seconds();
    return seconds * static_cast<double>(workload_.problem.batch) > 1;
  }

  cq::Placement placement() const {
    if (home_ == Home::spread) return cq::spread(context());
    if (home_ == Home::pinned) return cq::pinned(context());
    return first_device_;
  }

  // Copying a panel that stays on a device is far quicker than uploading the whole output each time.
  void make_poison() {
    constexpr std::int64_t panel_elements = 1 << 22;
    const std::int64_t rows = c_.array.rows();
    poison_ = cq::Matrix<T>(first_device_, rows,
                            std::clamp<std::int64_t>(panel_elements / rows, 1, c_.array.cols()));
    const Bytes host(static_cast<std::size_t>(poison_.size()) * sizeof(T));
    fill_with_poison(host.span());
    poison_.write(host.as<T>());
  }

  void write_inputs() override {
    if (home_ == Home::pageable) return;  // nothing of borrowed memory is cached
    a_.array.write(workload_.a.as<T>());
    b_.array.write(workload_.b.as<T>());
    context().wait();
  }

  void multiply() override {
    if (workload_.problem.batch == 1) {
      cq::gemm(stream(), a_.first, b_.first, c_.first);
    } else {
      cq::gemm(stream(), a_.batch, b_.batch, c_.batch);
    }
  }

  Workload& workload_;
  Home home_;
  cq::Device first_device_;
  Placed a_;
  Placed b_;
  Placed c_;
  cq::Matrix<T> poison_;
};

}  // namespace

double LibraryGemm::time_and_count(int calls) {
  add(latest_.counters, context_.statistics(), -1);
  const double seconds = GemmRunner::time(calls);
  add(latest_.counters, context_.statistics(), 1);
  latest_.products += calls;
  return seconds;
}

// The library keeps replicas of unchanged inputs, so only the first of a row of products would pay for
// transfers. Once a product has moved a byte, each is therefore timed alone, on inputs just rewritten.
double LibraryGemm::time(int calls) {
  if (!moves_data_) {
    latest_ = {};
    const double seconds = time_and_count(calls);
    moves_data_ = moved_bytes(latest_.counters);
    if (!moves_data_ || calls == 1) return seconds;
  }
  latest_ = {};
  double seconds = 0;
  for (int call = 0; call < calls; ++call) {
    write_inputs();
    seconds += time_and_count(1);
  }
  return seconds;
}

void LibraryGemm::keep_traffic() {
  add(kept_.counters, latest_.counters, 1);
  kept_.products += latest_.products;
}

Traffic LibraryGemm::traffic() const {
  const cq::Statistics& counters = kept_.counters;
  const auto mean = [&](std::int64_t bytes) { return static_cast<double>(bytes) / kept_.products; };
  double flops = 0;
  double emulated = 0;
  for (const cq::DeviceStatistics& device : counters.devices) {
    flops += device.flops;
    emulated += device.emulation.emulated;
  }
  std::vector<double> shares(counters.devices.size());
  std::ranges::transform(counters.devices, shares.begin(), [&](const cq::DeviceStatistics& device) {
    return flops > 0 ? device.flops / flops : 0;
  });
  return {mean(counters.migrated_bytes),
          mean(counters.staged_bytes),
          mean(counters.uploaded_bytes),
          mean(counters.downloaded_bytes),
          shares,
          flops > 0 ? emulated / flops : 0};
}

std::unique_ptr<LibraryGemm> make_library_gemm(Workload& workload, const cq::Context& context, Home home,
                                               cq::StreamOptions options, std::optional<cq::Math> math) {
  options.math = math.value_or(workload.problem.math);
  return with_type(workload.problem.type, [&]<class T>(T) -> std::unique_ptr<LibraryGemm> {
    return std::make_unique<TypedLibraryGemm<T>>(workload, context, home, options);
  });
}

}  // namespace bench
