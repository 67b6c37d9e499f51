# The CUDA back end's host side, against a stand-in for cudart and the real NVRTC. No test here
# reaches a real GPU, so none may call cuBLAS, cuSOLVER or cuFFT.
if(NOT CUDAVEC_CUDA OR NOT CUDAVEC_CUDA_INCLUDE)
  return()
endif()

add_library(cudart_stand_in SHARED stand_in/devices.c stand_in/inert.c stand_in/kernels.c
            stand_in/memory.c)
target_include_directories(cudart_stand_in PUBLIC stand_in)
target_include_directories(cudart_stand_in SYSTEM PUBLIC ${CUDAVEC_CUDA_INCLUDE})
set(folder ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
set_target_properties(cudart_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}
                      RUNTIME_OUTPUT_DIRECTORY ${folder} PREFIX "" SUFFIX ""
                      OUTPUT_NAME $<IF:$<BOOL:${WIN32}>,cudart64_13.dll,libcudart.so.13>)
if(WIN32)
  return()
endif()

add_library(hide_libraries MODULE ../support/hide_libraries.c)
target_link_libraries(hide_libraries PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(hide_libraries PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The stand-in comes before a real cudart, wherever that is.
set(settings CUDAVEC_DEVICE=cuda HIDE_LIBRARIES=$<TARGET_FILE:hide_libraries>)
foreach(name launches failures collection)
  cudavec_c_test(${name} LIBRARIES cudavec_support cudart_stand_in ENVIRONMENT ${settings})
  list(APPEND tests ${name})
endforeach()
if(CUDAVEC_HOSTS)
  foreach(capability 75 90)
    cudavec_pytest(families_sm_${capability} test_families.py
                   ENVIRONMENT ${settings} STAND_IN_CAPABILITY=${capability})
    list(APPEND tests families_sm_${capability})
  endforeach()
  set_property(TEST cuda_host.families_sm_75 APPEND PROPERTY LABELS unsanitized)
  foreach(name cache drafts missing packs)
    cudavec_pytest(${name} test_${name}.py ENVIRONMENT ${settings})
    list(APPEND tests ${name})
  endforeach()
endif()
list(TRANSFORM tests PREPEND cuda_host.)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT_MODIFICATION
             LD_LIBRARY_PATH=path_list_prepend:${folder})
