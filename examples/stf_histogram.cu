// A HashMap as logical data in CUDASTF. Several tasks count items, each in a copy of the map that
// CUDASTF gives it. A reduction merges the copies, and a host task reads the result.
#include <algorithm>
#include <memory>

#include "launch.cuh"
#include "stf_hash_map.cuh"

// stf.cuh leaves out the base class of reductions.
#include <cuda/experimental/__stf/stream/reduction.cuh>

namespace stf = cuda::experimental::stf;
using Map = keylink::HashMapView<int, int>;

constexpr int kTasks = 8;
constexpr int kThreads = 256;
constexpr int kKeys = kThreads + kTasks - 1;

__global__ void clear(Map map) { map.clear(threadIdx.x, blockDim.x); }

__global__ void count_from(Map map, int first) { map.add(first + int(threadIdx.x), 1); }

__global__ void add_all(Map from, Map to) {
  for (long long slot = threadIdx.x; slot < from.slot_count(); slot += blockDim.x) {
    int key = 0, count = 0;
    if (from.read_slot(slot, key, count)) to.add(key, count);
  }
}

class AddMaps : public stf::stream_reduction_operator<Map> {
  void init_op(Map& map, const stf::exec_place& /*place*/, cudaStream_t stream) override {
    clear<<<1, kThreads, 0, stream>>>(map);
  }
  void op(const Map& from, Map& to, const stf::exec_place& /*place*/,
          cudaStream_t stream) override {
    add_all<<<1, kThreads, 0, stream>>>(from, to);
  }
};

/// The tasks whose items include `key`.
int expected_count(int key) { return std::min({key + 1, kTasks, kKeys - key}); }

bool count_in_tasks(const keylink::Options& /*on_gpu*/) {
  const keylink::HashMap<int, int> like(kKeys);
  stf::stream_ctx context;
  auto counts = context.logical_data(stf::shape_of<Map>(like.view()));

  // Tasks with relaxed access may run at once, each on a copy that begins empty.
  const auto reduction = std::make_shared<AddMaps>();
  for (int task = 0; task < kTasks; ++task) {
    context.task(counts.relaxed(reduction))->*[=](cudaStream_t stream, Map map) {
      count_from<<<1, kThreads, 0, stream>>>(map, task);
    };
  }
  // Reading the data merges the copies. This read does so on the GPU, where the kernels above run.
  context.task(counts.read())->*[](cudaStream_t /*stream*/, Map /*map*/) {};

  int right = 0;
  context.host_launch(counts.read())->*[&](Map map) {
    for (int key = 0; key <= kKeys; ++key) right += map.get(key, 0) == expected_count(key);
  };
  context.finalize();
  check_launch();
  std::printf("%d tasks counted %d keys; %d counts wrong\n", kTasks, kKeys, kKeys + 1 - right);
  return right == kKeys + 1;
}

int main() { return run_on_gpu(count_in_tasks); }
