# What an installation holds besides the product itself, and the archives that CPack makes of it.

include(CMakePackageConfigHelpers)
add_library(cudavec::cudavec ALIAS cudavec)
install(EXPORT cudavec NAMESPACE cudavec:: FILE cudavec-config.cmake DESTINATION lib/cmake/cudavec)
write_basic_package_version_file(cudavec-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cudavec-config-version.cmake
        DESTINATION lib/cmake/cudavec)
configure_file(cudavec.pc.in cudavec.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cudavec.pc DESTINATION lib/pkgconfig)

set(documents share/doc/cudavec)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents})
install(DIRECTORY licences DESTINATION ${documents})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${documents})
set(reference ${PROJECT_BINARY_DIR}/${documents}/reference.md)
install(FILES ${reference} DESTINATION ${documents})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION ${documents}
        PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

if(WIN32)
  configure_file(windows/version.rc.in version.rc @ONLY)
  target_sources(cudavec PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.rc)
  install(FILES ${PROJECT_BINARY_DIR}/src/generated/cudavec.def DESTINATION lib)
  set(CUDAVEC_LICENCES "" CACHE PATH "A folder of the licences of what is linked statically")
  if(CUDAVEC_LICENCES)
    install(DIRECTORY ${CUDAVEC_LICENCES}/ DESTINATION ${documents}/licences)
  endif()
  set(CPACK_GENERATOR ZIP)
else()
  set(CPACK_GENERATOR TGZ DEB)
endif()

# LuaRocks deploys the lib/ and lua/ of a rock, so there the library lies beside its module.
if(CUDAVEC_HOSTS AND NOT WIN32)
  set(rock COMPONENT rock EXCLUDE_FROM_ALL)
  install(TARGETS cudavec_lua_core cudavec_lua_ffi LIBRARY DESTINATION lib/cudavec ${rock})
  install(FILES $<TARGET_FILE:cudavec> RENAME $<TARGET_SONAME_FILE_NAME:cudavec>
          DESTINATION lib/cudavec ${rock})
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/lua/5.4/ DESTINATION lua ${rock})
  install(DIRECTORY licences DESTINATION . ${rock})
  install(FILES ${reference} DESTINATION docs ${rock})
endif()

if(PROJECT_IS_TOP_LEVEL)
  string(TOLOWER cudavec-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
         CPACK_PACKAGE_FILE_NAME)
  set(CUDAVEC_PACKAGE ${CPACK_PACKAGE_FILE_NAME} PARENT_SCOPE)
  set(CPACK_PACKAGE_CONTACT "The cudavec authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A C library, a Lua 5.4 module and the cudavec command.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lua5.4, libopenblas0")
  include(CPack)
endif()
