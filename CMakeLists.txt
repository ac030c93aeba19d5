cmake_minimum_required(VERSION 3.24)

file(STRINGS host/include/keylink/keylink.h version_line REGEX "define KEYLINK_VERSION ")
string(REGEX MATCH "[0-9.]+" keylink_version "${version_line}")

# The driver compiles the PTX of the first architecture for GPUs that are newer than the others.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(default_architectures ON)
  set(CMAKE_CUDA_ARCHITECTURES 75 80-real 90-real)
endif()

# The user's own toolkit is used if there is one. Otherwise NVIDIA's packages on PyPI provide it.
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc
    PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin NO_CMAKE_SYSTEM_PATH)
  if(NOT CMAKE_CUDA_COMPILER)
    set(fetched ${CMAKE_CURRENT_BINARY_DIR}/cuda)
    execute_process(RESULT_VARIABLE fetch_failed COMMAND ${CMAKE_COMMAND} -E env
      "PYTHON=${Python_EXECUTABLE}" bash ${CMAKE_CURRENT_SOURCE_DIR}/scripts/fetch-cuda ${fetched})
    if(fetch_failed)
      message(FATAL_ERROR "nvcc was not found, and fetching it needs python3 with its venv module, "
        "and PyPI. Install those, or the CUDA toolkit, or set CUDACXX to your nvcc.")
    endif()
    set(CMAKE_CUDA_COMPILER ${fetched}/bin/nvcc CACHE FILEPATH "The CUDA compiler" FORCE)
    # pip deletes its build folder, and the library must not load code from where that was.
    if(SKBUILD)
      set(KEYLINK_CUDA_LIBRARIES /usr/local/cuda/lib64 CACHE PATH "Where NVRTC may be")
    endif()
  endif()
endif()

project(keylink VERSION ${keylink_version} LANGUAGES C CXX CUDA)

if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "KeyLink needs CUDA 12 or newer, but ${CMAKE_CUDA_COMPILER} is version "
    "${CMAKE_CUDA_COMPILER_VERSION}. Set CUDACXX to a newer nvcc, and use a new build folder.")
endif()
# CUDA 13 dropped sm_70, whose code also runs on sm_75.
if(default_architectures AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
  set(CMAKE_CUDA_ARCHITECTURES 70 80-real 90-real)
endif()
# A project that enables CUDA 12 before it adds KeyLink has sm_52, unless it chooses.
if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)[1-6][0-9](-|;|$)")
  message(FATAL_ERROR "KeyLink needs compute capability 7.0 or newer, but "
    "CMAKE_CUDA_ARCHITECTURES is ${CMAKE_CUDA_ARCHITECTURES}. Set it to 70 or more.")
endif()

option(KEYLINK_BUILD_TOOLS "Build the keylink command" ${PROJECT_IS_TOP_LEVEL})
option(KEYLINK_BUILD_PYTHON "Build the Python package's CPU lookups" ${PROJECT_IS_TOP_LEVEL})
option(KEYLINK_BUILD_EXAMPLES "Build the examples" OFF)
option(KEYLINK_BUILD_BENCHMARK "Build the benchmark" OFF)
option(KEYLINK_BUILD_TESTS "Build the tests, which need GoogleTest" OFF)

option(KEYLINK_SANITIZE "Build host code with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")
endif()

if(KEYLINK_SANITIZE)
  foreach(flag -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all -g1)
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>${flag})
    add_link_options(${flag})
  endforeach()
endif()

# KeyLink.jl looks in lib, also where the system prefers lib64.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries are installed, under the prefix")
endif()
include(GNUInstallDirs)
find_package(CUDAToolkit REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_subdirectory(device)
add_subdirectory(lto)
add_subdirectory(host)

if(KEYLINK_BUILD_TOOLS OR KEYLINK_BUILD_TESTS)
  add_subdirectory(tools/cli)
endif()
if(KEYLINK_BUILD_PYTHON)
  add_subdirectory(host/python)
endif()
if(KEYLINK_BUILD_BENCHMARK)
  add_subdirectory(tools/benchmark)
endif()
if(KEYLINK_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(KEYLINK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# The rest of an install, and the target `package`, which makes an archive of it.
if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md TYPE DOC)
  install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY host/julia/ DESTINATION ${CMAKE_INSTALL_DATADIR}/keylink/KeyLink.jl
    FILES_MATCHING PATTERN "*.jl" PATTERN Project.toml)

  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
    keylink-${PROJECT_VERSION}-cuda${CUDAToolkit_VERSION_MAJOR}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
