keylink_add_test(huge_test huge_test.cu)
set_tests_properties(huge_test PROPERTIES RUN_SERIAL ON) # it fills the GPU
