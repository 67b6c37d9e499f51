# The CUDA back end's host side, against a stand-in for cudart and the real NVRTC. No test here
# reaches a real GPU, so none may call the real cuBLAS, cuSOLVER or cuFFT.
if(NOT CUDAVEC_CUDA OR NOT CUDAVEC_CUDA_INCLUDE)
  return()
endif()

# stand_in_for_cudart(TARGET MAJOR FOLDER)
function(stand_in_for_cudart target major folder)
  add_library(${target} SHARED stand_in/devices.c stand_in/graphs.c stand_in/inert.c stand_in/kernels.c
              stand_in/machine.c stand_in/memory.c)
  target_include_directories(${target} PUBLIC stand_in)
  target_include_directories(${target} SYSTEM PUBLIC ${CUDAVEC_CUDA_INCLUDE})
  target_compile_definitions(${target} PRIVATE STAND_IN_MAJOR=${major})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}
                        RUNTIME_OUTPUT_DIRECTORY ${folder} PREFIX "" SUFFIX "" OUTPUT_NAME
                        $<IF:$<BOOL:${WIN32}>,cudart64_${major}.dll,libcudart.so.${major}>)
endfunction()

set(folder ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
stand_in_for_cudart(cudart_stand_in 13 ${folder})
stand_in_for_cudart(cudart_12_stand_in 12 ${folder}_12)
if(WIN32)
  return()
endif()

# One file under several names.
add_library(vendors_stand_in SHARED stand_in/vendors.c stand_in/vendors_idle.c
            stand_in/vendors_layers.c)
target_link_libraries(vendors_stand_in PUBLIC cudart_stand_in)
set_target_properties(vendors_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder}_vendors)
file(MAKE_DIRECTORY ${folder}_vendors)
foreach(name libcublas.so.13 libcusolver.so.12 libcufft.so.12 libcublasLt.so.13 libcudnn.so.9)
  file(CREATE_LINK libvendors_stand_in.so ${folder}_vendors/${name} SYMBOLIC)
endforeach()

add_library(hide_libraries MODULE ../support/hide_libraries.c)
target_link_libraries(hide_libraries PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(hide_libraries PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(CUDAVEC_HEADER_VERSION LESS 13000)
  message(STATUS "The toolkit is CUDA 12, and the suite cuda_host needs NVRTC 13")
  return()
endif()

# The stand-in comes before a real cudart, wherever that is.
set(common CUDAVEC_DEVICE=cuda HIDE_LIBRARIES=$<TARGET_FILE:hide_libraries>)
set(settings ${common} CUDAVEC_CUDA_VERSION=13 CUDAVEC_PTX=)
foreach(name launches failures collection contexts machines graphs waiting)
  cudavec_c_test(${name} LIBRARIES cudavec_support cudart_stand_in ENVIRONMENT ${settings})
  list(APPEND tests ${name})
endforeach()
cudavec_c_test(vendors LIBRARIES cudavec_support vendors_stand_in ARGS ${folder}_vendors
               ENVIRONMENT ${settings} STAND_IN_CARD=T4)
cudavec_pytest(waits test_waits.py ENVIRONMENT ${settings} STAND_IN=$<TARGET_FILE:cudart_stand_in>
               LABELS unsanitized)
set_property(TEST cuda_host.waits APPEND PROPERTY ENVIRONMENT_MODIFICATION
             LD_LIBRARY_PATH=path_list_prepend:${folder}_vendors
             PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/tests/engine)
list(APPEND tests vendors waits)
if(CUDAVEC_HOSTS)
  cudavec_pytest(families_sm_75 test_families.py ENVIRONMENT ${settings} STAND_IN_CARD=T4
                 STAND_IN_CAPABILITY=75 LABELS unsanitized)
  cudavec_pytest(families_sm_90 test_families.py ENVIRONMENT ${settings} STAND_IN_CARD=H100
                 STAND_IN_CAPABILITY=90)
  list(APPEND tests families_sm_75 families_sm_90)
  foreach(name cache cards drafts interrupts missing packs versions)
    cudavec_pytest(${name} test_${name}.py ENVIRONMENT ${settings})
    list(APPEND tests ${name})
  endforeach()
endif()
list(TRANSFORM tests PREPEND cuda_host.)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT_MODIFICATION
             LD_LIBRARY_PATH=path_list_prepend:${folder})

# The tests with NVIDIA's wheels of both NVRTCs, which `./dev test compilers` fetches and runs.
if(NOT CUDAVEC_HOSTS)
  return()
endif()
# compiler_test(NAME FILE MAJOR SETTINGS...)
function(compiler_test name file major)
  cudavec_test(${name} COMMAND ${CUDAVEC_PYTHON} -m pytest -q --tb=short -p no:cacheprovider
               ${CMAKE_CURRENT_SOURCE_DIR}/${file} LABELS compilers
               ENVIRONMENT ${common} CUDAVEC_CUDA_VERSION=${major} CUDAVEC_PTX= ${ARGN})
  set(wheel_12 ${CUDAVEC_NVRTC_WHEELS}/nvidia/cuda_nvrtc/lib:${folder}_12)
  set(wheel_13 ${CUDAVEC_NVRTC_WHEELS}/nvidia/cu13/lib:${folder})
  set_property(TEST cuda_host.${name} APPEND PROPERTY ENVIRONMENT_MODIFICATION
               LD_LIBRARY_PATH=path_list_prepend:${wheel_${major}})
endfunction()
if(CUDAVEC_NVRTC_WHEELS)
  compiler_test(nvrtc_12_sm_60 test_families.py 12 STAND_IN_CAPABILITY=60)
  compiler_test(nvrtc_12_sm_61 test_families.py 12 STAND_IN_CAPABILITY=61 "STAND_IN_CARD=GTX 1080")
  compiler_test(nvrtc_12_sm_90 test_families.py 12 STAND_IN_CAPABILITY=90 STAND_IN_CARD=H100)
  compiler_test(nvrtc_13_sm_89 test_families.py 13 STAND_IN_CAPABILITY=89 "STAND_IN_CARD=RTX 4090")
  compiler_test(nvrtc_12_cards test_cards.py 12)
endif()
