if(CUDAVEC_HOSTS)
  cudavec_pytest(order_kernels test_order_kernels.py LABELS kernels)
  cudavec_discover_tests()
endif()
