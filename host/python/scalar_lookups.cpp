// Every function of <keylink/exports.h>, compiled for the CPU. Numba's @njit code calls these by
// the names that its kernels use on the GPU.

// The exports share one copy of the lookup, as they do in PTX. A copy in each takes g++ a minute.
#define KEYLINK_AS_PTX
#define __host__
#define __device__
#define __noinline__ __attribute__((noinline))
#include "../../lto/exports/module.hpp"

#define KEYLINK_DEFINE_ANY_WIDTH(kind, width, ...) KEYLINK_DEFINE(kind, __VA_ARGS__)

// g++ cannot promise to inline an exported function, and nothing here calls one.
#undef KEYLINK_EXPORT
#define KEYLINK_EXPORT extern "C"

KEYLINK_EXPORTS(KEYLINK_DEFINE_ANY_WIDTH)

/// Whether key_at works, so that Python can raise where it would trap.
extern "C" int keylink_has_keys(const keylink_view* view) {
  return keylink::device::read_view<keylink::device::Common>(*view).has_keys();
}

/// Likewise for lower_bound.
extern "C" int keylink_is_ordered(const keylink_view* view) {
  return keylink::device::read_view<keylink::device::Common>(*view).is_ordered();
}
