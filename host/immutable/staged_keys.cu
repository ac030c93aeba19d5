#include "immutable/staged_keys.hpp"

#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

/// Keys that share one base, from which the others are stored as offsets.
constexpr u64 kGroup = 256;

template <class Word>
struct PackedRun {
  Word* bases;
  u8* offsets;
  u32 width;

  PackedRun(void* bytes, u64 count, u32 width)
      : bases(static_cast<Word*>(bytes)),
        offsets(reinterpret_cast<u8*>(bases + divide_up(count, kGroup))),
        width(width) {}

  static u64 bytes_for(u64 count, u32 width) {
    return divide_up(count, kGroup) * sizeof(Word) + count * width;
  }
};

template <class Word>
struct NoteWidth {
  const Word* keys;
  u64 count;
  u64* spare_bytes;

  KEYLINK_FN void operator()(u64 group) const {
    const u64 end = (group + 1) * kGroup < count ? (group + 1) * kGroup : count;
    u64 spare = sizeof(Word);
    for (Word span = keys[end - 1] - keys[group * kGroup]; span != Word{}; span = span >> 8)
      --spare;
    atomic_min(spare_bytes, spare);
  }
};

template <class Word>
struct Pack {
  const Word* keys;
  PackedRun<Word> run;

  KEYLINK_FN void operator()(u64 i) const {
    if (i % kGroup == 0) run.bases[i / kGroup] = keys[i];
    Word offset = keys[i] - keys[i / kGroup * kGroup];
    for (u32 byte = 0; byte < run.width; ++byte, offset = offset >> 8) {
      run.offsets[i * run.width + byte] = u8(device::low_word(offset));
    }
  }
};

template <class Word>
struct Unpack {
  const Word* bases;  // from the group of the first key
  const u8* offsets;  // from the first key
  u32 width;
  u64 skip;  // keys before the first in its group
  Word* keys;

  KEYLINK_FN void operator()(u64 i) const {
    Word offset{};
    for (u32 byte = width; byte-- != 0;) {
      offset = offset << 8 | device::to_word<Word>(u64{offsets[i * width + byte]});
    }
    keys[i] = bases[(skip + i) / kGroup] + offset;
  }
};

}  // namespace

template <class Word>
void StagedKeys<Word>::append(Context& context, const Word* keys, u64 count) {
  const auto spare = context.filled<u64>(1, 0xff);
  for_each(context, divide_up(count, kGroup), NoteWidth<Word>{keys, count, spare.get()});
  const auto width = u32(sizeof(Word) - context.read(spare.get()));
  const u64 bytes = PackedRun<Word>::bytes_for(count, width);
  const auto packed = context.scratch<char>(bytes);
  for_each(context, count, Pack<Word>{keys, {packed.get(), count, width}});
  Run run{count_, count, width, allocate({{}, Device::cpu(), nullptr, bytes})};
  context.copy(run.bytes.get(), Device::cpu(), packed.get(), context.device(), bytes);
  runs_.push_back(std::move(run));
  count_ += count;
}

template <class Word>
void StagedKeys<Word>::read(Context& context, u64 first, u64 length, Word* to) const {
  if (first < head_.count())
    head_.read(context, first, std::min(length, head_.count() - first), to);
  for (const Run& run : runs_) {
    const u64 begin = std::max(first, run.first);
    const u64 end = std::min(first + length, run.first + run.count);
    if (begin >= end) continue;
    const PackedRun<Word> packed(run.bytes.get(), run.count, run.width);
    const u64 skip = begin - run.first;
    const auto bases = context.scratch<Word>(divide_up(skip % kGroup + end - begin, kGroup));
    const auto offsets = context.scratch<u8>((end - begin) * run.width);
    context.copy(bases.get(), context.device(), packed.bases + skip / kGroup, Device::cpu(),
                 bases.size() * sizeof(Word));
    context.copy(offsets.get(), context.device(), packed.offsets + skip * run.width, Device::cpu(),
                 (end - begin) * run.width);
    for_each(
        context, end - begin,
        Unpack<Word>{bases.get(), offsets.get(), run.width, skip % kGroup, to + (begin - first)});
  }
}

template class StagedKeys<u64>;
template class StagedKeys<u128>;

}  // namespace keylink::host
