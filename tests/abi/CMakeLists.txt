keylink_add_test(abi_test c_api_test.cpp device_test.cpp)
target_include_directories(abi_test PRIVATE ${PROJECT_SOURCE_DIR}/lto/include)
