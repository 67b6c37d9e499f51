cudavec_pytorch_test(published test_published.py TIMEOUT 900)
if(CUDAVEC_HOSTS)
  cudavec_pytest(training test_training.py LABELS unsanitized)
endif()
