// A fixture that runs each test on the CPU and, where there is one, on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <vector>

#include <keylink/keylink.hpp>

namespace keylink::test {

using Positions = std::vector<std::int64_t>;

class OnDevice : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (GetParam() && gpu_count() == 0) GTEST_SKIP() << "no GPU";
  }

  static Device device() { return GetParam() ? Device::cuda() : Device::cpu(); }

  static Options options(Layout layout = Layout::automatic) {
    Options result;
    result.device = device();
    result.layout = layout;
    return result;
  }

  /// With the least scratch, so that modest tables take many passes and pieces.
  static Options frugal(Layout layout = Layout::automatic) {
    Options result = options(layout);
    result.scratch_bytes = 1 << 24;
    return result;
  }

  /// A copy on the device under test.
  template <class T>
  static Array<T> put(const std::vector<T>& items) {
    Array<T> array(items.size(), device());
    copy(items, array);
    return array;
  }

  template <class T>
  static std::vector<T> fetch(const Array<T>& array) {
    std::vector<T> items(array.size());
    copy(array, items);
    return items;
  }
};

inline std::string device_name(const testing::TestParamInfo<bool>& info) {
  return info.param ? "gpu" : "cpu";
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KEYLINK_SUITE(Name)                       \
  class Name : public keylink::test::OnDevice {}; \
  INSTANTIATE_TEST_SUITE_P(On, Name, testing::Bool(), keylink::test::device_name)
// NOLINTEND(bugprone-macro-parentheses)

/// Whether `call` throws an `Error` with this status and all these phrases.
template <class Call>
testing::AssertionResult fails(keylink_status status, std::initializer_list<std::string> phrases,
                               const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    bool matches = error.status() == status;
    for (const std::string& phrase : phrases) matches &= message.find(phrase) != std::string::npos;
    if (matches) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << error.status() << ": " << message;
  }
  return testing::AssertionFailure() << "no error";
}

inline Positions counting(std::size_t count) {
  Positions positions(count);
  for (std::size_t i = 0; i < count; ++i) positions[i] = std::int64_t(i);
  return positions;
}

template <class Key, class Table>
std::vector<Key> all_keys(const Table& table) {
  std::vector<Key> keys(table.size());
  table.key_at(counting(keys.size()), keys);
  return keys;
}

}  // namespace keylink::test
