cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

if(KEYLINK_SOURCE)
  include(FetchContent)
  FetchContent_Declare(keylink SOURCE_DIR ${KEYLINK_SOURCE})
  FetchContent_MakeAvailable(keylink)
else()
  find_package(keylink 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp other.cpp)
target_link_libraries(consumer PRIVATE keylink::keylink)
