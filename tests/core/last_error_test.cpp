// A failure's positions, key and errno, as keylink_get_last_error gives them.
#include <cerrno>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(LastError);

template <class Call>
keylink_error error_of(const Call& call) {
  EXPECT_THROW(call(), Error);
  keylink_error error{};
  error.size = sizeof error;
  check(keylink_get_last_error(&error));
  return error;
}

Positions positions_of(const keylink_error& error) {
  return {error.positions[0], error.positions[1]};
}

TEST_P(LastError, GivesBothPositionsOfADuplicate) {
  const keylink_error error = error_of([&] { Index(Keys{9, 4, 7, 4}, options()); });
  EXPECT_EQ(error.status, KEYLINK_DUPLICATE_KEY);
  EXPECT_EQ(positions_of(error), (Positions{1, 3}));
  EXPECT_STREQ(error.key, "4");
  EXPECT_STREQ(keylink_last_error(), "duplicate key 4 at positions 1 and 3");
  EXPECT_STREQ(error.message_from_one, "duplicate key 4 at positions 2 and 4");
}

TEST_P(LastError, CountsAcrossChunksWhereTheOrderBreaks) {
  IndexBuilder<std::uint64_t> builder(options());
  builder.add(Keys{1, 5});
  const keylink_error error = error_of([&] { builder.add(Keys{8, 6}); });
  EXPECT_EQ(positions_of(error), (Positions{3, -1}));
  EXPECT_STREQ(error.key, "6");
}

TEST_P(LastError, GivesAKeyThatDoesNotFit) {
  HashSet<std::uint8_t> set(4, options());
  const keylink_error error = error_of([&] { set.insert(Positions{1, 2, -300}); });
  EXPECT_EQ(positions_of(error), (Positions{2, -1}));
  EXPECT_STREQ(error.key, "-300");
}

TEST_P(LastError, GivesTheItemOfAPositionOutOfRange) {
  const Index index(Keys{1, 2, 4}, options());
  Keys keys(2);
  const keylink_error error = error_of([&] { index.key_at(Positions{0, -1}, keys); });
  EXPECT_EQ(positions_of(error), (Positions{1, -1}));
  EXPECT_EQ(error.key, nullptr);
  EXPECT_STREQ(error.message_from_one, "position 0 (item 2) is out of range for 3 keys");
}

TEST_P(LastError, GivesTheErrnoOfAFileAndNothingOfTheFailureBefore) {
  error_of([&] { Index(Keys{4, 4}, options()); });
  const keylink_error error = error_of([&] { Table::load("tests/data/absent", options()); });
  EXPECT_EQ(error.os_error, ENOENT);
  EXPECT_EQ(positions_of(error), (Positions{-1, -1}));
  EXPECT_EQ(error.key, nullptr);
  EXPECT_EQ(error_of([&] { Table::load("tests", options()); }).os_error, EISDIR);
}

TEST(Version, HasTheSameNumbersAsItsText) {
  EXPECT_EQ(keylink_version(), std::to_string(KEYLINK_VERSION_MAJOR) + "." +
                                   std::to_string(KEYLINK_VERSION_MINOR) + "." +
                                   std::to_string(KEYLINK_VERSION_PATCH));
}

}  // namespace
}  // namespace keylink::test
