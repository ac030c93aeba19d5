file(GLOB sources CONFIGURE_DEPENDS *.cpp)
keylink_add_test(core_test ${sources})
target_link_libraries(core_test PRIVATE OpenMP::OpenMP_CXX)
# These instantiate every type, and would take far longer to optimise than to run.
set_source_files_properties(every_type_test.cpp failing_allocator_test.cpp host_threads_test.cpp
  limits_test.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(GLOB sources CONFIGURE_DEPENDS *.cu)
keylink_add_test(cuda_test ${sources})

# Misuse must stop at compile time, with our own words.
function(keylink_add_refusal name message)
  add_test(NAME refuses_${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -D${name}
    "-I$<JOIN:$<TARGET_PROPERTY:keylink,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
    ${CMAKE_CURRENT_SOURCE_DIR}/refused/misuse.cpp COMMAND_EXPAND_LISTS)
  set_tests_properties(refuses_${name} PROPERTIES PASS_REGULAR_EXPRESSION "KeyLink: ${message}")
endfunction()
keylink_add_refusal(FLOAT_KEYS "floats cannot be keys")
foreach(name QUERIES IN_AN_INDEX IN_A_FROZEN_MAP IN_A_MULTIMAP IN_A_SET IN_A_MAP IN_A_COUNTER)
  keylink_add_refusal(FLOAT_${name} "floats cannot be queries")
endforeach()
keylink_add_refusal(NARROWED_KEYS "the keys are not of the table's key type")
keylink_add_refusal(CONST_OUTPUT "the output is const")
keylink_add_refusal(WIDE_MUTABLE_KEYS "the keys of a mutable table have at most 16 bytes")
keylink_add_refusal(SHORT_MUTABLE_VALUES "the values of a HashMap have 4 or 8 bytes")
