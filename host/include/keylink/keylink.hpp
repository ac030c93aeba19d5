// The KeyLink C++ API, which is headers over the C API. Kernels need only
// <keylink/device/views.hpp>, and run-time compilation is in <keylink/jit.hpp>.
#pragma once

#include <keylink/distinct_counter.hpp>
#include <keylink/factorize.hpp>
#include <keylink/frozen_map.hpp>
#include <keylink/hash_map.hpp>
#include <keylink/hash_set.hpp>
#include <keylink/index.hpp>
#include <keylink/index_builder.hpp>
#include <keylink/multi_map.hpp>
#include <keylink/multi_map_builder.hpp>
#include <keylink/partition.hpp>
