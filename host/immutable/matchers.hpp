// What the bulk lookups on immutable tables share.
#pragma once

#include <keylink/device/lookup.hpp>

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Calls `run(inputs, outputs)` with arrays on the context's device, staging those that are not,
/// and inputs that the outputs would overwrite.
template <class Run>
void on_local_items(Context& context, Items inputs, const Items& outputs, const Run& run) {
  Buffer<char> input_copy;
  if (may_overwrite(outputs, inputs, true)) input_copy = move_to_scratch(context, inputs);
  const bool remote = outputs.device != context.device();
  if (!remote && !LocalItems::needs_copy(context, inputs)) return run(inputs, outputs);
  const u64 window = std::min(window_for(context, inputs.bytes + outputs.bytes), inputs.count);
  const auto staging = context.scratch<char>(remote ? window * outputs.bytes : 0);
  for (u64 first = 0; first < inputs.count; first += window) {
    context.check_interrupt();
    const LocalItems in(context, inputs.slice(first, window));
    const Items out = outputs.slice(first, window);
    const Items local = remote ? Items(staging.get(), out.count, out.type, context.device()) : out;
    run(in.items(), local);
    if (remote) copy_items(context, local, out);
  }
  context.wait();
}

/// The usual case has a kernel of its own, so that it is not charged the registers of the others.
struct NarrowMatch {
  keylink_view view;
  Items queries;
  KEYLINK_FN device::Match operator()(u64 i) const {
    const bool is_signed = device::read_view<device::Common>(view).has(device::kSignedKeys);
    return device::lookup_narrow(view, queries.integer<u64>(i), is_signed);
  }
};

struct AnyMatch {
  keylink_view view;
  Items queries;
  KEYLINK_FN device::Match operator()(u64 i) const {
    return device::read_view<device::Common>(view).has(device::kRowKeys)
               ? device::lookup_row(view, queries.at(i), queries.bytes)
               : device::lookup(view, queries.integer(i));
  }
};

/// Calls `launch(context, matcher, outputs)` with the matcher that suits the table and the queries.
template <class Launch>
void look_up(const keylink_table& table, const Items& queries, const Items& outputs, void* stream,
             const Launch& launch) {
  Context context = context_of(table, stream);
  const keylink_dtype key_type = table.header.key_type;
  const bool narrow = is_integer(key_type) && key_type.bytes <= 8 && queries.bytes <= 8;
  on_local_items(context, queries, outputs, [&](const Items& in, const Items& out) {
    if (narrow) return launch(context, NarrowMatch{table.view(), in}, out);
    launch(context, AnyMatch{table.view(), in}, out);
  });
}

}  // namespace keylink::host
