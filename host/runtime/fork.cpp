// A forked child has only the thread that called fork, so an OpenMP thread pool that it inherited
// would wait for ever on workers that do not exist. The pool is therefore released before every
// fork, and parent and child each start a new one at their next parallel loop.
#include <omp.h>
#include <pthread.h>

namespace keylink::host {
namespace {

__attribute__((constructor)) void release_threads_before_every_fork() {
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

}  // namespace
}  // namespace keylink::host
