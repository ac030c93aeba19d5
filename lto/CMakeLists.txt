# The library carries the device headers and the bitcode, each under its name in an #include.
file(GLOB device_files CONFIGURE_DEPENDS ../device/*.h ../device/*.hpp)
file(GLOB own_files CONFIGURE_DEPENDS exports/*.hpp bitcode/*.bc)
set(files ${device_files} ${own_files} ${CMAKE_CURRENT_SOURCE_DIR}/include/keylink/exports.h)
list(TRANSFORM device_files REPLACE "^.*/" "keylink/device/" OUTPUT_VARIABLE device_names)
list(TRANSFORM own_files REPLACE "^.*/([^/]+/[^/]+)$" "\\1" OUTPUT_VARIABLE own_names)
set(names ${device_names} ${own_names} keylink/exports.h)

set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DNAMES=${names}" "-DFILES=${files}" -DOUTPUT=${embedded}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${files} embed.cmake
  COMMENT "Embedding the device code"
  VERBATIM)

target_include_directories(keylink_device INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

add_library(keylink_lto STATIC
  embedded.cpp library.cpp linker.cpp modules.cpp nvrtc.cpp toolchain.cpp ${embedded})
target_include_directories(keylink_lto PRIVATE .)
target_include_directories(keylink_lto SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(keylink_lto PRIVATE keylink::device ${CMAKE_DL_LIBS})
set(KEYLINK_CUDA_LIBRARIES ${CUDAToolkit_LIBRARY_DIR} CACHE PATH
  "Where the library looks for NVRTC and nvJitLink when the loader does not find them")
set_source_files_properties(library.cpp PROPERTIES COMPILE_DEFINITIONS
  "KEYLINK_CUDA_MAJOR=\"${CUDAToolkit_VERSION_MAJOR}\";KEYLINK_CUDA_LIBRARIES=\"${KEYLINK_CUDA_LIBRARIES}\"")
set_target_properties(keylink_lto PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden)

# These two need clang 14 and LLVM 14.
set(generate ${CMAKE_CURRENT_SOURCE_DIR}/bitcode/generate.sh)
set(device_include ${PROJECT_BINARY_DIR}/device/include)
add_custom_target(keylink_bitcode COMMAND ${generate} write ${device_include} VERBATIM)
add_custom_target(keylink_check_bitcode COMMAND ${generate} check ${device_include} VERBATIM)
