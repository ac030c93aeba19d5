# The readers are a library so that tests can feed them directly.
add_library(keylink_readers STATIC
  ambiguity.cpp columns.cpp dtype.cpp fields.cpp file.cpp input.cpp integer.cpp npy.cpp number.cpp
  quote.cpp signatures.cpp text.cpp text_table.cpp)
target_include_directories(keylink_readers PUBLIC .)
target_link_libraries(keylink_readers PUBLIC keylink::keylink)
