cudavec_c_test(flat SOURCES flat.c PRINTS "5 13 17 25")
