#include "blas/product.hpp"

#include <algorithm>

namespace clquilt::detail {
namespace {

template <class Same>
std::size_t first_device_with(const DeviceSet& devices, Same same) {
  return (*std::ranges::find_if(devices, [&](const auto& device) { return same(*device); }))->index();
}

double link_bytes_per_second(const DeviceProperties& device) {
  if (device.shares_host_memory) return 8e9;             // one core's memcpy
  return device.compute_capability >= 90 ? 50e9 : 20e9;  // PCIe 5, or else PCIe 4
}

std::optional<std::size_t> number_of(const DeviceState* device) {
  return device != nullptr ? std::optional(device->index()) : std::nullopt;
}

std::vector<Placed> locate(const Operand& operand) {
  std::vector<Placed> placed;
  if (operand.empty()) return placed;
  const auto shards = operand.storage->future_shards();
  const Box all = operand.all();
  for (const Piece& piece : shards->pieces(operand.around(all))) {
    // A piece of the window around a batch holds a run of its matrices. One that is cut counts where it
    // starts.
    const auto matrices = [&](Range indices, std::int64_t step) {
      return Range{ceil_div(indices.begin, step), ceil_div(indices.end, step)}.intersect(all.batch);
    };
    Box box{all.batch, piece.part.rows, piece.part.cols};
    if (operand.count > 1 && operand.step.col > 0)
      box = {matrices(box.cols, operand.step.col), box.rows, all.cols};
    if (operand.count > 1 && operand.step.row > 0)
      box = {matrices(box.rows, operand.step.row), all.rows, box.cols};
    if (box.volume() > 0) placed.push_back({box, number_of(piece.block.device)});
  }
  return placed;
}

}  // namespace

MachineModel model_machine(const Engine& engine, ElementType type) {
  const DeviceSet& devices = engine.machine.devices;
  MachineModel machine;
  for (const auto& device : devices) {
    const DeviceProperties& properties = device->properties;
    DeviceModel& model = machine.emplace_back(DeviceModel{
        .name = device->name.text,
        .flops_per_second = std::max(engine.kernels[device->index()].flops_per_second(type), 1.0),
        .link_bytes_per_second = link_bytes_per_second(properties),
        .launch_seconds = properties.info.kind == DeviceKind::gpu ? 10e-6 : 30e-6,
        .memory = device->pool.limit(),
        .max_allocation = device->pool.max_allocation(),
        .overlaps_transfers = properties.info.kind != DeviceKind::cpu,
        .hardware =
            first_device_with(devices, [&](const DeviceState& other) { return other.id == device->id; }),
    });
    if (engine.machine.transfers.migrates(*device)) {
      model.migration_group = first_device_with(
          devices, [&](const DeviceState& other) { return other.context == device->context; });
    }
  }
  return machine;
}

GemmModel model_product(const CheckedProduct& product) {
  GemmModel model{.batch = product.c.count,
                  .m = product.c.first.rows,
                  .n = product.c.first.cols,
                  .k = product.k,
                  .input_size = size_of(product.type),
                  .output_size = size_of(product.output),
                  .flops_per_term = flops_per_term(product.type),
                  .reads_c = product.reads_c(),
                  .c = locate(product.c)};
  if (product.k > 0) {
    model.a = locate(product.a);
    model.b = locate(product.b);
  }
  return model;
}

}  // namespace clquilt::detail
