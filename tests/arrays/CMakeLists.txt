if(CUDAVEC_HOSTS AND NOT CMAKE_CROSSCOMPILING)
  cudavec_pytest(drafts test_drafts.py)
  cudavec_pytest(names test_names.py)
  cudavec_pytest(scratch test_scratch.py)
  cudavec_discover_tests(LABELS kernels)
  set_tests_properties(arrays.drafts arrays.programs arrays.reductions arrays.scans arrays.scratch
                       arrays.unary PROPERTIES COST 100)

  # A sample of each family of kernels. Each kernel takes a compile, so a whole file can take a minute.
  cudavec_emulated_test(convolve test_convolve.py ARGS -k "direct and (boundaries or masks)")
  cudavec_emulated_test(eigen test_eigen.py ARGS -k small_matrices)
  cudavec_emulated_test(indexing test_indexing.py ARGS -k "nonzero or gather_and_scatter")
  cudavec_emulated_test(layouts test_layouts.py ARGS -k "large_transposes or around_a_vector")
  cudavec_emulated_test(order_kernels test_order_kernels.py)
  cudavec_emulated_test(programs test_programs.py ARGS -k "steps or (sums and stages)"
                        ENVIRONMENT CUDAVEC_TEST_PROGRAMS=1)
  cudavec_emulated_test(reductions test_reductions.py
                        ARGS -k "float_sums or (first_pos and 32)")
  cudavec_emulated_test(selection test_selection.py ARGS -k "leading and float16")
  cudavec_emulated_test(softmax test_softmax.py ARGS -k would_overflow)
  # A draft runs only where the cache lacks its tuned kernel.
  cudavec_emulated_test(drafts test_layouts.py ARGS -k "many_axes or around_a_vector" ENVIRONMENT
                        CUDAVEC_DRAFTS=1 CUDAVEC_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/draft-cache)
endif()
