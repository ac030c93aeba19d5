set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.cuh operation.hpp)
file(READ kernels.cuh kernels_text)
file(READ operation.hpp operation_text)

find_program(KEYLINK_CLANG_14 clang++-14)
find_program(KEYLINK_LLC_14 llc-14)
file(GLOB bitcode CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lto/bitcode/*.bc)
set(sample_option -DCHOSEN=SAMPLE)
set(ptx "")
foreach(kernels all sample)
  set(${kernels}_from_bitcode "\"\"")
  if(KEYLINK_CLANG_14 AND KEYLINK_LLC_14)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${kernels}.inc)
    list(APPEND ptx ${output})
    set(${kernels}_from_bitcode "#include \"${kernels}.inc\"")
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/link_bitcode.sh ${output}
        ${PROJECT_BINARY_DIR}/device/include ${${kernels}_option}
      DEPENDS link_bitcode.sh kernels.cuh operation.hpp ${bitcode}
      VERBATIM)
  endif()
endforeach()
configure_file(sources.cpp.in sources.cpp @ONLY)
add_library(jit_sources STATIC ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp ${ptx})
target_include_directories(jit_sources PRIVATE .)
target_link_libraries(jit_sources PRIVATE keylink::keylink)

add_library(keylink_old_linker MODULE old_linker.cpp)

keylink_add_test(jit_test emit_test.cpp compile_test.cpp)
target_link_libraries(jit_test PRIVATE jit_sources)
add_dependencies(jit_test keylink_old_linker)
target_compile_definitions(jit_test PRIVATE CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR}
  OLD_LINKER="$<PATH:RELATIVE_PATH,$<TARGET_FILE:keylink_old_linker>,$<TARGET_FILE_DIR:jit_test>>")

keylink_add_test(jit_answers_test
  answers_test.cpp other_kinds.cpp runner.cpp kernels_on_cpu.cpp exports_on_cpu.cpp)
target_link_libraries(jit_answers_test PRIVATE jit_sources CUDA::cudart_static ${CMAKE_DL_LIBS})
set_target_properties(jit_answers_test PROPERTIES ENABLE_EXPORTS ON)
set_source_files_properties(exports_on_cpu.cpp PROPERTIES COMPILE_OPTIONS "-Wno-attributes;-Wno-unused-function")

keylink_add_test(jit_specialized_test specialized_test.cpp)
target_link_libraries(jit_specialized_test PRIVATE keylink_lto CUDA::cudart_static)

if(KEYLINK_CLANG_14 AND KEYLINK_LLC_14)
  add_test(NAME shaped_bitcode
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shaped_bitcode.sh $<TARGET_FILE:keylink_command>)
endif()
