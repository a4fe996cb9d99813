# cmake --install, and the Debian package. The installed tree may be moved.

include(CMakePackageConfigHelpers)

set_target_properties(footprint footprint-command footprint-plugin footprint-instrument
                      PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS footprint footprint-command footprint-optimize footprint-reorder EXPORT Footprint
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS footprint-plugin EXPORT Footprint LIBRARY DESTINATION ${FOOTPRINT_PLUGIN_DIR})
install(FILES ${PROJECT_BINARY_DIR}/wrong-compiler.h DESTINATION ${FOOTPRINT_PLUGIN_DIR})
# "footprint cc" finds these from its own place.
install(TARGETS footprint-instrument footprint-runtime footprint-shared-runtime
        DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/footprint)
install(DIRECTORY runtime/profile/ DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/footprint FILES_MATCHING PATTERN *.cfg)
install(DIRECTORY include/footprint TYPE INCLUDE)

set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/footprint)
install(DIRECTORY docs DESTINATION ${doc_dir})
install(FILES README.md DESTINATION ${doc_dir})
install(FILES LICENSE DESTINATION ${doc_dir} RENAME copyright)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Footprint)
configure_file(cmake/FootprintConfig.cmake.in package/FootprintConfig.cmake @ONLY)
write_basic_package_version_file(package/FootprintConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT Footprint NAMESPACE Footprint:: FILE FootprintTargets.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/package/FootprintConfig.cmake
              ${PROJECT_BINARY_DIR}/package/FootprintConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(file footprint.pc footprint-reorder.pc)
  configure_file(cmake/${file}.in package/${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(man_page ${PROJECT_BINARY_DIR}/package/footprint.1)
add_custom_command(OUTPUT ${man_page}
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:footprint-command> -DOUTPUT=${man_page}
          -DVERSION=${PROJECT_VERSION} -DLLVM=${FOOTPRINT_LLVM_MAJOR} -P ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake
  DEPENDS footprint-command cmake/ManPage.cmake cmake/footprint.1.in VERBATIM)
add_custom_target(footprint-man ALL DEPENDS ${man_page})
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME footprint)
  set(CPACK_PACKAGE_CONTACT "The Footprint developers" CACHE STRING "The Debian package's maintainer")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A command for C source, a plugin for Clang and opt, and a C library.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The command reads Clang's own headers too.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS clang-${FOOTPRINT_LLVM_MAJOR})
  include(CPack)
endif()
