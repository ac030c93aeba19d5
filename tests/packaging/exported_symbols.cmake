# The library exports the functions that its C headers declare, and nothing else.
file(GLOB headers ${HEADERS}/*.h)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "\nKEYLINK_API [^(]+" heads "${text}")
  list(TRANSFORM heads REPLACE ".*(keylink_[a-z0-9_]+)$" "\\1")
  list(APPEND declared ${heads})
endforeach()

execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${listing}")
list(TRANSFORM exported REPLACE " .*" "")

list(SORT declared)
list(SORT exported)
if(NOT declared STREQUAL exported)
  message(FATAL_ERROR "declared: ${declared}\nexported: ${exported}")
endif()
