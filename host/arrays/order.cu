#include "arrays/order.hpp"

#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

template <class Word>
struct Flipped {
  Items keys;
  u128 flip;
  KEYLINK_FN Word operator()(u64 i) const {
    return device::to_word<Word>(keys.integer<Word>(i).bits ^ flip);
  }
};

template <class Word>
struct NextIsNotGreater {
  Flipped<Word> key;
  KEYLINK_FN bool operator()(u64 i) const { return !(key(i) < key(i + 1)); }
};

template <class Word>
struct WriteFlipped {
  Flipped<Word> key;
  Word* to;
  KEYLINK_FN void operator()(u64 i) const { to[i] = key(i); }
};

/// The first position whose key does not continue the order, or `kNone`.
u64 first_out_of_order(Context& context, const Items& keys, u128 flip) {
  Context& worker = context.on(keys.device);
  // Shuffled keys show it within a short first window.
  u64 window = 1 << 14;
  for (u64 first = 0; first + 1 < keys.count;) {
    const LocalItems local(worker, keys.slice(first, window + 1));
    const u64 pairs = local.items().count - 1;
    const u64 found = keys.bytes == 16
                          ? find_first(worker, pairs, NextIsNotGreater<u128>{{local.items(), flip}})
                          : find_first(worker, pairs, NextIsNotGreater<u64>{{local.items(), flip}});
    if (found != kNone) return first + found + 1;
    first += pairs;
    window = window_for(context, keys.bytes);
  }
  return kNone;
}

bool follows(const std::string& before, const std::string& key, keylink_dtype type,
             bool descending) {
  const auto flipped = [&](const std::string& item) {
    const Items one(item.data(), 1, type, Device::cpu());
    return type.bytes == 16 ? Flipped<u128>{one, flip_for(type, descending)}(0)
                            : u128{Flipped<u64>{one, flip_for(type, descending)}(0), 0};
  };
  return flipped(before) < flipped(key);
}

}  // namespace

u128 flip_for(keylink_dtype type, bool descending) {
  const u64 all = descending ? ~u64{0} : 0;
  const u64 sign = type.kind == KEYLINK_INT ? u64{1} << 63 : 0;
  return type.bytes == 16 ? u128{all, all ^ sign} : u128{all ^ sign, 0};
}

bool Order::extend(Context& context, const Items& keys) {
  if (keys.count == 0) return true;
  const keylink_dtype type = native(keys.type);
  const auto key = [&](u64 i) { return fetch_item(context, keys, i); };
  bool descending = descending_;
  if (count_ == 1) descending = follows(last_, key(0), type, true);
  if (count_ == 0 && keys.count > 1) descending = follows(key(0), key(1), type, true);

  const bool joins = count_ == 0 || follows(last_, key(0), type, descending);
  const u64 at = joins ? first_out_of_order(context, keys, flip_for(type, descending)) : 0;
  if (at == kNone) {
    last_ = key(keys.count - 1);
    count_ += keys.count;
    descending_ = descending;
    return true;
  }
  const std::string before = at == 0 ? last_ : key(at - 1);
  const std::string offender = key(at);
  if (before == offender) fail_on_duplicate(text_of(keys, offender), count_ + at - 1, count_ + at);
  violation_ = {count_ + at, descending, text_of(keys, offender), text_of(keys, before)};
  return false;
}

void Order::fail_out_of_order(keylink_status status, const char* lead) const {
  fail(status, lead, "the keys ", violation_.descending ? "descend" : "ascend", " until position ",
       AtPosition{violation_.position}, ", where ", KeyText{violation_.key}, " follows ",
       violation_.previous_key);
}

template <class Word>
void ArrayKeys<Word>::read(Context& context, u64 first, u64 length, Word* to) const {
  each_window(context, keys_.slice(first, length), [&](u64 done, const Items& part) {
    for_each(context, part.count, WriteFlipped<Word>{{part, flip_}, to + done});
  });
}

template <class Word>
const Word* ArrayKeys<Word>::words(Context& context, u64 first, u64 length,
                                   Buffer<Word>& scratch) const {
  const bool are_words = flip_ == u128{} && keys_.bytes == sizeof(Word) && keys_.packed() &&
                         keys_.alignment >= alignof(Word) &&
                         !LocalItems::needs_copy(context, keys_);
  return are_words ? reinterpret_cast<const Word*>(keys_.at(first))
                   : OrderedKeys<Word>::words(context, first, length, scratch);
}

template <class Word>
void ArrayKeys<Word>::keep_words(Context& context) {
  keys_ = Items(words(context, 0, count(), kept_), count(), {KEYLINK_UINT, 0, 0, sizeof(Word)},
                context.device());
  flip_ = {};
}

template class ArrayKeys<u64>;
template class ArrayKeys<u128>;

}  // namespace keylink::host
