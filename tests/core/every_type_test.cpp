// Awkward input, for every type and layout, in C++ and in C.
#include <cstring>

#include "key_sets.hpp"
#include "subjects.hpp"
#include "tagged.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(EveryType);

using Key = std::uint64_t;
constexpr Key kTop = ~Key{0};

template <class Held, class Query>
void expect_positions(const Subject& subject, const std::vector<Held>& keys,
                      const std::vector<Query>& queries, const Positions& expected) {
  EXPECT_EQ(subject.ask<Held>(subject.make(keys), queries), subject.answers(expected));
}

TEST_P(EveryType, TakesEveryBitPatternAsAKeyAndAsAValue) {
  for_each_subject(options(), [](const Subject& subject) {
    const Keys queries{1, 0, kTop, 2, kTop - 1};
    expect_positions(subject, Keys{0, 1, kTop}, queries, {1, 0, 2, -1, -1});
    if (!subject.needs_order()) {
      expect_positions(subject, Keys{0, kTop, 1}, queries, {2, 0, 1, -1, -1});
    }
    if (!subject.takes_values()) return;
    const Table map = subject.make(Keys{0, 1, kTop}, Positions{-1, 5, 0});
    EXPECT_EQ(subject.ask<Key>(map, queries, 9), (Positions{5, -1, 0, 9, 9}));
  });
}

TEST_P(EveryType, WorksWithNoKeysOneKeyAndNoQueries) {
  for_each_subject(options(), [](const Subject& subject) {
    expect_positions(subject, Keys{}, Keys{0, 5, kTop}, {-1, -1, -1});
    expect_positions(subject, Keys{}, Keys{}, {});
    expect_positions(subject, Keys{77}, Keys{}, {});
    for (const Key key : {Key{0}, Key{77}, kTop}) {
      expect_positions(subject, Keys{key}, Keys{key, key + 1, key - 1, key ^ 1ULL << 63},
                       {0, -1, -1, -1});
    }
  });
}

TEST_P(EveryType, NamesARepeatedKeyOrTakesIt) {
  for_each_subject(options(), [](const Subject& subject) {
    const bool ordered = subject.needs_order();
    const Keys keys = ordered ? Keys{3, 7, 7} : Keys{7, 3, 7};
    if (subject.refuses_repeats()) {
      EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key 7 ", ordered ? "1 and 2" : "0 and 2"},
                        [&] { subject.make(keys); }));
    } else {
      expect_positions(subject, keys, Keys{3, 4}, {1, -1});
    }
  });
}

TEST_P(EveryType, CopesWithMassesOfRepeats) {
  Keys padded = reversed(sorted(shuffled(1000)));
  padded.resize(1'001'000, 0);
  Keys twice(200'000);
  for (std::size_t i = 0; i < twice.size(); ++i) twice[i] = i / 2;
  for (const Subject& subject : subjects(options(), false)) {
    SCOPED_TRACE(subject);
    if (subject.refuses_repeats()) {
      EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key 0 ", "positions 1000 and 1001"},
                        [&] { subject.make(padded); }));
      EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"positions"}, [&] { subject.make(twice); }));
    } else if (subject.type == Subject::kCounter) {
      EXPECT_NEAR(DistinctCounter<>(subject.make(padded)).estimate(), 1001, 30);
      EXPECT_NEAR(DistinctCounter<>(subject.make(twice)).estimate(), 100'000, 3000);
    } else {
      const bool pairs = subject.type == Subject::kMultiMap;
      EXPECT_EQ(subject.make(padded).size(), pairs ? 1'001'000 : 1001);
      EXPECT_EQ(subject.make(twice).size(), pairs ? 200'000 : 100'000);
    }
  }
}

TEST_P(EveryType, NeverTruncatesAQuery) {
  for_each_subject(options(), [](const Subject& subject) {
    expect_positions(subject, std::vector<std::uint32_t>{5, 0xffffffff},
                     Positions{(1LL << 32) + 5, -1, 5, 0xffffffff}, {-1, -1, 0, 1});
    expect_positions(subject, Keys{1, kTop}, Positions{-1, 1}, {-1, 0});
  });
}

TEST_P(EveryType, KeepsThePositionsOfSignedAndDescendingKeys) {
  for_each_subject(options(), [](const Subject& subject) {
    for (const auto& keys : {Positions{-3, 0, 9}, Positions{9, 4, 1}, Positions{9, 0, -3}}) {
      expect_positions(subject, keys, Positions{keys[0], keys[1], keys[2], 3}, {0, 1, 2, -1});
    }
  });
}

TEST_P(EveryType, TakesWideKeysRowsAndPaddedStructs) {
  for_each_subject(options(), [](const Subject& subject) {
    const Wide high = Wide{1} << 100;
    expect_positions(subject, std::vector<Wide>{5, high + 5, ~Wide{0}},
                     std::vector<Wide>{~Wide{0}, high + 5, 2 * high + 5, kTop}, {2, 1, -1, -1});
    if (subject.needs_order()) return;
    using Rows = std::vector<std::array<int, 3>>;
    expect_positions(subject, Rows{{1, 2, 3}, {-1, -1, -1}},
                     Rows{{-1, -1, -1}, {1, 2, 4}, {1, 2, 3}}, {1, -1, 0});
#ifdef KEYLINK_SEES_PADDING
    expect_positions(subject, tagged({7, 3}, 0x11), tagged({3, 4, 7}, 0xee), {1, -1, 0});
#endif
  });
}

TEST_P(EveryType, RefusesFloats) {
  const std::vector<double> floats{4};
  for (const Subject& subject : subjects(options(), true)) {
    SCOPED_TRACE(subject);
    EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"float64", "floats are refused"}, [&] {
      subject.make_in_c(span(floats).array(), span(Positions{0}).array());
    }));
    EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"float64", "floats are refused"},
                      [&] { subject.ask_in_c(subject.make(Keys{4}), span(floats).array()); }));
  }
}

TEST_P(EveryType, NamesTheLengthsOfKeysAndValuesThatDiffer) {
  for_each_subject(options(), [](const Subject& subject) {
    if (!subject.takes_values()) return;
    EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"3 keys", "2 values"}, [&] {
      subject.make(Keys{1, 2, 3}, Positions{1, 2});
    }));
  });
}

/// Keys and their positions as two columns of a matrix, whose first row is `offset` bytes in.
struct Columns {
  std::ptrdiff_t offset, stride;
  bool big_endian;

  static constexpr std::size_t kRows = 10;

  std::vector<char> matrix(const Keys& keys) const {
    std::vector<char> bytes(32 * kRows);
    for (std::size_t row = 0; row < kRows; ++row) {
      Key words[] = {keys[row], row};
      for (Key& word : words) word = big_endian ? __builtin_bswap64(word) : word;
      std::memcpy(&bytes[offset + std::ptrdiff_t(row) * stride], words, sizeof words);
    }
    return bytes;
  }
  template <class T>
  Span<const T> column(const Span<char>& matrix, int number) const {
    return {reinterpret_cast<const T*>(matrix.data() + offset + 8 * number), kRows, matrix.device(),
            stride};
  }
};

TEST_P(EveryType, ReadsArraysAtAnyStrideAlignmentAndByteOrder) {
  const Keys keys = combinations(5, 2);
  for_each_subject(options(), [&](const Subject& subject) {
    const auto expected = subject.bytes(subject.make(keys));
    for (const Columns& columns :
         {Columns{8, 16, false}, Columns{201, -19, false}, Columns{1, 24, true}}) {
      if (columns.big_endian && !subject.in_c) continue;  // C++ has no such type
      auto here = columns.matrix(keys);
      const auto there = put(here);
      for (const Span<char>& matrix : {span(here), span(there)}) {
        const auto key_column = columns.column<Key>(matrix, 0);
        const auto value_column = columns.column<std::int64_t>(matrix, 1);
        keylink_array arrays[] = {key_column.array(), value_column.array()};
        for (keylink_array& array : arrays) array.dtype.big_endian = columns.big_endian;
        const Table table = subject.in_c ? subject.make_in_c(arrays[0], arrays[1])
                                         : subject.make(key_column, value_column);
        EXPECT_TRUE(subject.bytes(table) == expected);
        EXPECT_EQ(subject.ask_in_c(table, arrays[0]), subject.answers(counting(keys.size())));
      }
    }
  });
}

template <class Keys>
void expect_same_bytes_as_on_the_cpu(const Subject& subject, const Keys& keys) {
  Subject on_cpu = subject;
  on_cpu.options.device = Device::cpu();
  EXPECT_TRUE(subject.bytes(subject.make(keys)) == on_cpu.bytes(on_cpu.make(keys)));
}

TEST_P(EveryType, HasTheSameBytesWhereverAndWheneverItIsBuilt) {
  for (const Subject& subject : subjects(options(), true)) {
    SCOPED_TRACE(subject);
    expect_same_bytes_as_on_the_cpu(subject, combinations(16, 8));
    expect_same_bytes_as_on_the_cpu(subject, combinations<Wide>(66, 2));
    if (subject.needs_order()) continue;
    auto keys = shuffled<std::uint32_t>(50'000);
    // Which of a key's values a HashMap keeps is left open, so it gets no repeats.
    if (!subject.refuses_repeats() && subject.type != Subject::kHashMap) {
      for (auto& key : keys) key %= 20'000;
    }
    expect_same_bytes_as_on_the_cpu(subject, keys);
#ifdef KEYLINK_SEES_PADDING
    expect_same_bytes_as_on_the_cpu(subject, tagged(keys, 0x11));
#endif
  }
}

}  // namespace
}  // namespace keylink::test
