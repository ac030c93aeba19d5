#include <keylink/device/views.hpp>

#include "routes.hpp"
#include "view_lookups.hpp"

void release::headers_on_cpu(const Request& request) { answer_all<ViewLookups>(request); }
