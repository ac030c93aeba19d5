// Makes a HashMap a kind of logical data in CUDASTF. A map's slots are one array that works at any
// address, so CUDASTF may allocate and copy them as it likes. A task gets a view of its own copy.
#pragma once

#include <cstddef>
#include <cuda/experimental/stf.cuh>
#include <map>

#include <keylink/keylink.hpp>

namespace cuda::experimental::stf {

/// The shape is the view of any map with these types and this capacity.
template <class Key, class Value>
class shape_of<keylink::HashMapView<Key, Value>> {
 public:
  shape_of() = default;
  shape_of(const keylink::HashMapView<Key, Value>& like) : like(like) {}

  ::std::size_t size() const { return like.bytes_for(like.capacity()); }

  keylink::HashMapView<Key, Value> like{};
};

template <class Key, class Value>
struct hash<keylink::HashMapView<Key, Value>> {
  ::std::size_t operator()(const keylink::HashMapView<Key, Value>& map) const {
    return map.raw.words[0];
  }
};

/// Tells CUDASTF how to allocate, copy and free the slots. It keeps their address in `extra`.
template <class Map>
class hash_map_interface : public stream_data_interface_simple<Map> {
 public:
  using stream_data_interface_simple<Map>::stream_data_interface_simple;

  void stream_data_allocate(backend_ctx_untyped& /*context*/, const data_place& place,
                            instance_id_t id, ::std::ptrdiff_t& bytes, void** extra,
                            cudaStream_t stream) override {
    bytes = ::std::ptrdiff_t(this->shape.size());
    cuda_safe_call(place.is_host() ? cudaMallocHost(extra, bytes)
                                   : cudaMallocAsync(extra, bytes, stream));
    slots_[id] = *extra;
    this->instance(id) = this->shape.like.placed_at(*extra);
  }

  void stream_data_deallocate(backend_ctx_untyped& /*context*/, const data_place& place,
                              instance_id_t /*id*/, void* extra, cudaStream_t stream) override {
    if (place.is_host()) cuda_safe_call(cudaStreamSynchronize(stream));
    cuda_safe_call(place.is_host() ? cudaFreeHost(extra) : cudaFreeAsync(extra, stream));
  }

  void stream_data_copy(const data_place& /*to_place*/, instance_id_t to,
                        const data_place& /*from_place*/, instance_id_t from,
                        cudaStream_t stream) override {
    cuda_safe_call(cudaMemcpyAsync(slots_.at(to), slots_.at(from), this->shape.size(),
                                   cudaMemcpyDefault, stream));
  }

 private:
  ::std::map<instance_id_t, void*> slots_;
};

template <class Key, class Value>
struct streamed_interface_of<keylink::HashMapView<Key, Value>> {
  using type = hash_map_interface<keylink::HashMapView<Key, Value>>;
};

}  // namespace cuda::experimental::stf
