# Users include these headers as <keylink/device/...>, in the build tree as after an install.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/keylink)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include/keylink/device SYMBOLIC)

add_library(keylink_device INTERFACE)
add_library(keylink::device ALIAS keylink_device)
set_target_properties(keylink_device PROPERTIES EXPORT_NAME device)
target_include_directories(keylink_device INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

install(TARGETS keylink_device EXPORT keylink)
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/keylink/device
  FILES_MATCHING PATTERN "*.h" PATTERN "*.hpp")
