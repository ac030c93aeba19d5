// Every export, compiled for the CPU, so that their answers are tested on machines with no GPU.
#include "../../lto/exports/module.hpp"

#define DEFINE(kind, width, ...) KEYLINK_DEFINE(kind, __VA_ARGS__)
KEYLINK_EXPORTS(DEFINE)
