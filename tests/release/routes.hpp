// The routes by which a program built on the release reaches its lookups.
#pragma once

#include <keylink/device/view.h>

#include "request.hpp"

namespace release {

/// Each of these has answered the request when it returns.
void headers_on_cpu(const Request& request);
void headers_on_gpu(const Request& request);
void source_on_cpu(const Request& request);
void bitcode_on_cpu(const Request& request);
void ptx_on_gpu(const Request& request);
void ltoir_on_gpu(const Request& request);

constexpr unsigned kThreads = 128;

inline unsigned blocks_for(const Request& request) { return request.count / kThreads + 1; }

}  // namespace release
