#include <emitted_source.hpp>

#include "routes.hpp"
#include "view_lookups.hpp"

void release::source_on_cpu(const Request& request) { answer_all<ViewLookups>(request); }
