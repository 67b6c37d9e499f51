cudavec_discover_tests(LABELS unsanitized bindings TIMEOUT 900)
