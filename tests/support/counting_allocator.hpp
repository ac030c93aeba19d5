#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <thread>
#include <utility>

#include "on_device.hpp"

namespace keylink::test {

/// Keeps books on what a table takes, fills new memory with junk, and can refuse its n-th call.
class CountingAllocator {
 public:
  int calls = 0;
  std::size_t live[2] = {};  // by purpose
  std::size_t peak_scratch = 0;
  std::size_t available = SIZE_MAX;  // for blocks and scratch together

  keylink_allocator get() { return {&allocate, &deallocate, this}; }
  bool balanced() const { return loans_.empty(); }

  /// Whether `call` gets as far as its allocation number `n`. That one is refused, which `call`
  /// must report. With fewer allocations it must succeed. Either way it must return its scratch.
  bool refuse(int n, const std::function<void()>& call) {
    calls = 0;
    refused_ = n;
    const auto failed = fails(KEYLINK_OUT_OF_MEMORY, {"needs", "free", "allocator refused"}, call);
    const bool reached = calls > std::exchange(refused_, -1);
    EXPECT_STREQ(failed.message(), reached ? "" : "no error") << "allocation " << n;
    EXPECT_EQ(live[KEYLINK_FOR_SCRATCH], 0U) << "allocation " << n;
    return reached;
  }

  /// Refuses each allocation of a call that keeps nothing, in turn.
  void refuse_each(const std::function<void()>& call) {
    for (int n = 0; refuse(n, call); ++n) ASSERT_TRUE(balanced()) << "allocation " << n;
    EXPECT_TRUE(balanced());
  }

 private:
  static void* allocate(void* context, std::size_t bytes, std::int32_t purpose,
                        keylink_device device, void* stream) {
    auto& self = *static_cast<CountingAllocator*>(context);
    EXPECT_EQ(std::this_thread::get_id(), self.thread_);
    if (self.calls++ == self.refused_) return nullptr;
    if (bytes > self.available - self.live[0] - self.live[1]) return nullptr;
    void* pointer = nullptr;
    check(keylink_allocate(bytes, device, stream, &pointer));
    const std::vector<std::uint8_t> junk(std::min<std::size_t>(bytes, 1 << 22), 0xa5);
    copy(junk, Span(static_cast<std::uint8_t*>(pointer), junk.size(), device));
    self.loans_[pointer] = bytes;
    self.live[purpose] += bytes;
    self.peak_scratch = std::max(self.peak_scratch, self.live[KEYLINK_FOR_SCRATCH]);
    return pointer;
  }

  static void deallocate(void* context, void* pointer, std::size_t bytes, std::int32_t purpose,
                         keylink_device device, void* /*stream*/) {
    auto& self = *static_cast<CountingAllocator*>(context);
    EXPECT_EQ(self.loans_[pointer], bytes);
    self.loans_.erase(pointer);
    self.live[purpose] -= bytes;
    keylink_free(pointer, device);
  }

  int refused_ = -1;
  std::map<void*, std::size_t> loans_;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace keylink::test
