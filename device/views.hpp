// The typed views that C++ kernels take by value. Each is a `keylink_view` and nothing more, unless
// it holds a user's functors, so a kernel compiled by NVRTC can receive one as those 128 bytes.
#ifndef KEYLINK_DEVICE_VIEWS_HPP
#define KEYLINK_DEVICE_VIEWS_HPP

#include "counter.hpp"
#include "immutable_views.hpp"
#include "mutable_views.hpp"
#include "pair_list.hpp"
#include "partition.hpp"

#endif
