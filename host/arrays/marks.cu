#include "arrays/marks.hpp"

#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {
namespace {

struct CountMarks {
  const u64* bits;
  u64* counts;
  KEYLINK_FN void operator()(u64 word) const { counts[word] = Marks::ones_in(bits[word]); }
};

}  // namespace

u64 MarkBuffer::count(Context& context) const {
  u64* ends = memory_.get() + words();
  for_each(context, words(), CountMarks{memory_.get(), ends});
  return running_sum(context, ends, words());
}

}  // namespace keylink::host
