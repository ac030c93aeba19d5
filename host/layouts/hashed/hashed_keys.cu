#include "layouts/hashed/hashed_keys.hpp"

#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

struct Hasher {
  Items keys;
  u32 layout;
  u32 key_bits;
  u64 seed;

  KEYLINK_FN u64 operator()(u64 i) const {
    if (key_bits != 0) return device::hash_bits(keys.bits(i), key_bits, seed);
    if (layout == device::kHashedRows) return device::Row{keys.at(i), keys.bytes, 0}.hash(seed);
    if (layout == device::kHashed32)
      return device::hash32(u32(keys.integer<u64>(i).bits.low), seed);
    return device::hash64(keys.bits(i), seed);
  }
};

struct WriteRecord {
  Hasher hash;
  Items values;
  u64 first_position;
  u64 first_record;
  Records to;

  KEYLINK_FN void operator()(u64 i) const {
    to.set(first_record + i, hash(i), values.bytes != 0 ? values.bits(i) : first_position + i);
  }
};

}  // namespace

void HashedKeys::write(Context& context, u64 first, u64 count, const Records& to) const {
  const u64 window = window_for(context, keys.bytes + values.bytes);
  for (u64 done = 0; done < count; done += window) {
    context.poll();
    const u64 length = std::min(window, count - done);
    const LocalItems local_keys(context, keys.slice(first + done, length));
    const LocalItems local_values(context, values.slice(first + done, length));
    for_each(context, length,
             WriteRecord{{local_keys.items(), layout, key_bits, seed},
                         local_values.items(),
                         first + done,
                         done,
                         to});
  }
}

u64 HashedKeys::find(Context& context, u64 hash, u64 from) const {
  Context& worker = context.on(keys.device);
  const u64 window = window_for(context, keys.bytes);
  for (u64 position = from; position < keys.count; position += window) {
    const LocalItems local(worker, keys.slice(position, window));
    const Hasher hash_of{local.items(), layout, key_bits, seed};
    const u64 found = find_first(worker, local.items().count,
                                 [=] KEYLINK_LAMBDA(u64 i) { return hash_of(i) == hash; });
    if (found != kNone) return position + found;
  }
  return kNone;
}

}  // namespace keylink::host
