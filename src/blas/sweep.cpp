#include "blas/sweep.hpp"

#include <set>

#include "storage/banded_copy.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t max_copied_bytes = std::int64_t{64} << 20;

// The part of an operand that a patch needs.
Rect part_for(const SweepOperand& used, const Rect& patch) {
  Rect part = all_of(used.operand.first);
  if (used.follows == Follows::patch || used.follows == Follows::rows) part.rows = patch.rows;
  if (used.follows == Follows::patch || used.follows == Follows::cols) part.cols = patch.cols;
  return part;
}

struct Site {
  Rect rect;
  DeviceState* device;
};

// Finds a sweep's patches and their devices.
class Surveyor {
 public:
  Surveyor(const Engine& engine, const Sweep& sweep, const std::vector<std::size_t>& usable, bool of_future)
      : engine_(engine), sweep_(sweep), usable_(usable) {
    for (const SweepOperand& used : sweep.operands)
      shards_.push_back(of_future ? used.operand.storage->future_shards() : used.operand.storage->shards());
  }

  std::vector<Site> sites() const {
    const Rect all = all_of(sweep_.operands.front().operand.first);
    std::set<std::int64_t> row_ends{all.rows.end};
    std::set<std::int64_t> col_ends{all.cols.end};
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      const Follows follows = sweep_.operands[i].follows;
      for (const Piece& piece : shards_[i]->pieces(sweep_.operands[i].operand.first)) {
        if ((follows == Follows::patch || follows == Follows::rows) && !sweep_.keeps_columns_whole)
          row_ends.insert(piece.part.rows.end);
        if (follows == Follows::patch || follows == Follows::cols) col_ends.insert(piece.part.cols.end);
      }
    }
    std::vector<Site> sites;
    for (std::int64_t col = 0; const std::int64_t col_end : col_ends) {
      for (std::int64_t row = 0; const std::int64_t row_end : row_ends)
        add_sites(sites, {{std::exchange(row, row_end), row_end}, {col, col_end}});
      col = col_end;
    }
    return sites;
  }

 private:
  Window window_for(std::size_t operand, const Rect& patch) const {
    return subwindow(sweep_.operands[operand].operand.first, part_for(sweep_.operands[operand], patch));
  }

  DeviceState& device_for(const Rect& patch) const {
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      DeviceState* home = shards_[i]->device_of(window_for(i, patch));
      if (home != nullptr && std::ranges::count(usable_, home->index()) > 0) return *home;
    }
    const auto shares_host = [&](std::size_t device) {
      return engine_.device(device).properties.shares_host_memory;
    };
    const auto nearest = std::ranges::find_if(usable_, shares_host);
    return engine_.device(nearest != usable_.end() ? *nearest : usable_.front());
  }

  void add_sites(std::vector<Site>& sites, const Rect& cell) const {
    DeviceState& device = device_for(cell);
    std::int64_t elements = sweep_.max_elements;
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      if (shards_[i]->in_place(window_for(i, cell), device)) continue;
      const std::int64_t bytes = std::min({max_copied_bytes, device.pool.limit() / 16,
                                           device.pool.workspace() / 4, device.pool.max_allocation() / 2});
      elements = std::min(elements, std::max<std::int64_t>(bytes / size_of(sweep_.type), 1));
    }
    // Whole lines of the first operand are the cheapest to move.
    const bool by_rows = sweep_.operands.front().operand.first.down.row == 0 && !sweep_.keeps_columns_whole;
    std::int64_t cols = std::min({cell.cols.size(), sweep_.max_cols, elements});
    const std::int64_t rows = sweep_.keeps_columns_whole
                                  ? cell.rows.size()
                                  : std::min(cell.rows.size(), by_rows ? elements / cols : elements);
    cols = std::clamp<std::int64_t>(elements / rows, 1, cols);
    for (std::int64_t across = 0; across < ceil_div(cell.cols.size(), cols); ++across) {
      for (std::int64_t down = 0; down < ceil_div(cell.rows.size(), rows); ++down) {
        const Rect rect{cell.rows.part(down, rows), cell.cols.part(across, cols)};
        if (sweep_.operands.front().band.meets(rect)) sites.push_back({rect, &device});
      }
    }
  }

  const Engine& engine_;
  const Sweep& sweep_;
  const std::vector<std::size_t>& usable_;
  std::vector<std::shared_ptr<const Shards>> shards_;
};

bool has_elements(const Sweep& sweep) { return !sweep.operands.front().operand.empty(); }

class SweepJob final : public Job {
 public:
  SweepJob(Call& call, Sweep sweep, std::vector<std::size_t> usable, DeviceState& lead)
      : Job(call.routine(), call.take_accesses(), lead),
        engine_(call.engine()),
        sweep_(std::move(sweep)),
        usable_(std::move(usable)) {
    for (const Factor& scalar : sweep_.scalars) scalars_.push_back(scalar.value);
    if (sweep_.finish || !std::ranges::all_of(sweep_.scalars, &Factor::is_known)) return;
    const double bytes =
        sweep_.operands.front().operand.all().volume() * static_cast<double>(3 * size_of(sweep_.type));
    offer_short_way(bytes / (lead.properties.info.kind == DeviceKind::gpu ? 500e9 : 10e9));
  }

 private:
  void launch(DeviceLauncher& launcher) override {
    Patch patch{0, all_of(sweep_.operands.front().operand.first), {}, scalars_};
    for (const SweepOperand& used : sweep_.operands)
      patch.blocks.push_back(*used.operand.storage->shards()->in_place(used.operand.first, lead()));
    sweep_.launch(launcher, patch);
  }

  void start(Done done) override {
    done_ = std::move(done);
    std::set<DeviceState*> devices;
    failure_ = failure_of([&] {
      for (std::size_t i = 0; i < scalars_.size(); ++i) scalars_[i] = sweep_.scalars[i].read(engine_.machine);
      if (has_elements(sweep_)) sites_ = Surveyor(engine_, sweep_, usable_, false).sites();
      for (const Site& site : sites_) devices.insert(site.device);
    });
    devices.erase(&lead());
    busy_ = devices.size() + 1;
    for (DeviceState* device : devices)
      device->workers.post(client(), [this, device, self = shared_from_this()] { work_on(*device); });
    work_on(lead());
  }

  void work_on(DeviceState& device) {
    auto failure = failure_of([&] {
      for (std::size_t number = 0; number < sites_.size(); ++number) {
        if (sites_[number].device != &device) continue;
        bool repeatable = true;
        const auto failed = try_in_memory_turn(
            engine_.machine.devices, device, [&] { run_patch(number, repeatable); },
            [&] { return repeatable; });
        if (failed) failed->raise();
      }
    });
    std::unique_lock lock(mutex_);
    if (!failure_) failure_ = std::move(failure);
    if (--busy_ > 0) return;
    lock.unlock();
    done_(failure_ || !sweep_.finish ? std::move(failure_) : failure_of(sweep_.finish));
  }

  void run_patch(std::size_t number, bool& repeatable) {
    const auto& [rect, device] = sites_[number];
    Machine& machine = engine_.machine;
    std::vector<HeldBlock> held(sweep_.operands.size());
    Patch patch{number, rect, {}, scalars_};
    for (std::size_t i = 0; i < held.size(); ++i) {
      held[i] = fetch(sweep_.operands[i], patch.rect, *device);
      patch.blocks.push_back(held[i].block);
    }
    {
      CommandList commands;
      DeviceLauncher launcher(*device, commands);
      const auto refused = failure_of([&] { sweep_.launch(launcher, patch); });
      // A reduction writes only its partial results.
      repeatable = refused && (!launcher.wrote_output() || sweep_.finish);
      if (refused) refused->raise();
      commands.wait();
    }
    for (std::size_t i = 0; i < held.size(); ++i) {
      const SweepOperand& used = sweep_.operands[i];
      if (!held[i].hold || used.mode == Mode::read) continue;
      const Rect part = part_for(used, rect);
      const auto shards = used.operand.storage->shards();
      scatter_band(machine.transfers, held[i].block, shards->pieces(subwindow(used.operand.first, part)),
                   used.band.within(part));
    }
  }

  HeldBlock fetch(const SweepOperand& used, const Rect& rect, DeviceState& device) const {
    const Rect part = part_for(used, rect);
    const Window window = subwindow(used.operand.first, part);
    const Storage& storage = *used.operand.storage;
    // A replica of an input would be stale at once if this job writes the same storage.
    const bool is_written = std::ranges::any_of(sweep_.operands, [&](const SweepOperand& other) {
      return other.mode != Mode::read && other.operand.storage == &storage;
    });
    if (used.mode == Mode::read && used.band.covers(part))
      return storage.fetch(window, device, !is_written && used.follows != Follows::patch);
    const auto shards = storage.shards();
    if (const auto block = shards->in_place(window, device)) return {*block};
    HeldBlock tile = allocate_tile(device, storage.shape().type, window);
    if (used.mode != Mode::overwrite)
      gather_band(engine_.machine.transfers, shards->pieces(window), tile.block, used.band.within(part));
    return tile;
  }

  Engine& engine_;
  Sweep sweep_;
  std::vector<std::size_t> usable_;
  std::vector<std::complex<double>> scalars_;
  std::vector<Site> sites_;
  Done done_;
  std::mutex mutex_;
  std::size_t busy_ = 0;
  std::optional<Failure> failure_;
};

// So that no call returns while PoCL compiles. The job meets any failure again, and reports it.
void rehearse_sweep(const Sweep& sweep, DeviceState& device) {
  const std::vector<std::complex<double>> scalars(sweep.scalars.size(), 2);
  Patch nothing{0, {}, {}, scalars};
  for (const SweepOperand& used : sweep.operands)
    nothing.blocks.push_back({used.operand.storage->shape().type});
  failure_of([&] { rehearse(device, [&](DeviceLauncher& launcher) { sweep.launch(launcher, nothing); }); });
}

}  // namespace

void run_sweep(Call& call, Sweep sweep, Ending ending) {
  Engine& engine = call.engine();
  if (!has_elements(sweep) && !sweep.finish) return;
  std::vector<std::size_t> usable = engine.usable(call.stream()->devices, sweep.type, call.routine());
  DeviceState* lead = &engine.device(usable.front());
  if (has_elements(sweep)) {
    for (const SweepOperand& used : sweep.operands) call.use(used.operand, used.mode);
    for (const Factor& scalar : sweep.scalars) call.use(scalar);
    const std::vector<Site> sites = Surveyor(engine, sweep, usable, true).sites();
    if (!sites.empty()) lead = sites.front().device;
    std::set<DeviceState*> devices;
    for (const Site& site : sites) {
      if (ending == Ending::later && devices.insert(site.device).second) rehearse_sweep(sweep, *site.device);
    }
  }
  const auto job = std::make_shared<SweepJob>(call, std::move(sweep), std::move(usable), *lead);
  ending == Ending::later ? engine.scheduler.submit(job, call.stream())
                          : engine.scheduler.run(job, call.stream());
}

}  // namespace clquilt::detail
