cudavec_discover_tests()
