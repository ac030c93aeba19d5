#include "arrays/items.hpp"

#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// Both arrays are on the context's device.
void copy_locally(Context& context, const Items& from, const Items& to) {
  if (from.source != nullptr) {
    from.source->read(context, from.source_first, to);
  } else if (from.type.big_endian != 0) {
    const u32 scalar = from.type.kind == KEYLINK_COMPLEX ? from.type.bytes / 2 : from.type.bytes;
    const u32 width = std::max(scalar, 1U);
    for_each(context, from.count, [=] KEYLINK_LAMBDA(u64 i) {
      for (u32 first = 0; first + width <= from.bytes; first += width) {
        for (u32 byte = 0; byte < width; ++byte) {
          to.at(i)[first + byte] = from.at(i)[first + width - 1 - byte];
        }
      }
    });
  } else if (from.packed() && to.packed()) {
    context.copy(to.data, to.device, from.data, from.device, from.count * from.bytes);
  } else {
    for_each(context, from.count, [=] KEYLINK_LAMBDA(u64 i) {
      to.set_bytes(i, 0, from.at(i), from.bytes, from.alignment);
    });
  }
}

}  // namespace

Items::Items(const void* data, u64 count, i64 stride, keylink_dtype type, Device device)
    : data(static_cast<char*>(const_cast<void*>(data))),
      count(count),
      stride(stride),
      type(type),
      device(device),
      bytes(u32(item_bytes(type))) {
  const u64 all = reinterpret_cast<u64>(data) | u64(stride) | bytes | 16;
  alignment = u32(all & -all);
}

Items Items::slice(u64 first, u64 length) const {
  Items part = *this;
  if (source == nullptr) part.data = at(first);
  part.source_first += first;
  part.count = bytes == 0 ? 0 : std::min(length, count - first);
  return part;
}

Items read_input(const keylink_array* array, const char* what) {
  if (array == nullptr) fail(KEYLINK_INVALID_ARGUMENT, what, " are NULL");
  check_type(array->dtype, what);
  check_device(array->device, what);
  if (array->count < 0 || u64(array->count) > kMaxKeys) {
    fail(KEYLINK_INVALID_ARGUMENT, what, " number ", array->count, "; the range is 0 to ",
         kMaxKeys);
  }
  if (array->data == nullptr && array->count != 0) {
    fail(KEYLINK_INVALID_ARGUMENT, what, " number ", array->count, ", but their data is NULL");
  }
  return {array->data, u64(array->count), array->stride, array->dtype, array->device};
}

Items read_output(const keylink_array* array, u64 count, const char* what) {
  const Items items = read_input(array, what);
  if (items.count != count) {
    fail(KEYLINK_INVALID_ARGUMENT, "there are ", count, " inputs, but ", what, " have room for ",
         items.count);
  }
  if (items.type.big_endian != 0) fail(KEYLINK_TYPE_ERROR, what, " cannot be big-endian");
  if (count > 1 && std::abs(items.stride) < i64{items.bytes}) {
    fail(KEYLINK_INVALID_ARGUMENT, what, " overlap: they have ", items.bytes,
         " bytes each and a stride of ", items.stride);
  }
  return items;
}

Items read_per_key(const keylink_array* array, const Items& keys, const char* what) {
  const Items items = read_input(array, ("the " + std::string(what)).c_str());
  if (items.count != keys.count) {
    fail(KEYLINK_INVALID_ARGUMENT, "there are ", keys.count, " keys but ", items.count, " ", what);
  }
  return items;
}

Items read_buffer(const keylink_array* array, const char* what) {
  return array != nullptr ? read_output(array, u64(array->count), what) : Items{};
}

void check_room(const Items& buffer, u64 count, const char* what) {
  if (buffer.bytes != 0 && buffer.count < count) {
    fail(KEYLINK_INVALID_ARGUMENT, "there are ", count, " results, but ", what, " have room for ",
         buffer.count);
  }
}

void copy_items(Context& context, const Items& from, const Items& to) {
  Context& source = context.on(from.device);
  if (from.device == to.device) {
    copy_locally(source, from, to);
    if (&source != &context) source.wait();
    return;
  }
  const u64 window = window_for(context, from.bytes);
  for (u64 first = 0; first < from.count; first += window) {
    context.check_interrupt();
    const LocalItems packed(source, from.slice(first, window), true);
    const Items& part = packed.items();
    const Items target = to.slice(first, window);
    if (target.packed()) {
      context.copy(target.data, to.device, part.data, from.device, part.count * part.bytes);
    } else {
      const auto staging = context.on(to.device).scratch<char>(part.count * part.bytes);
      context.copy(staging.get(), to.device, part.data, from.device, part.count * part.bytes);
      copy_items(context, Items(staging.get(), part.count, part.type, to.device), target);
    }
  }
}

void gather_items(const Context& context, const Items& from, const Items& order, const Items& to) {
  for_each(context, to.count, [=] KEYLINK_LAMBDA(u64 j) {
    to.set_bytes(j, 0, from.at(order.bits(j)), from.bytes, from.alignment);
  });
}

bool may_overwrite(const Items& output, const Items& input, bool item_by_item) {
  if (output.count == 0 || input.count == 0) return false;
  const auto begin = [](const Items& items) {
    return reinterpret_cast<u64>(items.at(items.stride < 0 ? items.count - 1 : 0));
  };
  const auto end = [](const Items& items) {
    return reinterpret_cast<u64>(items.at(items.stride < 0 ? 0 : items.count - 1)) + items.bytes;
  };
  if (output.device != input.device || end(output) <= begin(input) || end(input) <= begin(output))
    return false;
  if (output.stride != input.stride || input.stride == 0) return true;
  // Arrays of one stride may interleave, as the columns of a matrix do.
  const i64 period = std::abs(input.stride);
  const i64 distance = output.data - input.data;
  const i64 offset = (distance % period + period) % period;
  if (offset + output.bytes > period || input.bytes > period) return true;
  const bool in_place = item_by_item && distance == offset && output.bytes <= sizeof(u128);
  return offset < input.bytes && !in_place;
}

Buffer<char> move_to_scratch(Context& context, Items& items) {
  auto copy = context.scratch<char>(items.count * items.bytes);
  const Items packed(copy.get(), items.count, native(items.type), context.device());
  copy_items(context, items, packed);
  items = packed;
  return copy;
}

Buffer<char> keep_where(Context& context, Items& items, const Items& mask) {
  const LocalItems all(context, items);
  const LocalItems flags(context, mask, true);
  const auto indices = context.scratch<u32>(items.count + 1);
  u32* kept = indices.get();
  select(context, reinterpret_cast<const u8*>(flags.items().data), items.count, kept,
         kept + items.count);
  const u64 count = context.read(kept + items.count);
  auto copy = context.scratch<char>(count * items.bytes);
  const Items from = all.items();
  const Items to(copy.get(), count, from.type, context.device());
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 j) {
    to.set_bytes(j, 0, from.at(kept[j]), from.bytes, from.alignment);
  });
  items = to;
  return copy;
}

LocalItems::LocalItems(Context& context, const Items& items, bool must_be_packed) : items_(items) {
  if (!needs_copy(context, items) && (!must_be_packed || items.packed())) return;
  const bool repeats = items.stride == 0 && !must_be_packed;
  const Items source = items.slice(0, repeats ? 1 : items.count);
  copy_ = context.scratch<char>(source.count * source.bytes);
  items_ = Items(copy_.get(), items.count, repeats ? 0 : items.bytes, native(items.type),
                 context.device());
  copy_items(context, source, items_.slice(0, source.count));
}

LocalOutput::LocalOutput(Context& context, const Items& output, bool partial)
    : output_(output), local_(output) {
  if (!LocalItems::needs_copy(context, output)) return;
  copy_ = context.scratch<char>(output.count * output.bytes);
  local_ = Items(copy_.get(), output.count, output.type, context.device());
  if (partial) copy_items(context, output, local_);
}

void LocalOutput::deliver(Context& context, u64 count) const {
  if (copy_.get() != nullptr) copy_items(context, local_.slice(0, count), output_.slice(0, count));
}

u64 window_for(const Context& context, u64 bytes_each) {
  return std::clamp<u64>(context.scratch_limit() / 16 / bytes_each, 1, u64{1} << 26);
}

std::string fetch_item(Context& context, const Items& items, u64 i) {
  std::string item(items.bytes, '\0');
  copy_items(context, items.slice(i, 1), Items(item.data(), 1, native(items.type), Device::cpu()));
  return item;
}

std::string text_of(const Items& keys, const std::string& key) {
  return keys.source != nullptr ? keys.source->text(key) : key_text(key.data(), native(keys.type));
}

void fail_on_duplicate(const std::string& key_text, u64 first, u64 second) {
  fail(KEYLINK_DUPLICATE_KEY, "duplicate key ", KeyText{key_text}, " at positions ",
       AtPosition{first}, " and ", AtPosition{second});
}

}  // namespace keylink::host
