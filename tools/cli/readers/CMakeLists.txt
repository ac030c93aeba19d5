# The readers are a library so that tests can feed them directly.
add_library(keylink_readers STATIC
  dtype.cpp file.cpp input.cpp integer.cpp npy.cpp quote.cpp text.cpp)
target_include_directories(keylink_readers PUBLIC .)
target_link_libraries(keylink_readers PUBLIC keylink::keylink)
