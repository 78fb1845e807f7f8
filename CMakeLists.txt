cmake_minimum_required(VERSION 4.4)
project(gridproof VERSION 0.1.4 LANGUAGES C CXX) # C++ only to link LLVM

if(NOT (CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_C_COMPILER_ID STREQUAL "Clang" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "gridproof needs GCC 16 or Clang 22, but ${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_ID} "
                      "${CMAKE_C_COMPILER_VERSION}. See docs/building.md.")
endif()

option(GRIDPROOF_SHARED_LLVM "Link the shared libLLVM, which adds about 10 ms to every run" OFF)
option(GRIDPROOF_WERROR "Treat warnings as errors" OFF)
option(GRIDPROOF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GRIDPROOF_LIBFUZZER "Build the libFuzzer targets, with the sanitizers; needs Clang" OFF)
option(BUILD_TESTING "Build the unit tests" ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE) # optimised, and with assertions
  add_compile_options(-O2 -g)
endif()
add_compile_options(-Wall -Wextra -ffunction-sections -fdata-sections -fno-pie)
add_link_options(-no-pie LINKER:--gc-sections LINKER:--as-needed)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${GRIDPROOF_WERROR})
if(GRIDPROOF_LIBFUZZER)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(GRIDPROOF_SANITIZE OR GRIDPROOF_LIBFUZZER)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld HAVE_LLD)
if(HAVE_LLD)
  set(CMAKE_LINKER_TYPE LLD)
endif()

# The programs find their data relative to themselves, both here and once installed: see src/base/paths.c.
file(RELATIVE_PATH data_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/gridproof)
file(RELATIVE_PATH libraries_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gridproof)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share)
set(data_folders headers web examples)
foreach(folder ${data_folders})
  file(CREATE_LINK ${CMAKE_SOURCE_DIR}/${folder} ${CMAKE_BINARY_DIR}/share/${folder} SYMBOLIC)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main\\.c|(serve|capture)/[^/]*)$")
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC src)
target_include_directories(core SYSTEM PUBLIC ${llvm_include_dir} ${Z3_INCLUDE_DIR} ${JANSSON_INCLUDE_DIR}
  ${SPIRV_INCLUDE_DIR})
target_compile_definitions(core PUBLIC
  _GNU_SOURCE
  GRIDPROOF_VERSION="${PROJECT_VERSION}"
  GRIDPROOF_DATA_FROM_BIN="${data_from_bin}"
  GRIDPROOF_LIBRARIES_FROM_BIN="${libraries_from_bin}"
  GRIDPROOF_LLVM_MAJOR=${llvm_major}
  GRIDPROOF_LLVM_LIBDIR="${llvm_library_dir}"
  GRIDPROOF_CLANG="${llvm_binary_dir}/clang"
  GRIDPROOF_GLSLANG="${GLSLANG_PROGRAM}"
  GRIDPROOF_Z3_LIBRARY="${z3_runtime_library}")
target_link_libraries(core PUBLIC ${SPIRV_TOOLS_LIBRARY} ${llvm_libraries}
  ${JANSSON_LIBRARY} ${INIH_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

function(gridproof_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE core)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

gridproof_program(gridproof src/cli/main.c)
install(TARGETS gridproof)

# The playground is a program of its own, so that its libraries add nothing to the verifier's start-up.
find_library(MICROHTTPD_LIBRARY microhttpd)
find_library(SECCOMP_LIBRARY seccomp)
find_path(CODEMIRROR_DIR lib/codemirror.js PATHS /usr/share/javascript/codemirror)
if(MICROHTTPD_LIBRARY AND SECCOMP_LIBRARY AND CODEMIRROR_DIR)
  file(GLOB serve_sources CONFIGURE_DEPENDS src/serve/*.c)
  gridproof_program(gridproof-serve ${serve_sources})
  target_compile_definitions(gridproof-serve PRIVATE GRIDPROOF_CODEMIRROR="${CODEMIRROR_DIR}"
    GRIDPROOF_CLANG_CONFIGURED_PATHS="${clang_configured_paths}")
  target_link_libraries(gridproof-serve PRIVATE ${MICROHTTPD_LIBRARY} ${SECCOMP_LIBRARY})
  install(TARGETS gridproof-serve)
else()
  message(STATUS "Leaving out the playground, which needs libmicrohttpd, libseccomp and CodeMirror 5")
endif()

# `gridproof capture` has OpenCL's loader put this library into another program, so it is never sanitized.
find_path(OPENCL_INCLUDE_DIR CL/cl_layer.h)
if(OPENCL_INCLUDE_DIR)
  add_library(gridproof-capture MODULE src/capture/layer.c)
  target_include_directories(gridproof-capture SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  target_compile_definitions(gridproof-capture PRIVATE _GNU_SOURCE)
  target_compile_options(gridproof-capture PRIVATE -fPIC -fno-sanitize=all)
  set_target_properties(gridproof-capture PROPERTIES LINK_OPTIONS "")
  add_library(opencl-host OBJECT EXCLUDE_FROM_ALL tests/programs/opencl_host.c) # for the linter; its test builds it
  install(TARGETS gridproof-capture DESTINATION ${CMAKE_INSTALL_LIBDIR}/gridproof)
else()
  message(STATUS "Leaving out `gridproof capture`, which needs OpenCL's headers")
endif()

foreach(folder ${data_folders})
  install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_DATADIR}/gridproof OPTIONAL)
endforeach()

include(cmake/package.cmake)

if(BUILD_TESTING)
  enable_testing()
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
  file(GLOB test_support CONFIGURE_DEPENDS tests/unit/*.c)
  list(FILTER test_support EXCLUDE REGEX "_test\\.c$")
  add_custom_target(unit-tests)
  foreach(source ${unit_tests})
    cmake_path(GET source STEM name)
    gridproof_program(${name} EXCLUDE_FROM_ALL ${source} ${test_support})
    target_link_libraries(${name} PRIVATE ${CMOCKA_LIBRARY})
    add_dependencies(unit-tests ${name})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  endforeach()
endif()

# The tests compile these, so that they keep up with the parsers. Only one with libFuzzer links them.
file(GLOB parser_fuzzers CONFIGURE_DEPENDS fuzz/parsers/*_fuzzer.c)
add_library(fuzz-target OBJECT EXCLUDE_FROM_ALL fuzz/parsers/target.c)
target_compile_definitions(fuzz-target PRIVATE SAMPLE_KERNEL="${CMAKE_SOURCE_DIR}/fuzz/parsers/sample.cl")
target_link_libraries(fuzz-target PRIVATE core)
if(GRIDPROOF_LIBFUZZER)
  add_custom_target(parser-fuzzers)
  foreach(source ${parser_fuzzers})
    cmake_path(GET source STEM name)
    gridproof_program(${name} EXCLUDE_FROM_ALL ${source} $<TARGET_OBJECTS:fuzz-target>)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(parser-fuzzers ${name})
  endforeach()
elseif(BUILD_TESTING)
  target_sources(fuzz-target PRIVATE ${parser_fuzzers})
  add_dependencies(unit-tests fuzz-target)
endif()
