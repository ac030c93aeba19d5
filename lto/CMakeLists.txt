add_library(keylink_lto INTERFACE)
