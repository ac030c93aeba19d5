# The Python package's own native code: the lookups that Numba calls on the CPU, and the callbacks.
add_library(keylink_scalar MODULE scalar_lookups.cpp callbacks.cpp)
target_include_directories(keylink_scalar PRIVATE ../include)
target_link_libraries(keylink_scalar PRIVATE keylink::device)
target_compile_options(keylink_scalar PRIVATE -fno-strict-aliasing)

# A wheel holds no symbolic links, so the library goes in once, under its plain name.
if(SKBUILD)
  install(FILES $<TARGET_FILE:keylink> RENAME libkeylink.so DESTINATION keylink COMPONENT python)
  install(TARGETS keylink_scalar DESTINATION keylink COMPONENT python)
endif()
