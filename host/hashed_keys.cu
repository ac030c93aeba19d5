#include "hashed_keys.hpp"

#include <optional>

#include "parallel.hpp"

namespace keylink::host {
namespace {

struct Hasher {
  Items keys;
  u32 layout;
  u64 seed;
  Records staged;

  KEYLINK_FN u64 operator()(u64 i) const {
    if (staged.high != nullptr) return staged.hash(i);
    if (layout == device::kHashedRows) return device::Row{keys.at(i), keys.bytes, 0}.hash(seed);
    if (layout == device::kHashed32)
      return device::hash32(u32(keys.integer<u64>(i).bits.low), seed);
    return device::hash64(keys.bits(i), seed);
  }
};

/// For billions of 64-bit keys in host memory, which the CPU reads several times.
struct PackedHasher {
  const u64* keys;
  u64 seed;
  KEYLINK_FN u64 operator()(u64 i) const { return device::hash64(keys[i], seed); }
};

template <class Hash>
struct FlagRange {
  Hash hash;
  u32 first, end, buckets;
  u8* flags;

  KEYLINK_FN void operator()(u64 i) const {
    flags[i] = u8(device::scale(u32(hash(i) >> 32), buckets) - first < end - first);
  }
};

struct WriteRecord {
  Hasher hash;
  Items values;
  u64 first_position;
  const u32* chosen;  // or null for all
  Records to;

  KEYLINK_FN void operator()(u64 j) const {
    const u64 i = chosen != nullptr ? chosen[j] : j;
    if (hash.staged.high != nullptr) return to.set(j, hash(i), hash.staged.payload(i));
    to.set(j, hash(i), values.bytes != 0 ? values.bits(i) : first_position + i);
  }
};

}  // namespace

u64 HashedKeys::gather(Context& context, u32 first, u32 end, u32 buckets, const Records& to,
                       u64 room) const {
  // A pass that wants a part of the keys picks it where they are, and moves only that part.
  const bool all = end - first == buckets;
  Context& worker = all ? context : context.on(keys.device);
  const u64 window = std::min(window_for(context, 5 + keys.bytes + values.bytes), keys.count);
  const auto flags = worker.scratch<u8>(all ? 0 : window);
  const auto chosen = worker.scratch<u32>(all ? 0 : window);
  const bool remote = &worker != &context;
  const auto outbox = worker.scratch<u32>(remote ? window * (1 + to.rest_words) : 0);

  u64 total = 0;
  for (u64 position = 0; position < keys.count && total <= room; position += window) {
    const LocalItems local(worker, keys.slice(position, window));
    const Hasher hash{local.items(), layout, seed,
                      staged.high != nullptr ? staged.from(position) : staged};
    context.poll();
    u64 found = local.items().count;
    if (!all) {
      if (layout == device::kHashed64 && staged.high == nullptr && hash.keys.packed() &&
          hash.keys.grain == 8) {
        const PackedHasher packed{reinterpret_cast<const u64*>(hash.keys.data), seed};
        for_each(worker, found, FlagRange<PackedHasher>{packed, first, end, buckets, flags.get()});
      } else {
        for_each(worker, found, FlagRange<Hasher>{hash, first, end, buckets, flags.get()});
      }
      found = select(worker, flags.get(), found, chosen.get());
    }
    std::optional<LocalItems> payloads;
    if (values.bytes != 0) payloads.emplace(worker, values.slice(position, window));

    const u64 count = std::min(found, room - total);
    const Records target = to.from(total);
    const Records written =
        remote ? Records{outbox.get(), outbox.get() + window, to.rest_words, to.hash_words}
               : target;
    for_each(worker, count,
             WriteRecord{hash, payloads ? payloads->items() : Items{}, position,
                         all ? nullptr : chosen.get(), written});
    if (remote) {
      context.copy(target.high, context.device(), written.high, worker.device(), 4 * count);
      context.copy(target.rest, context.device(), written.rest, worker.device(),
                   4 * count * to.rest_words);
    }
    total += found;
  }
  return total;
}

u64 HashedKeys::find(Context& context, u64 hash, u64 from) const {
  Context& worker = context.on(keys.device);
  const u64 window = window_for(context, keys.bytes);
  for (u64 position = from; position < keys.count; position += window) {
    const LocalItems local(worker, keys.slice(position, window));
    const Hasher hash_of{local.items(), layout, seed, {}};
    const u64 found = find_first(worker, local.items().count,
                                 [=] KEYLINK_LAMBDA(u64 i) { return hash_of(i) == hash; });
    if (found != kNone) return position + found;
  }
  return kNone;
}

}  // namespace keylink::host
