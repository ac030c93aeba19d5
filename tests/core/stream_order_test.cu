// Every type beside work that is still running on a GPU, and at the end of the program.
#include "key_sets.hpp"
#include "subjects.hpp"

namespace keylink::test {
namespace {

using Key = std::uint64_t;
using detail::CudaCompiler;
constexpr int kCount = 64;

/// The CPU has no streams, so there these tests only check their own expectations.
class StreamOrder : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped() || !device().is_cuda()) return;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  }
  ~StreamOrder() override {
    if (stream != nullptr) cudaStreamDestroy(stream);
  }

  cudaStream_t stream = nullptr;
};
INSTANTIATE_TEST_SUITE_P(On, StreamOrder, testing::Bool(), device_name);

KEYLINK_FN void dawdle() {
#ifdef __CUDA_ARCH__
  for (const long long start = clock64(); clock64() - start < 20'000'000;) {
  }
#endif
}

KEYLINK_FN Key square(std::int64_t i) { return i * i; }

Keys squares() {
  Keys keys(kCount);
  for (int i = 0; i < kCount; ++i) keys[i] = square(i);
  return keys;
}

struct WriteSquaresSlowly {
  Key* keys;
  KEYLINK_FN void operator()(std::int64_t i) const {
    dawdle();
    keys[i] = square(i);
  }
};

TEST_P(StreamOrder, ABuildWaitsForTheKeys) {
  Options on_stream = options();
  on_stream.stream = stream;
  const auto values = put(counting(kCount));
  const Keys queries{square(kCount - 1), 2, square(5)};
  for (const Subject& subject : subjects(on_stream, true)) {
    SCOPED_TRACE(subject);
    const auto keys = put(Keys(kCount));
    CudaCompiler::for_each(device(), stream, kCount, WriteSquaresSlowly{keys.data()});
    const Table table = subject.make_in_c(span(keys).array(), span(values).array());
    on_stream.stream.synchronize(device());
    EXPECT_EQ(subject.ask_in_c(table, span(queries).array()), subject.answers({kCount - 1, -1, 5}));
  }
}

/// Writes the answer for each square, which is its position or, from a set, 0.
struct AskSlowly {
  Subject::Type type;
  keylink_view raw;
  std::int64_t* answers;

  KEYLINK_FN void operator()(std::int64_t i) const {
    dawdle();
    answers[i] = ask(square(i));
  }
  KEYLINK_FN std::int64_t ask(Key key) const {
    using Value = std::int64_t;
    if (type == Subject::kFrozenMap) return FrozenMapView<Key, Value>{{raw}}.get(key, -1);
    if (type == Subject::kHashMap) return HashMapView<Key, Value>{{{}, raw}}.get(key, -1);
    if (type == Subject::kHashSet) return HashSetView<Key>{{{}, raw}}.contains(key) ? 0 : -1;
    if (type != Subject::kMultiMap) return IndexView<Key>{{raw}}.find(key);
    const auto values = MultiMapView<Key, Value>{{raw}}.equal_range(key);
    return values.size() == 1 ? values[0] : -1;
  }
};

/// Spoils memory as it comes back, without waiting for any stream but the default one.
struct SpoilingResource {
  Device device;
  std::vector<Array<char>> arrays;

  void* allocate(cudaStream_t /*stream*/, std::size_t bytes, std::size_t /*alignment*/) {
    return arrays.emplace_back(bytes, device).data();
  }
  void deallocate(cudaStream_t /*stream*/, void* pointer, std::size_t bytes,
                  std::size_t /*alignment*/) const {
    if (device.is_cuda()) cudaMemsetAsync(pointer, 0, bytes, nullptr);
  }
};

TEST_P(StreamOrder, AKernelOutlivesTheOwner) {
  for (Subject subject : subjects(options(), true)) {
    if (subject.type == Subject::kCounter) continue;  // its kernels give no answers
    SCOPED_TRACE(subject);
    const Table original = subject.make(squares());
    const auto answers = put(Positions(kCount, -2));
    SpoilingResource resource{device(), {}};
    subject.options.allocator = resource;
    {
      const Table table = original.to(device(), subject.options);
      CudaCompiler::for_each(device(), stream, kCount,
                             AskSlowly{subject.type, table.raw_view(), answers.data()});
    }
    Stream(stream).synchronize(device());
    EXPECT_EQ(fetch(answers), subject.answers(counting(kCount)));
  }
}

// Constructed before CUDA starts, so destroyed after it has shut down.
std::vector<Table> survivors;

TEST_P(StreamOrder, OwnersMayOutliveTheContext) {
  const auto build_and_exit = [] {
    for (const Subject& subject : subjects(options(), true)) {
      survivors.push_back(subject.make(squares()));
    }
    std::exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(build_and_exit(), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace keylink::test
