#include "counter/counter.hpp"

#include <cmath>

#include "arrays/stored.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

constexpr i64 kLeastPrecision = 4;
constexpr i64 kMostPrecision = 18;

// The estimator is Otmar Ertl's improved one, from "New cardinality estimation algorithms for
// HyperLogLog sketches". These two series correct for empty and for saturated registers, in place
// of tables of bias.

double sigma(double share) {
  double sum = share;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    before = sum;
    share *= share;
    sum += share * weight;
  }
  return sum;
}

double tau(double share) {
  if (share == 0 || share == 1) return 0;
  double sum = 1 - share;
  for (double weight = 0.5, before = -1; sum != before; weight /= 2) {
    before = sum;
    share = std::sqrt(share);
    sum -= (1 - share) * (1 - share) * weight;
  }
  return sum / 3;
}

/// The estimator takes the registers to be many. With m of them it is too high by this, over m:
/// by 1/2 while nearly all are empty, as linear counting is, and by 3 ln 2 - 1 once none is
/// (Flajolet and others). Between those, the cube root matches simulations to 0.15% at m = 16.
double relative_bias(double empty_share) {
  const double when_full = 3 * std::log(2.0) - 1;
  return when_full - (when_full - 0.5) * std::cbrt(empty_share);
}

}  // namespace

Header counter_header(keylink_dtype key_type, i64 precision, bool masked) {
  check_key_type(key_type, "the keys");
  if (precision < kLeastPrecision || precision > kMostPrecision) {
    fail(KEYLINK_INVALID_ARGUMENT, "the precision is ", precision, "; the range is ",
         kLeastPrecision, " to ", kMostPrecision);
  }
  Header header{};
  header.kind = KEYLINK_DISTINCT_COUNTER;
  header.key_type = is_row(key_type) ? native(key_type) : kPositionType;
  header.bytes = sizeof header + round_up(u64{1} << precision, kArrayAlignment);
  device::Counter counter{};
  counter.common.layout = device::kSketch;
  counter.common.flags = flags_of(header.key_type);
  counter.common.key_bytes = u32(item_bytes(header.key_type));
  counter.precision = u32(precision);
  if (masked && is_row(key_type)) {
    counter.common.flags |= device::kMaskedRows;
    counter.common.keys = header.bytes;
    header.bytes += round_up(counter.common.key_bytes, kArrayAlignment);
  }
  header.seal(counter);
  return header;
}

keylink_table create_counter(Context& context, keylink_dtype key_type, i64 precision) {
  const Header header = counter_header(key_type, precision, context.options().row_mask != nullptr);
  keylink_table table = filled_table(context, header, 0);
  if (const device::Common common = header.common(); common.keys != 0) {
    write_row_mask(context, common.key_bytes, reinterpret_cast<u32*>(table.block + common.keys));
  }
  return table;
}

device::Counter registers_of(const keylink_table& table) {
  if (table.header.kind != KEYLINK_DISTINCT_COUNTER) fail_on_kind(table, "a DistinctCounter");
  return table.view<device::Counter>();
}

void clear_counter(const Context& context, const keylink_table& table) {
  context.fill(table.block + sizeof(Header), 0, u64{1} << registers_of(table).precision);
}

double estimate(Context& context, const keylink_table& table) {
  const device::Counter counter = registers_of(table);
  const u64 count = u64{1} << counter.precision;
  double shares[256] = {};
  for (const u8 rank : context.read(reinterpret_cast<const u8*>(counter.registers()), count)) {
    shares[rank] += 1 / double(count);
  }
  if (shares[0] == 1) return 0;
  const u32 saturated = 65 - counter.precision;
  double sum = tau(1 - shares[saturated]);
  for (u32 rank = saturated - 1; rank > 0; --rank) sum = (sum + shares[rank]) / 2;
  return double(count) / (2 * std::log(2.0) * (sum + sigma(shares[0]))) *
         (1 - relative_bias(shares[0]) / double(count));
}

}  // namespace keylink::host
