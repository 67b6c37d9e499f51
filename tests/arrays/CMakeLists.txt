if(CUDAVEC_HOSTS AND NOT CMAKE_CROSSCOMPILING)
  cudavec_pytest(drafts test_drafts.py)
  cudavec_pytest(names test_names.py)
  cudavec_pytest(scratch test_scratch.py)
  cudavec_discover_tests(LABELS kernels)
  set_tests_properties(arrays.drafts arrays.programs arrays.reductions arrays.scans arrays.scratch
                       arrays.unary PROPERTIES COST 100)
endif()
