// Gives the kernels of host/julia/test/support/mutable_kernels.jl and their twins in CUDA C++ the
// same input, and compares their answers and what they leave in their tables.
#include <keylink/counter.h>
#include <keylink/multimap.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <keylink/device/counter.hpp>
#include <keylink/device/mutable_views.hpp>
#include <keylink/device/views.hpp>

#include "launcher.hpp"

namespace julia {
namespace {

using u128 = unsigned __int128;
using i64 = std::int64_t;

enum Command : u64 { kInsert, kAssign, kAdd, kMin, kMax, kNumber, kGet, kLive, kErase, kReadSlot };

struct Message {
  u64 first;  // a command, or an outcome
  u64 low, high, value;

  template <class Key>
  __host__ __device__ Key key() const {
    return Key(u128{high} << 64 | low);
  }
  std::array<u64, 4> words() const { return {first, low, high, value}; }
  bool operator<(const Message& other) const { return words() < other.words(); }
  bool operator==(const Message& other) const { return words() == other.words(); }
};
using Messages = std::vector<Message>;

constexpr u64 kKeys = 50'000;
constexpr keylink_device kCpu{KEYLINK_DEVICE_CPU, 0};

template <class T>
constexpr keylink_dtype kType{std::is_signed_v<T> ? KEYLINK_INT : KEYLINK_UINT, 0, 0, sizeof(T)};

template <class T>
keylink_array array_of(std::vector<T>& items) {
  return {items.data(), i64(items.size()), sizeof(T), kType<T>, kCpu};
}

template <class Key, class Value>
__host__ __device__ Message message(u64 first, Key key, Value value) {
  return {first, u64(key), u64(u128{key} >> 64), std::make_unsigned_t<Value>(value)};
}

/// Distinct below 2^32. The first are 0 and the keys that equal a table's markers.
template <class Key>
Key key_number(u64 n) {
  return n < 4 ? Key(0) - Key(n) : Key((u128{0x9e3779b97f4a7c15} << 64 | 0xf39cc0605cedc835) * n);
}

/// Each of the keys from `begin` to `end` four times, in one warp and far apart. Where the first or
/// the last writer wins, equal keys have equal values.
template <class Key, class Value>
Messages commands(Command command, u64 begin, u64 end) {
  Messages result;
  for (u64 i = 0; i < 4 * (end - begin); ++i) {
    const u64 n = begin + i / 2 % (end - begin);
    const u64 seed = command <= kAssign ? n + command : i;
    result.push_back(message(command, key_number<Key>(n), Value(seed * 7919 % 2001) - 1000));
  }
  return result;
}

template <class Key, class Value>
__device__ Message answer(keylink::HashMapView<Key, Value> map, const Message& in) {
  const auto key = in.key<Key>();
  auto value = Value(in.value);
  if (in.first <= kNumber) {
    const auto done = map.update(key, value, keylink::Op(in.first));
    return message(u64(done.status), key, done.value);
  }
  if (in.first == kErase) return message(map.erase(key), key, value);
  const auto reads = in.first == kLive ? keylink::Reads::concurrent : keylink::Reads::settled;
  const bool found = map.find(key, value, reads);
  return message(found, key, value);
}

template <class Key>
__device__ Message answer(keylink::MultiMapView<Key, i64> multimap, const Message& in) {
  u64 digest = 0;
  for (const i64 value : multimap.equal_range(in.key<Key>())) digest = 31 * digest + value;
  return message(multimap.count(in.key<Key>()), in.key<Key>(), digest);
}

template <class Key>
__device__ Message answer(keylink::DistinctCounterView<Key> counter, const Message& in) {
  counter.add(in.key<Key>());
  return in;
}

template <class View>
__global__ void answer_each(Message* output, const Message* input, u64 count, View view) {
  const u64 i = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) output[i] = answer(view, input[i]);
}

template <class View>
void in_cpp(Message* output, const Message* input, u64 count, keylink_view raw) {
  View view{};
  view.raw = raw;
  answer_each<<<blocks_for(count), kThreads>>>(output, input, count, view);
  check(cudaGetLastError());
}

template <class Launch>
Messages run(const Launch& launch, const Messages& input, const Table& table) {
  const u64 bytes = input.size() * sizeof(Message);
  const auto from = gpu_array<Message>(input.size());
  const auto to = gpu_array<Message>(input.size());
  check(cudaMemcpy(from.get(), input.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemset(to.get(), 0xa5, bytes));
  launch(to.get(), from.get(), input.size(), table.view);
  Messages output(input.size());
  check(cudaMemcpy(output.data(), to.get(), bytes, cudaMemcpyDeviceToHost));
  return output;
}

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what + " differ from those of C++");
}

/// Sorted. Values that depend on the order of the threads can be left out.
Messages sorted(Messages messages, bool with_values = true) {
  for (Message& each : messages) each.value = with_values ? each.value : 0;
  std::sort(messages.begin(), messages.end());
  return messages;
}

template <class Key, class Value>
struct Map : Table {
  explicit Map(i64 capacity)
      : Table([&](const keylink_options* options, keylink_table** table) {
          return keylink_create(kType<Key>, kType<Value>, capacity, options, table);
        }) {}

  Messages contents() const {
    i64 count = 0;
    check(keylink_size(owner.get(), &count, nullptr));
    std::vector<Key> keys(count);
    std::vector<Value> values(count);
    const keylink_array arrays[] = {array_of(keys), array_of(values)};
    check(keylink_items(owner.get(), &arrays[0], &arrays[1], &count, nullptr));
    Messages result;
    for (i64 i = 0; i < count; ++i) result.push_back(message(1, keys[i], values[i]));
    return sorted(result);
  }
};

template <class Key, class Value>
void compare_maps(const Kernel& kernel) {
  const auto twin = in_cpp<keylink::HashMapView<Key, Value>>;
  const Map<Key, Value> ours(3 * kKeys), theirs(3 * kKeys);
  u64 begin = 0;
  for (const Command command : {kInsert, kAdd, kErase, kAssign, kMin, kMax, kGet, kLive}) {
    const std::string step = " of command " + std::to_string(command);
    const Messages input = commands<Key, Value>(command, begin, begin + kKeys);
    const bool ordered = command <= kAssign || command == kGet || command == kLive;
    require(sorted(run(kernel, input, ours), ordered) == sorted(run(twin, input, theirs), ordered),
            "the answers" + step);
    require(ours.contents() == theirs.contents(), "the contents" + step);
    begin += kKeys / 4;
  }

  Messages slots;
  for (u64 slot = 1; slot <= 8 * kKeys; ++slot) slots.push_back({kReadSlot, slot, 0, 0});
  slots = sorted(run(kernel, slots, ours));
  slots.erase(slots.begin(), std::lower_bound(slots.begin(), slots.end(), Message{1, 0, 0, 0}));
  require(slots.size() > kKeys && slots == theirs.contents(), "the slots");

  // Julia counts IDs from 1.
  const Map<Key, Value> numbered(kKeys);
  run(kernel, commands<Key, Value>(kNumber, 0, kKeys), numbered);
  std::vector<u64> ids;
  for (const Message& each : numbered.contents()) ids.push_back(each.value);
  std::sort(ids.begin(), ids.end());
  require(std::unique(ids.begin(), ids.end()) - ids.begin() == kKeys && ids.front() == 1 &&
              ids.back() == kKeys,
          "the IDs");
}

void compare_shared(const Kernel& kernel) {
  const Map<u64, i64> ours(500), theirs(500);
  Messages input;
  for (u64 i = 0; i < kKeys; ++i) input.push_back(message(kAdd, key_number<u64>(i * i % 499), i));
  run(kernel, input, ours);
  run(in_cpp<keylink::HashMapView<u64, i64>>, input, theirs);
  require(ours.contents() == theirs.contents(), "the sums");
}

template <class Key>
void compare_multimaps(const Kernel& kernel) {
  std::vector<Key> keys;
  std::vector<i64> values;
  for (u64 i = 0; i < 4 * kKeys; ++i) {
    keys.push_back(key_number<Key>(i * i % kKeys));
    values.push_back(i64(i));
  }
  const keylink_array arrays[] = {array_of(keys), array_of(values)};
  const Table table([&](const keylink_options* options, keylink_table** result) {
    return keylink_multimap_build(nullptr, &arrays[0], &arrays[1], options, result);
  });
  const Messages input = commands<Key, i64>(kGet, 0, kKeys);
  const Messages answers = run(kernel, input, table);
  u64 matches = 0;
  for (const Message& each : answers) matches += each.first;
  require(matches == 4 * keys.size() &&
              answers == run(in_cpp<keylink::MultiMapView<Key, i64>>, input, table),
          "the matches");
}

template <class Key, class Launch>
std::vector<u8> sketch(const Launch& launch) {
  const Table counter([](const keylink_options* options, keylink_table** table) {
    return keylink_counter_create(kType<Key>, 12, options, table);
  });
  run(launch, commands<Key, i64>(kAdd, 0, kKeys), counter);
  double estimate = 0;
  check(keylink_counter_estimate(counter.owner.get(), &estimate, nullptr));
  if (estimate < 0.9 * kKeys || estimate > 1.1 * kKeys)
    throw std::runtime_error("the estimate is " + std::to_string(estimate));
  keylink_info info{};
  info.size = sizeof info;
  check(keylink_get_info(counter.owner.get(), &info));
  std::vector<u8> saved(info.saved_bytes);
  check(keylink_save_buffer(counter.owner.get(), saved.data(), saved.size(), nullptr));
  return saved;
}

template <class Key>
void compare_counters(const Kernel& kernel) {
  require(sketch<Key>(kernel) == sketch<Key>(in_cpp<keylink::DistinctCounterView<Key>>),
          "the registers");
}

}  // namespace

void compare_mutable(const Folders& folders) {
  const std::pair<std::string, void (*)(const Kernel&)> comparisons[] = {
      {"hash_u32", compare_maps<u32, std::int32_t>}, {"hash_u64", compare_maps<u64, i64>},
      {"hash_u128", compare_maps<u128, i64>},        {"shared_u64", compare_shared},
      {"multimap_u32", compare_multimaps<u32>},      {"multimap_u64", compare_multimaps<u64>},
      {"multimap_u128", compare_multimaps<u128>},    {"counter_u32", compare_counters<u32>},
      {"counter_u64", compare_counters<u64>},        {"counter_u128", compare_counters<u128>}};
  for (const std::string& folder : folders) {
    for (const auto& [name, compare] : comparisons) {
      try {
        compare(Kernel(folder, name));
      } catch (const std::exception& error) {
        throw std::runtime_error(folder + "/" + name + ": " + error.what());
      }
    }
    std::printf("%s: %zu map, multimap and counter kernels agree with C++\n", folder.c_str(),
                std::size(comparisons));
  }
}

}  // namespace julia
