#include "immutable/matchers.hpp"
#include "multimap/multimap.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// Writes each query's number of values, or with `whole`, its run as the table packs it.
template <class Matcher>
struct WriteRun {
  Matcher match;
  Items out;
  bool whole;
  KEYLINK_FN void operator()(u64 i) const {
    const auto table = device::read_view<device::MultiMap>(match.view);
    const device::Run run = table.run(match.view, match(i));
    out.set_bits(i, whole ? run.pack(table.first_bits) : run.count);
  }
};

void write_runs(const keylink_table& table, const Items& queries, const Items& outputs, bool whole,
                void* stream) {
  check_query_type(table, queries.type);
  look_up(table, queries, outputs, stream, [&](Context& context, auto match, const Items& out) {
    for_each(context, out.count, WriteRun<decltype(match)>{match, out, whole});
  });
}

/// A match's query lies between those of the first matches of its own tile and of the next.
constexpr u64 kTile = 256;

struct WriteMatch {
  device::MultiMap table;
  const u64* runs;
  const u64* ends;  // of each query's matches
  const u64* tile_queries;
  const char* fallback;
  Items positions, values, found;

  KEYLINK_FN void operator()(u64 match) const {
    const u64 query = first_where(tile_queries[match / kTile], tile_queries[match / kTile + 1],
                                  [&](u64 i) { return ends[i] > match; });
    const auto [first, count] = device::Run::unpack(runs[query], table.first_bits);
    const u64 item = first + count - (ends[query] - match);
    if (positions.bytes != 0) positions.set_bits(match, query);
    if (found.bytes != 0) *found.at(match) = char(count != 0);
    if (values.bytes == 0) return;
    const char* from =
        count != 0 ? reinterpret_cast<const char*>(table.item_address(item)) : fallback;
    values.set_bytes(match, 0, from, values.bytes, 16);
  }
};

}  // namespace

void count_matches(const keylink_table& table, const Items& queries, const Items& counts,
                   void* stream) {
  check_position_type(counts.type, runs_of(table).item_count + 1, "the counts");
  write_runs(table, queries, counts, false, stream);
}

u64 retrieve(const keylink_table& table, const Items& queries, const Matches& matches,
             void* stream) {
  const device::MultiMap multimap = runs_of(table);
  const u64 count = queries.count;
  if (matches.positions.bytes != 0)
    check_position_type(matches.positions.type, count, "the positions");
  if (matches.values.bytes != 0) check_value_type(table, matches.values.type, "the values");
  if (matches.found.bytes != 0) check_flag_type(matches.found.type, "the found flags");

  Context context = context_of(table, stream);
  const auto run_buffer = context.scratch<u64>(count);
  const auto end_buffer = context.scratch<u64>(count);
  const u64* runs = run_buffer.get();
  u64* ends = end_buffer.get();
  write_runs(table, queries, Items(runs, count, kPositionType, table.device), true, stream);
  const u64 least = matches.outer ? 1 : 0;
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 i) {
    const u64 length = device::Run::unpack(runs[i], multimap.first_bits).count;
    ends[i] = length != 0 ? length : least;
  });
  const u64 total = running_sum(context, ends, count);
  check_room(matches.positions, total, "the positions");
  check_room(matches.values, total, "the values");
  check_room(matches.found, total, "the found flags");
  if (total == 0 || matches.positions.bytes + matches.values.bytes + matches.found.bytes == 0)
    return total;

  const auto tile_buffer = context.scratch<u64>(divide_up(total, kTile) + 1);
  u64* tile_queries = tile_buffer.get();
  for_each(context, tile_buffer.size(), [=] KEYLINK_LAMBDA(u64 tile) {
    tile_queries[tile] = first_where(0, count - 1, [&](u64 i) { return ends[i] > tile * kTile; });
  });
  const auto fallback = context.filled<char>(multimap.item_bytes, 0);
  if (matches.outer && matches.fallback != nullptr) {
    context.copy(fallback.get(), table.device, matches.fallback, Device::cpu(),
                 multimap.item_bytes);
  }
  const LocalOutput positions(context, matches.positions.slice(0, total), false);
  const LocalOutput values(context, matches.values.slice(0, total), false);
  const LocalOutput found(context, matches.found.slice(0, total), false);
  for_each(context, total,
           WriteMatch{multimap, runs, ends, tile_queries, fallback.get(), positions.items(),
                      values.items(), found.items()});
  for (const LocalOutput* output : {&positions, &values, &found}) output->deliver(context);
  context.wait();
  return total;
}

}  // namespace keylink::host
