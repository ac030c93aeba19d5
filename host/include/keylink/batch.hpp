#pragma once

#include <optional>

#include <keylink/mutable.h>
#include <keylink/span.hpp>

namespace keylink {

/// The optional parts of a bulk call on a mutable table. A stream alone converts to one.
///
///     map.add(keys, values, keylink::Batch(stream).where(mask).outcomes(statuses));
class Batch {
 public:
  Batch() = default;
  template <class Handle, class = std::enable_if_t<std::is_convertible_v<const Handle&, Stream>>>
  Batch(const Handle& stream) : stream_(stream) {}

  /// A byte for each key. Where it is 0, nothing is done or written.
  template <class Mask>
  Batch& where(const Mask& mask) {
    mask_ = span(mask).array();
    return *this;
  }
  /// Gets a byte for each key: an update's `Status`, or whether the key was found or erased.
  template <class Outcomes>
  Batch& outcomes(Outcomes&& outcomes) {
    outcomes_ = detail::output(outcomes);
    return *this;
  }
  /// Gets the value that each key holds afterwards.
  template <class Results>
  Batch& results(Results&& results) {
    results_ = detail::output(results);
    return *this;
  }

  /// Valid while this batch and the arguments live.
  keylink_batch with(const keylink_array& keys, const keylink_array* values = nullptr) const {
    const auto address = [](const auto& array) { return array ? &*array : nullptr; };
    return {sizeof(keylink_batch), &keys,        values, address(mask_), address(outcomes_),
            address(results_),     stream_.get()};
  }

 private:
  Stream stream_;
  std::optional<keylink_array> mask_, outcomes_, results_;
};

/// A span that repeats one value, as for counting. `device` is where that value is.
template <class T>
Span<const T> repeated(const T& value, std::size_t count, Device device = Device::cpu()) {
  return {&value, count, device, 0};
}

}  // namespace keylink
