add_executable(bench_flat flat.c)
target_link_libraries(bench_flat PRIVATE cudavec)

# At tiny sizes, this checks only that cudavec and NumPy do the same work.
if(CUDAVEC_HOSTS)
  set(compare ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --build ${PROJECT_BINARY_DIR}
              --lua ${CUDAVEC_LUA} --peers numpy --shrink 12)
  cudavec_python_test(agrees_with_numpy LABELS unsanitized ARGS ${compare})
  cudavec_python_test(variants_agree_with_numpy LABELS unsanitized
    ARGS ${compare} --suites variants)
endif()

cudavec_python_test(cudamat_runs LABELS unsanitized PRINTS "svd3D_last"
  ARGS ${CMAKE_CURRENT_SOURCE_DIR}/cudamat.py $<TARGET_FILE:cudavec> --side 16)

cudavec_python_test(scripts_agree_with_numpy LABELS unsanitized
  ARGS ${CMAKE_CURRENT_SOURCE_DIR}/scripts.py --peer numpy --shrink 5000)
