// Four kernels each fill a map of their own. The maps are merged, and then read on the host.
#include "launch.cuh"

constexpr int kParts = 4;
constexpr int kKeysPerPart = 10;
constexpr int kCapacity = 2048;

using Map = keylink::HashMap<int, int>;

__global__ void fill(keylink::HashMapView<int, int> map, int part) {
  const int i = threadIdx.x;
  map.insert(1000 * part + i, 2 * i);
}

bool merge_parts(const keylink::Options& on_gpu) {
  Map merged(kCapacity, on_gpu);
  for (int part = 0; part < kParts; ++part) {
    const Map map(kCapacity, on_gpu);
    fill<<<1, kKeysPerPart>>>(map.view(), part);
    check_launch();
    merged.merge(map);
  }

  const Map on_host = merged.to(keylink::Device::cpu());
  int wrong = 0;
  for (int part = 0; part < kParts; ++part) {
    for (int i = 0; i < kKeysPerPart; ++i) wrong += on_host.get(1000 * part + i, -1) != 2 * i;
  }
  std::printf("%d keys after merging; %d values wrong\n", int(on_host.size()), wrong);
  return wrong == 0 && on_host.size() == kParts * kKeysPerPart;
}

int main() { return run_on_gpu(merge_parts); }
