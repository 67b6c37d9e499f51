cudavec_luajit_test(flat flat.lua PRINTS "5 13 17 25")
cudavec_luajit_test(arrays arrays.lua PRINTS "the root of 49 is 7")
