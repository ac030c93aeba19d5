file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER sources EXCLUDE REGEX "/host/python/[^/]+$")
add_library(keylink SHARED ${sources})
add_library(keylink::keylink ALIAS keylink)

target_include_directories(keylink PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# CUDA 13 keeps CCCL in a folder that only nvcc searches by itself.
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_dirs)
target_include_directories(keylink SYSTEM PRIVATE ${cccl_dirs})
target_compile_features(keylink PUBLIC cxx_std_17)
# nvcc's host compiler need not be the C++ compiler, so it gets the OpenMP option that all know.
target_compile_options(keylink PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=-fopenmp,-fno-strict-aliasing>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing>")

# With the runtime linked in and hidden, the library loads with no driver and beside any other CUDA.
target_link_libraries(keylink PUBLIC keylink::device
  PRIVATE keylink_lto OpenMP::OpenMP_CXX CUDA::cudart_static)
target_link_options(keylink PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(keylink PROPERTIES
  CUDA_RUNTIME_LIBRARY Static
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  SOVERSION ${PROJECT_VERSION_MAJOR})

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/keylink)
write_basic_package_version_file(keylink-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS keylink EXPORT keylink)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT keylink NAMESPACE keylink:: FILE keylink-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/keylink-config-version.cmake DESTINATION ${package_dir})
