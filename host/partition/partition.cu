#include "partition/partition.hpp"

#include <keylink/device/partition.hpp>

#include "arrays/counting_sort.hpp"
#include "arrays/stored.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

u32 checked_parts(i64 parts) {
  if (parts < 1 || parts > KEYLINK_MAX_PARTS)
    fail(KEYLINK_INVALID_ARGUMENT, "there are ", parts, " parts; the range is 1 to ",
         KEYLINK_MAX_PARTS);
  return u32(parts);
}

struct Owners {
  Items keys;
  u64 mask;
  u32 parts;

  KEYLINK_FN u32 operator()(u64 i) const {
    if (is_row(keys.type)) return device::owner_of({keys.at(i), keys.bytes, mask}, parts);
    return keys.bytes == 16 ? device::owner_of(keys.integer(i), parts)
                            : device::owner_of(keys.integer<u64>(i), parts);
  }
};

struct WriteOwner {
  Owners owner_of;
  Items out;
  KEYLINK_FN void operator()(u64 i) const { out.set_bits(i, owner_of(i)); }
};

/// The output that has the place of each key, if it is asked for.
struct Places {
  Items places;
  KEYLINK_FN void note_place(u64 i, u64 place) const {
    if (places.bytes != 0) places.set_bits(i, place);
  }
};

/// Keys of any type, as the source of a counting sort. A key stands for itself by its position.
struct AnyKeys : Places {
  Owners part_of;
  Items grouped;

  KEYLINK_FN static u64 load(u64 i) { return i; }
  KEYLINK_FN void store(u64 i, u32 /*part*/, u64 place) const {
    const Items& keys = part_of.keys;
    grouped.set_bytes(place, 0, keys.at(i), keys.bytes, keys.alignment);
  }
};

/// Packed 64-bit integers. Hashing is bound by instructions, and these need the fewest.
template <class Key>
struct WordKeys : Places {
  const Key* keys;
  Key* grouped;
  u32 parts;

  KEYLINK_FN Key load(u64 i) const { return keys[i]; }
  KEYLINK_FN u32 part_of(Key key) const { return owner_of(key, parts); }
  KEYLINK_FN void store(Key key, u32 /*part*/, u64 place) const { grouped[place] = key; }
};

struct WriteCount {
  Stretches stretches;
  Items counts;
  KEYLINK_FN void operator()(u64 part) const {
    counts.set_bits(part, stretches.begin_of(part + 1) - stretches.begin_of(part));
  }
};

template <class Keys>
void sort_by_owner(Context& context, const Keys& keys, u64 count, const Items& counts) {
  counting_sort(context, keys, count, u32(counts.count), [&](const Stretches& stretches) {
    for_each(context, counts.count, WriteCount{stretches, counts});
  });
}

}  // namespace

void write_owners(Context& context, const Items& keys, i64 parts, const Items& owners) {
  const u32 part_count = checked_parts(parts);
  check_position_type(owners.type, part_count, "the owners");
  if (may_overwrite(owners, keys, false))
    fail(KEYLINK_INVALID_ARGUMENT, "the owners overlap the keys");
  const RowMask mask(context, keys.bytes);
  each_window(context, keys, [&](u64 first, const Items& part) {
    const LocalOutput out(context, owners.slice(first, part.count), false);
    for_each(context, part.count, WriteOwner{{part, mask.address(), part_count}, out.items()});
    out.deliver(context);
  });
  context.wait();
}

void group_by_owner(Context& context, const Items& keys, const Items& grouped, const Items& places,
                    const Items& counts) {
  const u32 parts = checked_parts(i64(counts.count));
  check_position_type(counts.type, keys.count + 1, "the counts");
  if (places.bytes != 0) check_position_type(places.type, keys.count, "the places");
  if (!compatible(grouped.type, keys.type)) {
    fail(KEYLINK_TYPE_ERROR, "the array for the grouped keys has ", type_name(grouped.type),
         ", but the keys are ", type_name(keys.type));
  }
  if (may_overwrite(grouped, keys, false) || may_overwrite(places, keys, false))
    fail(KEYLINK_INVALID_ARGUMENT, "an output overlaps the keys");

  const RowMask mask(context, keys.bytes);
  const LocalItems local(context, keys);
  const LocalOutput to(context, grouped, false), moved(context, places, false);
  const LocalOutput tally(context, counts, false);
  const Items in = local.items(), out = to.items();
  const auto sort_words = [&](auto zero) {
    using Key = decltype(zero);
    const WordKeys<Key> words{{moved.items()},
                              reinterpret_cast<const Key*>(in.data),
                              reinterpret_cast<Key*>(out.data),
                              parts};
    sort_by_owner(context, words, in.count, tally.items());
  };
  const auto are_words = [](const Items& items) {
    return !is_row(items.type) && items.bytes == 8 && items.alignment == 8 && items.packed();
  };
  if (are_words(in) && are_words(out)) {
    in.type.kind == KEYLINK_INT ? sort_words(i64{}) : sort_words(u64{});
  } else {
    const AnyKeys any{{moved.items()}, {in, mask.address(), parts}, out};
    sort_by_owner(context, any, in.count, tally.items());
  }
  for (const LocalOutput* output : {&to, &moved, &tally}) output->deliver(context);
  context.wait();
}

}  // namespace keylink::host
