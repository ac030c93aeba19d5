#include "layouts/hashed/hashed_plan.hpp"

#include <algorithm>
#include <cmath>

#include <keylink/device/hashed.hpp>

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// With fewer bits, too many keys would clash and spill.
constexpr u32 kLeastFingerprintBits = 10;
constexpr u32 kLineIndexBits = 31;

/// A slot format and its load. A line is two buckets, and the number of keys that hash to a line
/// follows a Poisson distribution.
struct Format {
  u32 slots;
  u32 low_bits;
  u32 slot_bits;
  u64 keys_in_ten_lines;  // the load, chosen as a trade between memory and spills
  u64 spilled_in_10000;   // the share of keys beyond their line's slots at that load
};

template <u32 Slots>
constexpr Format format(u64 keys_in_ten_lines, u64 spilled_in_10000) {
  using Slot = device::SlotFormat<Slots>;
  return {Slots, Slot::kLowBits, Slot::kLowBits + Slot::kTagBits, keys_in_ten_lines,
          spilled_in_10000};
}

/// With X the Poisson-distributed keys of a line, the share that spills is close to
/// E[max(X - 2 * slots, 0)] / E[X]: 0.7% for 7 slots and 8.6 keys. The sizes of saved tables follow
/// from these numbers.
constexpr Format kFormats[] = {
    format<7>(/*keys_in_ten_lines=*/86, /*spilled_in_10000=*/72),
    format<6>(/*keys_in_ten_lines=*/84, /*spilled_in_10000=*/210),
    format<5>(/*keys_in_ten_lines=*/62, /*spilled_in_10000=*/155),
    format<3>(/*keys_in_ten_lines=*/36, /*spilled_in_10000=*/335),
    format<2>(/*keys_in_ten_lines=*/21, /*spilled_in_10000=*/432),
};

struct Choice {
  Format format;
  u64 lines = kNone;
  u32 fingerprint_bits = 0;
};

Choice fit(const Format& format, const HashedNeeds& needs) {
  if (needs.payload_bits > format.low_bits || (format.slots == 5 && !needs.is_packed)) return {};
  const u32 remainder_bits = format.slot_bits - needs.payload_bits;
  const u64 lines = std::max<u64>(divide_up(10 * needs.count, format.keys_in_ten_lines), 1);
  // A slot identifies its key if the line's number supplies the bits that the slot lacks.
  // Beyond its low half, a hash of under 64 bits repeats some of them.
  const u32 held = std::min(remainder_bits, std::max(remainder_bits + needs.hash_bits, 96U) - 64);
  const u32 lacking = needs.hash_bits - std::min(held, needs.hash_bits);
  const u64 exact_lines = lacking < kLineIndexBits ? u64{1} << lacking : kNone;
  if (needs.fingerprint_will_do && remainder_bits >= kLeastFingerprintBits) {
    return {format, lines, std::min(remainder_bits, 64U)};
  }
  return {format, std::max(lines, exact_lines), 0};
}

Choice choose(const HashedNeeds& needs) {
  Choice best{};
  for (const Format& format : kFormats) {
    const Choice choice = fit(format, needs);
    if (choice.lines < best.lines) best = choice;
  }
  // The passes of a build halve the lines again and again, down to 1,024 or fewer.
  best.lines = round_up(best.lines, u64{1} << bit_width(best.lines >> 10));
  return best;
}

}  // namespace

u64 slot_bytes(const HashedNeeds& needs) {
  if (choose(needs).lines >> kLineIndexBits != 0) return kNone;
  const HashedPlan plan = plan_hashed(needs, 0);
  return u64{plan.buckets} * 32 + plan.spill_entries * 16;
}

HashedPlan plan_hashed(const HashedNeeds& needs, u32 attempt) {
  const Choice best = choose(needs);
  if (best.lines >> kLineIndexBits != 0) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "the hashed layout cannot hold ", needs.count,
         " of these keys, as it has fewer than 2^32 buckets; sort the keys to get another layout");
  }

  u64 expected = needs.count * best.format.spilled_in_10000 / 10000;
  if (best.fingerprint_bits != 0 && best.fingerprint_bits < 64) {
    expected += needs.count * best.format.keys_in_ten_lines / 10 >> best.fingerprint_bits;
  }
  // A second seed cures unlucky keys. Only a user's poor hash gets further.
  if (attempt >= 2) expected = std::min((expected + 1) << 2 * (attempt - 1), needs.count);
  // The spill array has room for eight standard deviations beyond the expected count.
  const u64 chance = 16 + 8 * u64(std::sqrt(double(expected)));
  const u64 margin = expected == needs.count ? expected : std::min(chance, needs.count);

  HashedPlan plan{};
  plan.seed = device::mix(attempt + 1);
  plan.slots = best.format.slots;
  plan.buckets = u32(2 * best.lines);
  plan.spill_homes = u32(std::min(expected * 5 / 4 + 1, device::ones(31)));  // filled to 0.4
  plan.spill_entries = 2 * u64{plan.spill_homes} + margin;
  plan.most_spilled = expected * 3 / 2 + margin;
  plan.fingerprint_mask = best.fingerprint_bits == 0 ? 0 : device::ones(best.fingerprint_bits);
  return plan;
}

}  // namespace keylink::host
