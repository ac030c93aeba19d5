#include <keylink/device/views.hpp>

#include "../../examples/loaded_code.hpp"
#include "routes.hpp"
#include "view_lookups.hpp"

namespace release {

__global__ void view_kernel(Request request) { answer_all<ViewLookups>(request); }

void headers_on_gpu(const Request& request) {
  view_kernel<<<blocks_for(request), kThreads>>>(request);
  check_cuda(cudaGetLastError());
  check_cuda(cudaDeviceSynchronize());
}

}  // namespace release
