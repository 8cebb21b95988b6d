#include "routines/batch/arguments.hpp"

namespace clquilt::detail {

void run_on_members(Call& call, const Operand& batch, double flops,
                    const std::function<void(Sequence&, Cost)>& steps) {
  call.use_full_precision();
  call.run(batch.type, flops * static_cast<double>(batch.count), [&](Sequence& run) { steps(run, {flops}); });
}

MemberInfo::MemberInfo(Call& call, const View* info, std::int64_t count)
    : routine_(call.routine()), on_host_(ElementType::int64, info != nullptr ? 0 : count, 1) {
  if (info != nullptr && info->rows() != count) {
    reject("{}: info has {} elements, but must have one for each of the {} matrices", routine_, info->rows(),
           count);
  }
  if (info == nullptr && count == 0) return;
  const Operand column = info != nullptr ? call.output("info", *info) : call.output_on_host("info", on_host_);
  operand_ = column({0, 1}, all);
  operand_.step = {1, 0};
  operand_.count = count;
}

void MemberInfo::throw_if_failed(std::string_view cause) const {
  for (std::int64_t member = 0; member < on_host_.block().rows; ++member) {
    const std::int64_t column = static_cast<std::int64_t>(on_host_.get(member, 0).real()) - 1;
    if (column < 0) continue;
    throw Error(
        ErrorKind::numerical,
        fmt::format("{}: matrix {} of a {}", routine_, member, fmt::format(fmt::runtime(cause), column)), 0,
        member);
  }
}

}  // namespace clquilt::detail
