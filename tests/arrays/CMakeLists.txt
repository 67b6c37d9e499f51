if(CUDAVEC_HOSTS)
  cudavec_discover_tests()
endif()
