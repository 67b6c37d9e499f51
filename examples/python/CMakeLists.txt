cudavec_python_test(flat ARGS ${CMAKE_CURRENT_SOURCE_DIR}/flat.py $<TARGET_FILE:cudavec>
                    PRINTS "5 13 17 25")
