# Finds LLVM, Z3, SPIRV-Tools and Jansson. Each shared library costs start-up time, so archives come first.

set(llvm_major 22)
find_program(LLVM_CONFIG NAMES llvm-config-${llvm_major} llvm-config REQUIRED)

function(llvm_config result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${text}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()

function(find_archive_first result name)
  find_library(${result} NAMES lib${name}.a ${name} REQUIRED)
endfunction()

llvm_config(llvm_version --version)
if(NOT llvm_version MATCHES "^${llvm_major}\\.")
  message(FATAL_ERROR "gridproof needs LLVM ${llvm_major}, but ${LLVM_CONFIG} is ${llvm_version}. "
                      "Install llvm-${llvm_major}-dev, or set LLVM_CONFIG.")
endif()
llvm_config(llvm_include_dir --includedir)
llvm_config(llvm_library_dir --libdir)
llvm_config(llvm_binary_dir --bindir)

# A Clang with a configuration file, such as conda-forge's, has its system headers where that says. The playground's
# sandbox must let it read both, and the folder in which it looks for GCC's.
execute_process(COMMAND ${llvm_binary_dir}/clang -v -E -x c++ /dev/null OUTPUT_QUIET ERROR_VARIABLE clang_log)
set(clang_configured_paths "")
if(clang_log MATCHES "\nConfiguration file: ")
  string(REGEX REPLACE "(\nSelected GCC installation: [^\n]*)" "\\1/../.." clang_log "${clang_log}")
  string(REGEX MATCHALL "\n(Configuration file:|Selected GCC installation:)? /[^\n]*" lines "${clang_log}")
  list(TRANSFORM lines REPLACE "^\n[A-Za-z :]*" "")
  list(JOIN lines ":" clang_configured_paths)
endif()

if(GRIDPROOF_SHARED_LLVM)
  llvm_config(llvm_libraries --link-shared --libfiles)
else()
  llvm_config(llvm_libraries --link-static --libfiles core bitreader target)
  find_archive_first(ZLIB_LIBRARY z)
  find_archive_first(ZSTD_LIBRARY zstd)
  list(APPEND llvm_libraries ${ZLIB_LIBRARY} ${ZSTD_LIBRARY})
  if(NOT GRIDPROOF_SANITIZE)
    list(APPEND llvm_libraries -static-libstdc++ -static-libgcc)
  endif()
endif()

# Z3 takes 10 ms to load and most kernels never need it, so it is not linked: src/prove opens it on demand.
find_path(Z3_INCLUDE_DIR z3.h PATH_SUFFIXES z3 REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
file(REAL_PATH ${Z3_LIBRARY} z3_runtime_library)

find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.h REQUIRED)
find_archive_first(SPIRV_TOOLS_LIBRARY SPIRV-Tools)
find_program(GLSLANG_PROGRAM glslangValidator REQUIRED)

find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_archive_first(JANSSON_LIBRARY jansson)
find_archive_first(INIH_LIBRARY inih)
find_package(Threads REQUIRED)
