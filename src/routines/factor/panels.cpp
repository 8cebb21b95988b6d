#include "routines/factor/panels.hpp"

namespace clquilt::detail {
namespace {

// A panel, the next one, and one that a slower device may still be reading.
constexpr std::int64_t look_ahead_panels = 3;

// A CPU also needs the padding of workspace, for the sake of its caches.
bool is_packed(const Sequence& run, const Operand& a) {
  if (!run.is_in_task()) return false;
  const Block block = a.block();
  return a.is_workspace ||
         (run.is_on_gpu(a) && (block.rows == 1 || block.row_stride == 1) && !block.conjugated);
}

std::int64_t workspace_rows(const Operand& a, const Panels::Needs& needs) {
  return std::max(std::min(a.rows(), needs.most_rows), needs.least_rows);
}

}  // namespace

Panels::Panels(const Sequence& run, const Operand& a, Needs needs)
    : needs_(needs),
      width_(run.panel_limit(a.type, workspace_rows(a, needs), std::min({needs.width, a.rows(), a.cols()}),
                             needs.copies * (run.slabs(a).empty() ? 1 : look_ahead_panels))) {}

Cost Panels::cost(const Operand& a, double flops) const {
  return {flops, needs_.copies * workspace_rows(a, needs_) * std::min(width_, a.cols()) * size_of(a.type)};
}

std::int64_t Panels::strip_width(const Sequence& run, const Operand& a) const {
  return std::min(width_, needs_.strip_width(run.launcher(), waits_for(run, a), a.type, a.rows()));
}

bool Panels::is_strip(const Sequence& run, const Operand& a) const {
  return is_packed(run, a) && a.cols() <= std::min(a.rows(), strip_width(run, a));
}

std::vector<PanelStep> Panels::steps(const Sequence& run, const Operand& a, Cut cut) const {
  const Range diagonal{0, std::min(a.rows(), a.cols())};
  const std::vector<Range> slabs = run.slabs(a);
  std::vector<Range> panels;
  for (const Range slab : slabs)
    std::ranges::copy(runs_of(slab.intersect(diagonal), width_), std::back_inserter(panels));
  if (slabs.empty()) {
    const std::int64_t unit = is_packed(run, a) && a.cols() <= width_ ? strip_width(run, a) : width_;
    const std::int64_t half = a.cols() > a.rows() ? diagonal.end : round_up(ceil_div(diagonal.end, 2), unit);
    panels = runs_of(diagonal, cut == Cut::panels ? width_ : half);
  }
  // A wide matrix has columns left to update after the last panel.
  if (a.cols() > a.rows()) panels.push_back({diagonal.end, diagonal.end});

  std::vector<PanelStep> steps{{.now = panels.front()}};
  for (const Range now : std::span(panels).subspan(1)) {
    PanelStep step{
        .last = steps.back().now, .urgent = slabs.empty() ? Range{now.begin, a.cols()} : now, .now = now};
    for (const Range slab : slabs) {
      if (slab.end > now.end) step.rest.push_back(slab.intersect(after(now)));
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

std::vector<Workspace> Panels::pack(Sequence& run, std::span<const Use> uses, std::span<Operand> operands) {
  std::vector<Workspace> copies;
  for (std::size_t index = 0; index < uses.size(); ++index) {
    Operand& operand = operands[index];
    if (is_packed(run, operand)) continue;
    copies.push_back(run.workspace_like(operand));
    if (uses[index].mode != Mode::overwrite) copy(run, operand, copies.back(), {uses[index].band});
    operand = static_cast<const Operand&>(copies.back());
  }
  return copies;
}

void Panels::unpack(Sequence& run, std::span<const Use> uses, std::span<const Operand> packed,
                    std::span<const Operand> originals) {
  for (std::size_t index = 0; index < uses.size(); ++index) {
    if (uses[index].mode != Mode::read && !is_packed(run, originals[index]))
      copy(run, packed[index], originals[index], {uses[index].band});
  }
}

double lu_flops(const Operand& a) {
  const std::int64_t steps = std::min(a.rows(), a.cols());
  return product_flops(a.type, std::max(a.rows(), a.cols()), steps, steps) / 2 -
         product_flops(a.type, steps, steps, steps) / 6;
}

}  // namespace clquilt::detail
