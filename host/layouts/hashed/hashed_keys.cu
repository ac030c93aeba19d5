#include "layouts/hashed/hashed_keys.hpp"

#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

struct WriteRecord {
  HashedWindow window;
  Records to;

  KEYLINK_FN void operator()(u64 i) const {
    const Record record = window.load(i);
    to.set(window.first + i, record.hash, record.payload);
  }
};

}  // namespace

void HashedKeys::each_window(Context& context,
                             const std::function<void(const HashedWindow&)>& visit) const {
  // Besides any copies, a visit takes up to a byte of scratch for each key.
  const bool copies =
      LocalItems::needs_copy(context, keys) || LocalItems::needs_copy(context, values);
  const u64 length = window_for(context, copies ? keys.bytes + values.bytes : 1);
  for (u64 first = 0; first < keys.count; first += length) {
    context.poll();
    const LocalItems local_keys(context, keys.slice(first, length));
    const LocalItems local_values(context, values.slice(first, length));
    visit({local_keys.items(), local_values.items(), layout, key_bits, seed, first});
  }
}

void HashedKeys::write(Context& context, const Records& to) const {
  each_window(context, [&](const HashedWindow& window) {
    for_each(context, window.keys.count, WriteRecord{window, to});
  });
}

u64 HashedKeys::find(Context& context, u64 hash, u64 from) const {
  Context& worker = context.on(keys.device);
  const u64 window = window_for(context, keys.bytes);
  for (u64 position = from; position < keys.count; position += window) {
    const LocalItems local(worker, keys.slice(position, window));
    const HashedWindow part{local.items(), {}, layout, key_bits, seed, position};
    const u64 found = find_first(worker, local.items().count,
                                 [=] KEYLINK_LAMBDA(u64 i) { return part.hash(i) == hash; });
    if (found != kNone) return position + found;
  }
  return kNone;
}

}  // namespace keylink::host
