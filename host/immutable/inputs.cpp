#include "immutable/inputs.hpp"

#include <memory_resource>

#include <keylink/allocator.hpp>

#include "arrays/survey.hpp"

namespace keylink::host {
namespace {

/// Larger values on the host are copied straight into the table, which costs waits but no scratch.
constexpr u64 kMostUploadedBytes = 1 << 20;

/// The CPU's work grows with the integers that it surveys, so each column of a row counts as a key.
bool is_small(const Items& keys) {
  const u32 column_bytes = column_type(keys.type).bytes;
  const u64 columns = divide_up(keys.bytes, column_bytes != 0 ? column_bytes : 8);
  return keys.count * columns <= kMostSmallKeys;
}

/// Keeps the CPU's scratch from one build to the next. The heap would often supply new pages, each
/// at the cost of a fault. The pool is never destroyed, so a build may run at exit.
Allocator host_pool() {
  constexpr std::pmr::pool_options kLimits{/*max_blocks_per_chunk=*/4,
                                           /*largest_required_pool_block=*/1 << 20};
  static auto* const pool =
      new std::pmr::synchronized_pool_resource(kLimits, std::pmr::new_delete_resource());
  return *pool;
}

/// The caller's stream and allocator are for the GPU.
keylink_options for_cpu(keylink_options options) {
  options.device = Device::cpu();
  options.stream = nullptr;
  options.allocator = host_pool();
  return options;
}

}  // namespace

BuildInputs::BuildInputs(Context& context, const Items& keys, const Items& values, bool plans)
    : context_(context), keys_(keys), values_(values), host_keys_(keys) {
  if (!context.on_gpu() || keys.count == 0 || !is_small(keys) || keys.source != nullptr) return;
  // A forced trie may have dozens of nodes a key, whose table a CPU takes milliseconds to clear.
  if (context.options().layout == KEYLINK_LAYOUT_TRIE) return;
  const bool uploads_keys = keys.device != context.device();
  const bool uploads_values = values.bytes != 0 && !values.device.is_cuda() &&
                              values.count * values.bytes <= kMostUploadedBytes;
  if (!plans && !uploads_keys && !uploads_values) return;

  cpu_.emplace(for_cpu(context.options()), Device::cpu());
  // The stream may still be filling pinned arrays. Copying keys from the GPU waits for that too.
  const bool copies_keys = plans || uploads_keys;
  if (!copies_keys || !keys.device.is_cuda()) context.wait();
  // An upload needs ordinary memory, which the driver reads before it returns.
  if (plans && !uploads_keys) pinned_.emplace(context.device());
  if (copies_keys) host_keys_ = copy_to_host(keys, pinned_ ? pinned_->get() : nullptr);
  if (uploads_keys) keys_ = upload(host_keys_);
  if (uploads_values) values_ = upload(copy_to_host(values));
}

Items BuildInputs::copy_to_host(const Items& items, char* to) {
  if (to == nullptr)
    to = copies_.emplace_back(cpu_->scratch<char>(items.count * items.bytes)).get();
  const Items copy(to, items.count, native(items.type), Device::cpu());
  copy_items(items.device.is_cuda() ? context_ : *cpu_, items, copy);
  return copy;
}

Items BuildInputs::upload(const Items& host_copy) {
  copies_.push_back(context_.scratch<char>(host_copy.count * host_copy.bytes));
  context_.upload(copies_.back().get(), host_copy.data, host_copy.count * host_copy.bytes);
  return {copies_.back().get(), host_copy.count, host_copy.type, context_.device()};
}

}  // namespace keylink::host
