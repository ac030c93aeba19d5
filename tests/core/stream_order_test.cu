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

/// Tests that need a GPU whatever the table's device. Each runs twice, since the first launch of a
/// kernel waits for the whole GPU.
class BesideAStream : public OnDevice {
 protected:
  void SetUp() override {
    if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
    for (cudaStream_t* each : {&stream, &other}) {
      ASSERT_EQ(cudaStreamCreateWithFlags(each, cudaStreamNonBlocking), cudaSuccess);
    }
    ASSERT_EQ(cudaMallocHost(&pinned, kCount * sizeof(Key)), cudaSuccess);
    on_stream.stream = stream;
  }
  ~BesideAStream() override {
    if (pinned == nullptr) return;
    cudaFreeHost(pinned);
    cudaStreamDestroy(stream);
    cudaStreamDestroy(other);
  }

  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
  Key* pinned = nullptr;
  Options on_stream = options();
};
INSTANTIATE_TEST_SUITE_P(On, BesideAStream, testing::Bool(), device_name);

TEST_P(BesideAStream, ACallWaitsForKeysInPinnedMemory) {
  const Positions values = counting(kCount);
  const Keys queries{square(kCount - 1), 2, square(5)};
  const auto keys = host_span(pinned, kCount);
  for (int round = 0; round < 2; ++round) {
    for (const Subject& subject : subjects(on_stream, true)) {
      SCOPED_TRACE(subject);
      std::fill_n(pinned, kCount, 0);
      CudaCompiler::for_each(Device::cuda(), stream, kCount, WriteSquaresSlowly{pinned});
      const Table table = subject.make_in_c(keys.array(), span(values).array());
      cudaStreamSynchronize(stream);
      EXPECT_EQ(subject.ask_in_c(table, span(queries).array()),
                subject.answers({kCount - 1, -1, 5}));
    }
  }
}

TEST_P(BesideAStream, ABuildWaitsForValuesInPinnedMemory) {
  const auto keys = put(squares());
  for (int round = 0; round < 2; ++round) {
    for (const Layout layout : {Layout::hashed, Layout::trie, Layout::sorted}) {
      std::fill_n(pinned, kCount, 0);
      CudaCompiler::for_each(Device::cuda(), stream, kCount, WriteSquaresSlowly{pinned});
      on_stream.layout = layout;
      const FrozenMap<Key, Key> map(keys, host_span(pinned, kCount), on_stream);
      cudaStreamSynchronize(stream);
      EXPECT_EQ(map.get(squares(), 0), squares());
    }
  }
}

/// Runs until the host sets a word, or for some seconds if it never does.
struct WaitForTheHost {
  volatile Key* released;
  KEYLINK_FN void operator()(std::int64_t /*i*/) const {
    for (int turn = 0; turn < 300 && *released == 0; ++turn) dawdle();
  }
};

TEST_P(BesideAStream, GrowthAndMultiMapsDoNotWaitForAnotherStream) {
  const auto keys = put(shuffled(20'000));
  for (const Key released : {1, 0}) {
    HashMap<Key, Key> map(0, on_stream);
    *pinned = released;
    CudaCompiler::for_each(Device::cuda(), other, 1, WaitForTheHost{pinned});
    map.insert(keys, keys, stream);
    map.reserve(100'000, stream);
    const MultiMap multi(keys, keys, on_stream);
    if (released == 0) EXPECT_EQ(cudaStreamQuery(other), cudaErrorNotReady);
    *pinned = 1;
    cudaStreamSynchronize(other);
    EXPECT_EQ(map.size(), multi.size());
  }
}

TEST_P(BesideAStream, AGraphCapturesAnAddOfOneHostValue) {
  if (!device().is_cuda()) GTEST_SKIP() << "a graph holds no work of the CPU";
  HashMap<Key, int> map(kCount, on_stream);
  map.set_growth(0);
  const auto keys = put(squares());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  EXPECT_NO_THROW(map.add(keys, repeated(3, kCount), stream));
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  for (int replay = 0; replay < 2; ++replay) cudaGraphLaunch(runnable, stream);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(map.get(squares(), 0), std::vector<int>(kCount, 6));
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

TEST(Locate, TellsEachKindOfMemory) {
  if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
  const Array<int> pooled(8, Device::cuda());
  int* plain = nullptr;
  int* managed = nullptr;
  int* pinned = nullptr;
  cudaMalloc(&plain, 32);
  cudaMallocManaged(&managed, 32);
  cudaMallocHost(&pinned, 32);
  for (const int* gpu : {pooled.data(), plain, managed})
    EXPECT_EQ(Device::of(gpu + 1), Device::cuda());
  EXPECT_EQ(Device::of(pinned), Device::cpu());
  EXPECT_EQ(Device::of(&plain), Device::cpu());
  cudaFree(plain);
  cudaFree(managed);
  cudaFreeHost(pinned);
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
