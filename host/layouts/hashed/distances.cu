#include "layouts/hashed/distances.hpp"

#include <cstring>

#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

struct WriteDistance {
  Items keys;
  u64 least;
  Items to;
  KEYLINK_FN void operator()(u64 i) const { to.set_bits(i, keys.integer(i).bits.low - least); }
};

}  // namespace

device::Packed Distances::reserve(BlockWriter& block) const {
  return {{}, span_.least, kept_ ? block.reserve(stored_bytes()) : 0, span_.bits(), 0};
}

Items Distances::store(Context& context, const device::Packed& table) const {
  if (!kept_) return items(keys_.count, type(), context.device());
  const Items stored(reinterpret_cast<void*>(table.table.common.address + table.distances),
                     keys_.count, type(), context.device());
  read(context, 0, stored);
  return stored;
}

void Distances::read(Context& context, u64 first, const Items& to) const {
  each_window(context, keys_.slice(first, to.count), [&](u64 done, const Items& part) {
    for_each(context, part.count, WriteDistance{part, span_.least.low, to.slice(done, kNone)});
  });
}

std::string Distances::text(const std::string& item) const {
  u128 distance{};
  std::memcpy(&distance, item.data(), item.size());
  const u128 key = span_.least + distance;
  return text_of(keys_, {reinterpret_cast<const char*>(&key), keys_.bytes});
}

}  // namespace keylink::host
