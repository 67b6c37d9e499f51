cudavec_pytorch_test(published test_published.py)
if(CUDAVEC_HOSTS)
  cudavec_pytest(training test_training.py LABELS unsanitized)
endif()
if(CUDAVEC_PYTORCH AND CUDAVEC_HOSTS)
  set(CUDAVEC_PYTHON ${CUDAVEC_PYTORCH})
  cudavec_python_test(benchmark_agrees LABELS pytorch
    ARGS ${PROJECT_SOURCE_DIR}/bench/models.py --small --modes eager --lua ${CUDAVEC_LUA})
endif()
