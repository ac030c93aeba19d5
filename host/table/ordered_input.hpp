#pragma once

#include <optional>

#include "arrays/order.hpp"
#include "arrays/survey.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// What the ordered layouts are planned from. The table may be written on another device than the
/// planner's, so each builder also gets a context and keys of its own.
template <class Word>
struct OrderedInput {
  /// It waits for the first and the last key, unless `span` tells them.
  OrderedInput(Context& context, const OrderedKeys<Word>& keys, keylink_dtype key_type, u128 flip,
               const Attachments& attached, const std::optional<KeySpan>& span = {})
      : planner(context),
        keys(keys),
        contents{keys.count(), key_type, attached.values.type, 0, attached.appendix},
        flip(flip),
        values(attached.values) {
    if (keys.count() == 0) return;
    if (span) {
      const Word one = device::to_word<Word>(span->least ^ flip);
      const Word other = device::to_word<Word>((span->least + u128{span->extent, 0}) ^ flip);
      least = std::min(one, other);
      greatest = std::max(one, other);
      return;
    }
    const auto ends = context.scratch<Word>(2);
    keys.read(context, 0, 1, ends.get());
    keys.read(context, keys.count() - 1, 1, ends.get() + 1);
    const std::vector<Word> both = context.read(ends.get(), 2);
    least = both[0];
    greatest = both[1];
  }

  Context& planner;
  const OrderedKeys<Word>& keys;
  Contents contents;
  u128 flip;
  Items values;  // of no bytes for an index
  Word least{};  // flipped
  Word greatest{};
};

}  // namespace keylink::host
