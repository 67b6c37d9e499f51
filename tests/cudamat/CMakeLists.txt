find_package(Threads REQUIRED)

cudavec_c_test(launches)
cudavec_c_test(properties)
if(CUDAVEC_CUDA AND CUDAVEC_CUDA_INCLUDE)
  target_include_directories(cudamat_properties SYSTEM PRIVATE ${CUDAVEC_CUDA_INCLUDE})
  target_compile_definitions(cudamat_properties PRIVATE CUDAVEC_WITH_CUDA)
endif()
cudavec_c_test(client LIBRARIES Threads::Threads LABELS threads)

# Tests for each family, so that a GPU's compiles run side by side.
file(GLOB families CONFIGURE_DEPENDS families/*.py)
foreach(family IN LISTS families)
  get_filename_component(family ${family} NAME_WE)
  cudavec_pytest(${family} test_functions.py ENVIRONMENT CUDAMAT_FAMILY=${family} LABELS kernels)
endforeach()
if(CUDAVEC_HOSTS)
  cudavec_pytest(loader test_loader.py)
endif()
