# The man page, the completions and the manual, and the Debian package that `make package` builds.

function(install_generated what name folder)
  set(file ${CMAKE_BINARY_DIR}/generated/${what})
  add_custom_command(OUTPUT ${file} COMMAND gridproof --generate=${what} > ${file} DEPENDS gridproof)
  add_custom_target(generated-${what} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()

file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/generated)
install_generated(man gridproof.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_generated(bash gridproof ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install_generated(zsh _gridproof ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install_generated(fish gridproof.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs integrations TYPE DOC USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gridproof maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "static verifier for GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION "Proves OpenCL and CUDA kernels and compute shaders free of data races,
barrier divergence and out-of-bounds accesses, or shows a run that fails.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# dpkg-shlibdeps finds what is linked. These are run, opened on demand or served.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${llvm_major}, glslang-tools, libz3-4 (>= 4.8.12)")
if(TARGET gridproof-serve)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libjs-codemirror")
endif()
include(CPack)
