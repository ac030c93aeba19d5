// KeyLink's lookups, from kernels that include its header and from one linked at run time.
#pragma once

#include <keylink/device/view.h>

#include "workloads/queries.hpp"
#include "workloads/ring_product.hpp"

namespace bench {

template <class Key>
double index_rate(const keylink_view& index, const Queries<Key>& queries);

/// As `index_rate`, with the kernel compiled by NVRTC and linked with the LTO-IR.
template <class Key>
double jit_rate(const keylink_view& index, const Queries<Key>& queries);

/// For a map whose values have the type of its keys.
template <class Key>
double map_rate(const keylink_view& map, const Queries<Key>& queries);

double key_at_rate(const keylink_view& index, const Queries<u64>& positions);

/// Throws `WrongResult` unless every key of the chunk at position `first` finds its position.
template <class Key>
void require_positions(const keylink_view& index, const Buffer<Key>& chunk, u64 first);

/// Likewise, unless `key_at` gives every key of the chunk.
template <class Key>
void require_keys(const keylink_view& index, const Buffer<Key>& chunk, u64 first);

/// The product's states come from `keys`, or from `key_at` if that is null.
double index_product_ms(const keylink_view& index, const u64* keys, RingProduct& product);

}  // namespace bench
