set(KEYLINK_CUCO_INCLUDE_DIRS "" CACHE STRING
  "Folders with the headers of cuCollections and of the CCCL that it needs; empty leaves it out")

file(GLOB sources CONFIGURE_DEPENDS harness/* key_sets/* workloads/* baselines/* cases/*)
file(GLOB cuco_sources CONFIGURE_DEPENDS baselines/cuco*.cu)
if(KEYLINK_CUCO_INCLUDE_DIRS)
  set_source_files_properties(${cuco_sources} PROPERTIES
    INCLUDE_DIRECTORIES "${KEYLINK_CUCO_INCLUDE_DIRS}" COMPILE_OPTIONS --expt-relaxed-constexpr)
else()
  list(REMOVE_ITEM sources ${cuco_sources})
endif()

add_executable(keylink-benchmark main.cpp ${sources})
target_include_directories(keylink-benchmark PRIVATE .)
target_compile_definitions(keylink-benchmark PRIVATE
  KEYLINK_HAVE_CUCO=$<IF:$<BOOL:${KEYLINK_CUCO_INCLUDE_DIRS}>,true,false>)
target_compile_options(keylink-benchmark PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_link_libraries(keylink-benchmark PRIVATE
  keylink::keylink CUDA::cudart_static OpenMP::OpenMP_CXX)
