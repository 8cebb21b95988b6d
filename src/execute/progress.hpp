#pragma once

#include "execute/stream_state.hpp"

namespace clquilt::detail {

// Tells a stream's callback, if it has one, how far one call has come. Any thread may use it.
class ProgressMeter {
 public:
  ProgressMeter(std::string_view routine, double total_work) : routine_(routine), total_(total_work) {}

  // Work that is redone may be counted twice: the fraction stays below 1 until `finish`.
  void advance(StreamState& stream, double work);
  void finish(StreamState& stream);

 private:
  void report(const StreamState& stream, double fraction) const;

  std::string_view routine_;
  double total_;
  double done_ = 0;  // the stream's progress_mutex guards it
};

// Throws inside a progress callback, where a wait would never end.
void refuse_call_from_callback();

}  // namespace clquilt::detail
