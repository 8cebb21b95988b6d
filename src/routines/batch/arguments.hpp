// What the routines on batches share: how they start, and their `info`.
#pragma once

#include "execute/call.hpp"

namespace clquilt::detail {

// Call::run in full precision, for members of this cost each.
void run_on_members(Call& call, const Operand& batch, double flops,
                    const std::function<void(Sequence&, Cost)>& steps);

// Where the members' failing columns go: to the user's `info`, or else into an exception.
class MemberInfo {
 public:
  MemberInfo(Call& call, const View* info, std::int64_t count);

  // A batch of 1 x 1.
  const Operand& operand() const { return operand_; }
  // After Call::run. In `cause`, {} stands for the failing column.
  void throw_if_failed(std::string_view cause) const;

 private:
  std::string_view routine_;
  HostValues on_host_;
  Operand operand_;
};

}  // namespace clquilt::detail
