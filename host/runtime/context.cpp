#include "runtime/context.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "runtime/gpu.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

constexpr u64 kDefaultScratch = 4'000'000'000;
constexpr u64 kLeastScratch = u64{1} << 24;

constexpr std::chrono::milliseconds kInterruptInterval{50};

thread_local struct {
  std::int32_t (*interrupted)(void*);
  void* context;
} interrupt{};

std::int32_t newest_readable_format(std::int32_t asked) {
  if (asked < 0) fail(KEYLINK_INVALID_ARGUMENT, "there is no format ", asked);
  const char* variable = std::getenv("KEYLINK_FORMAT");
  const std::string text = variable == nullptr ? "" : variable;
  for (std::int32_t most = KEYLINK_FORMAT; most != 0; --most) {
    if (text.empty() || text == std::to_string(most)) return std::clamp(asked, 1, most);
  }
  fail(KEYLINK_INVALID_ARGUMENT, "the environment variable KEYLINK_FORMAT is \"", text,
       "\"; it must be a format from 1 to ", KEYLINK_FORMAT);
}

}  // namespace

keylink_options read_options(const keylink_options* options) {
  keylink_options result = read_sized(options, "options");
  if (result.scratch_bytes == 0) result.scratch_bytes = kDefaultScratch;
  if (result.scratch_bytes < kLeastScratch) {
    fail(KEYLINK_INVALID_ARGUMENT, "scratch_bytes is ", result.scratch_bytes,
         ", and a build needs at least ", kLeastScratch);
  }
  if (result.layout < KEYLINK_LAYOUT_AUTO || result.layout > KEYLINK_LAYOUT_SORTED) {
    fail(KEYLINK_INVALID_ARGUMENT, "there is no layout ", result.layout);
  }
  if (result.tune != KEYLINK_TUNE_RANDOM && result.tune != KEYLINK_TUNE_PRODUCTS) {
    fail(KEYLINK_INVALID_ARGUMENT, "there is no tuning ", result.tune);
  }
  result.format = newest_readable_format(result.format);
  if (result.strides[0] != 0) {
    if (result.layout != KEYLINK_LAYOUT_AUTO && result.layout != KEYLINK_LAYOUT_TRIE) {
      fail(KEYLINK_INVALID_ARGUMENT, "strides are for the trie, but another layout is forced");
    }
    result.layout = KEYLINK_LAYOUT_TRIE;
  }
  check_allocator(result.allocator);
  if ((result.row_functions.hash == nullptr) != (result.row_functions.equal == nullptr)) {
    fail(KEYLINK_INVALID_ARGUMENT, "row_functions needs both hash and equal");
  }
  return result;
}

void set_interrupt(std::int32_t (*interrupted)(void*), void* context) {
  interrupt = {interrupted, context};
}

bool can_be_interrupted() { return interrupt.interrupted != nullptr; }

Context::Context(const keylink_options& options, Device fallback) : options_(options) {
  start_on(device().is_auto() ? fallback : device());
}

Context::Context(Device device, void* stream, const keylink_allocator& allocator) : options_{} {
  options_.stream = stream;
  options_.allocator = allocator;
  options_.scratch_bytes = kDefaultScratch;
  start_on(device);
}

void Context::start_on(Device chosen) {
  check_device(chosen, "the table");
  options_.device = chosen.is_cuda() ? chosen : Device::cpu();
  // The caller's arrays may be pinned host memory that the stream is still filling.
  if (!on_gpu() && stream() != nullptr && count_gpus() != 0)
    check_cuda(cudaStreamSynchronize(stream()));
}

Context& Context::on(Device other) {
  if (other == device()) return *this;
  wait();
  for (const auto& context : others_) {
    if (context->device() == other) return *context;
  }
  // A stream belongs to one GPU, so a second GPU uses its default stream.
  const bool two_gpus = on_gpu() && other.is_cuda();
  others_.push_back(std::make_unique<Context>(other, two_gpus ? nullptr : stream()));
  others_.back()->options_.scratch_bytes = scratch_limit();
  return *others_.back();
}

Memory Context::allocate(u64 bytes, std::int32_t purpose) const {
  if (purpose == KEYLINK_FOR_SCRATCH) scratch_requested_ += bytes;
  return host::allocate({options_.allocator, device(), stream(), bytes, purpose});
}

void* Context::workspace(u64 bytes) {
  if (workspace_.size() < bytes) {
    workspace_ = {};
    workspace_ = scratch<char>(std::max<u64>(bytes, 1 << 16));
  }
  return workspace_.get();
}

void Context::fill(void* pointer, u8 byte, u64 bytes) const {
  if (on_gpu()) {
    const CurrentDevice current(device());
    check_cuda(cudaMemsetAsync(pointer, byte, bytes, stream()));
  } else {
    std::memset(pointer, byte, bytes);
  }
}

void Context::copy(void* to, Device to_device, const void* from, Device from_device, u64 bytes) {
  if (bytes == 0) return;
  if (!to_device.is_cuda() && !from_device.is_cuda()) {
    std::memmove(to, from, bytes);
    return;
  }
  const Context& gpu = on(from_device.is_cuda() ? from_device : to_device);
  const CurrentDevice current(gpu.device());
  if (to_device.is_cuda() && to_device != gpu.device()) {
    // Unlike a plain copy, a peer copy needs no access from one GPU to the other's pool.
    on(to_device).wait();
    check_cuda(cudaMemcpyPeerAsync(to, to_device.id, from, from_device.id, bytes, gpu.stream()));
  } else {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu.stream()));
  }
  if (to_device != device() || from_device != device()) gpu.wait();
}

void Context::upload(void* to, const void* from, u64 bytes) const {
  if (on_gpu()) {
    const CurrentDevice current(device());
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()));
  } else {
    std::memcpy(to, from, bytes);
  }
}

void Context::wait() const {
  if (!on_gpu()) return;
  const CurrentDevice current(device());
  check_cuda(cudaStreamSynchronize(stream()));
}

void Context::report(u64 done, u64 total) {
  done_ = done;
  total_ = total;
  poll();
}

void Context::check_interrupt() const {
  if (!can_be_interrupted()) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_interrupt_check_) return;
  const bool first =
      std::exchange(next_interrupt_check_, now + kInterruptInterval).time_since_epoch().count() ==
      0;
  if (!first && interrupt.interrupted(interrupt.context) != 0)
    fail(KEYLINK_CANCELLED, "interrupted");
}

bool Context::lower_scratch_limit() {
  // Work that asked for so little would ask for the same under any limit.
  if (scratch_limit() == kLeastScratch || scratch_requested_ < kLeastScratch / 4) return false;
  options_.scratch_bytes = std::max(scratch_limit() / 4, kLeastScratch);
  workspace_ = {};
  others_.clear();
  return true;
}

void Context::poll() const {
  check_interrupt();
  if (options_.progress == nullptr) return;
  if (options_.progress(options_.progress_context, i64(done_), i64(total_)) != 0) {
    fail(KEYLINK_CANCELLED, "cancelled by the progress callback");
  }
}

}  // namespace keylink::host
