// Tables in CUDA C++ kernels, and with the CUDA types that users bring.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "key_sets.hpp"
#include "on_device.hpp"

#if CUDART_VERSION >= 13000
#include <cuda/stream_ref>
using StreamRef = cuda::stream_ref;
#else
/// CUDA 12 lacks cuda::stream_ref, or has it as an experiment.
struct StreamRef {
  StreamRef(cudaStream_t stream) : stream(stream) {}
  cudaStream_t get() const { return stream; }
  cudaStream_t stream;
};
#endif

namespace keylink::test {
namespace {

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    on_stream.stream = StreamRef{stream};
  }
  ~Gpu() override {
    if (stream != nullptr) cudaStreamDestroy(stream);
  }

  template <class T>
  std::vector<T> fetch(const Array<T>& array) {
    std::vector<T> items(array.size());
    copy(array, items, stream);
    return items;
  }

  cudaStream_t stream = nullptr;
  Options on_stream;
};

Options on_gpu() {
  Options options;
  options.device = Device::cuda();
  return options;
}

__device__ void dawdle() {
  for (const long long start = clock64(); clock64() - start < 100'000'000;) {
  }
}

/// Maps each position to its key, and that through a second table.
__global__ void chain(IndexView<std::uint64_t> index, FrozenMapView<std::uint64_t, double> map,
                      bool slow, double* out) {
  if (slow) dawdle();
  const std::uint64_t key = index.key_at(threadIdx.x);
  const bool right = index[key] == threadIdx.x && index.find(-1) == -1 && !map.contains(key + 1024);
  out[threadIdx.x] = right ? map.get(key, -1) : -2;
}

__global__ void make_keys_slowly(std::uint64_t* keys) {
  dawdle();
  keys[threadIdx.x] = device::mix(threadIdx.x + 99);
}

struct Square {
  __host__ __device__ std::int64_t operator()(std::int64_t i) const { return i * i; }
};

TEST_F(Gpu, AKernelUsesTwoTablesAndOutlivesTheirOwners) {
  const Keys keys = combinations(10, 5);
  const std::vector<double> values(keys.begin(), keys.end());
  const Array<double> out(keys.size(), Device::cuda());
  for (const bool slow : {false, true}) {
    {
      Options hashed = on_gpu();
      hashed.layout = Layout::hashed;
      const Index index(keys, on_gpu());
      const FrozenMap map(keys, values, hashed);
      chain<<<1, keys.size(), 0, stream>>>(index.view(), map.view(), slow, out.data());
    }
    const Index takes_their_memory(shuffled(200), on_gpu());
    EXPECT_EQ(fetch(out), values);
  }
}

TEST_F(Gpu, ABuildWaitsForItsStream) {
  const Array<std::uint64_t> keys(500, Device::cuda());
  for (const Device device : {Device::cuda(), Device::cpu()}) {
    cudaMemsetAsync(keys.data(), 0, 500 * 8, stream);
    make_keys_slowly<<<1, 500, 0, stream>>>(keys.data());
    on_stream.device = device;
    EXPECT_EQ(Index(keys, on_stream).find(shuffled(500)), counting(500));
  }
}

TEST_F(Gpu, TakesThrustVectorsAndIterators) {
  const Keys keys = shuffled(1000);
  const thrust::device_vector<std::uint64_t> there(keys);
  thrust::device_vector<int> found(keys.size());
  for (const auto& index : {Index(there), Index(there.begin(), there.end(), on_stream)}) {
    EXPECT_EQ(index.device(), Device::cuda());
    index.find(there.rbegin(), there.rend(), found.begin());
    EXPECT_EQ(found[0], 999);
    index.find(there, found);
    EXPECT_EQ(found[999], 999);
  }
  EXPECT_EQ(Index(thrust::host_vector<std::uint64_t>(keys)).device(), Device::cpu());

  const thrust::counting_iterator<std::int64_t> numbers(0);
  const auto squares = thrust::make_transform_iterator(numbers, Square{});
  const FrozenMap<std::int64_t, std::int64_t> roots(squares, squares + 1000, numbers, on_gpu());
  roots.get(numbers, numbers + 1000, -1, found.rbegin());
  EXPECT_EQ(found[999 - 49], 7);
  EXPECT_EQ(found[999 - 50], -1);
}

TEST_F(Gpu, AGraphCapturesBulkLookups) {
  const thrust::device_vector<std::uint64_t> keys(shuffled(1000));
  const Index index(keys);
  const Array<std::int64_t> found(keys.size(), Device::cuda());
  const auto queries = device_span(keys.data().get(), keys.size());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  index.find(queries, found, stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&runnable, graph, 0), cudaSuccess);
  cudaGraphLaunch(runnable, stream);
  EXPECT_EQ(fetch(found), counting(keys.size()));
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

struct PoolResource {
  int loans = 0;
  void* take(std::size_t bytes, StreamRef stream) {
    void* pointer = nullptr;
    cudaMallocAsync(&pointer, bytes, stream.get());
    ++loans;
    return pointer;
  }
  void give(void* pointer, StreamRef stream) {
    cudaFreeAsync(pointer, stream.get());
    --loans;
  }
};

/// CCCL's stream-ordered resource up to 3.0, and from 3.1.
struct OlderResource : PoolResource {
  void* allocate_async(std::size_t bytes, std::size_t, StreamRef on) { return take(bytes, on); }
  void deallocate_async(void* pointer, std::size_t, std::size_t, StreamRef on) {
    give(pointer, on);
  }
};
struct NewerResource : PoolResource {
  void* allocate(StreamRef on, std::size_t bytes, std::size_t) { return take(bytes, on); }
  void deallocate(StreamRef on, void* pointer, std::size_t, std::size_t) { give(pointer, on); }
};

template <class Resource>
void build_with(Options options) {
  Resource resource;
  options.device = Device::cuda();
  options.allocator = resource;
  {
    const Index index(shuffled(1000), options);
    EXPECT_EQ(resource.loans, 1);
    EXPECT_EQ(index.find(shuffled(1000)), counting(1000));
  }
  EXPECT_EQ(resource.loans, 0);
}

TEST_F(Gpu, TakesCcclMemoryResources) {
  build_with<OlderResource>(on_stream);
  build_with<NewerResource>(on_stream);
}

__global__ void subscript(IndexView<std::uint64_t> index, std::uint64_t key) { index[key]; }

TEST_F(Gpu, SubscriptStopsTheKernelOnAMiss) {
  const auto look_up = [](std::uint64_t key) {
    const Index index(Keys{4, 1, 2}, on_gpu());
    subscript<<<1, 1>>>(index.view(), key);
    std::exit(cudaDeviceSynchronize() == cudaSuccess ? 0 : 7);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(look_up(3), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace keylink::test
