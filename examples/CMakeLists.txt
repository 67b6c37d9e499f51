# Each folder's examples are also tests, through the functions of tests/CMakeLists.txt.
file(GLOB hosts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(host IN LISTS hosts)
  get_filename_component(host ${host} DIRECTORY)
  add_subdirectory(${host})
endforeach()
