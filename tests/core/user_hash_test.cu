#include "counting_allocator.hpp"
#include "key_sets.hpp"
#include "tagged.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(UserHash);

using Ids = std::vector<std::uint32_t>;

template <int Bits>
void check_index(std::size_t count, const Options& options) {
  const Ids ids = shuffled<std::uint32_t>(count);
  const Index<Tagged, HashId<Bits>, SameId> index(tagged(ids, 1), options);
  EXPECT_TRUE(index.find(tagged(ids, 2)) == counting(count));
  EXPECT_TRUE(index.find(ids) == counting(count));
  EXPECT_TRUE(index.find(shuffled<std::uint32_t>(count, count)) == Positions(count, -1));
}

TEST_P(UserHash, ConfirmsEveryCandidateHoweverPoorTheHash) {
  check_index<32>(50'000, options());
  check_index<10>(20'000, options());
  check_index<0>(200, options());
}

TEST_P(UserHash, DecidesWhatADuplicateIs) {
  auto keys = tagged({7, 3, 7}, 0);
  keys[2].tag = 'x';
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"0 and 2"},
                    [&] { Index<Tagged, HashId<0>, SameId>(keys, options()); }));
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"0 and 1"}, [&] {
    Index<Tagged, HashId<32>, SameId>(tagged(Ids(1'000'000, 0), 0), options());
  }));
}

TEST_P(UserHash, ServesMapsAndFactorize) {
  const FrozenMap<Tagged, double, HashId<1>, SameId> map(put(tagged({7, 3, 9}, 0)),
                                                         std::vector<double>{0.5, 1.5, 2.5});
  EXPECT_EQ(map.get(Ids{9, 8, 7}, -1), (std::vector<double>{2.5, -1, 0.5}));
  EXPECT_TRUE(map.contains(std::uint32_t{3}));

  Positions codes(6);
  const auto index = factorize<HashId<1>, SameId>(tagged({5, 3, 5, 8, 3, 7}, 0), codes, options());
  EXPECT_EQ(codes, (Positions{0, 1, 0, 2, 1, 3}));
  EXPECT_EQ(index.key_at(3).id, 7U);
}

TEST_P(UserHash, AnAllocatorMayFailAtAnyCall) {
  CountingAllocator books;
  Options counted = options();
  counted.allocator = books.get();
  const auto keys = tagged({7, 3, 9}, 0);
  books.refuse_each([&] { Index<Tagged, HashId<1>, SameId>(keys, counted); });
}

}  // namespace
}  // namespace keylink::test
