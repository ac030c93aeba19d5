# Builds a user's project against the binary archive, and with KeyLink's source as a part of it.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME archive COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/archive.sh
  ${CMAKE_CPACK_COMMAND} ${PROJECT_BINARY_DIR} ${prefix} ${CMAKE_CXX_COMPILER})
set_tests_properties(archive PROPERTIES FIXTURES_SETUP installed)

cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH nvcc_folder)
add_test(NAME readme COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/readme.sh ${nvcc_folder})

function(keylink_add_consumer name)
  add_test(NAME ${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${name}
    --build-generator ${CMAKE_GENERATOR} --build-noclean
    --build-options ${ARGN} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    --test-command consumer)
endfunction()

keylink_add_consumer(find_package -DCMAKE_PREFIX_PATH=${prefix})
set_tests_properties(find_package PROPERTIES FIXTURES_REQUIRED installed)
list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
keylink_add_consumer(fetch_content -DKEYLINK_SOURCE=${PROJECT_SOURCE_DIR}
  -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCMAKE_CUDA_ARCHITECTURES=${architecture})

add_test(NAME exported_symbols COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
  -DLIBRARY=$<TARGET_FILE:keylink> -DHEADERS=${PROJECT_SOURCE_DIR}/host/include/keylink
  -P ${CMAKE_CURRENT_SOURCE_DIR}/exported_symbols.cmake)
