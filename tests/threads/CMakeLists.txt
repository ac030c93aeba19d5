# The views are all in headers, so ThreadSanitizer sees their every access without a special library.
keylink_add_test(threads_test threads_test.cpp)
if(NOT KEYLINK_SANITIZE)
  target_compile_options(threads_test PRIVATE -fsanitize=thread -g1)
  target_link_options(threads_test PRIVATE -fsanitize=thread)
endif()
