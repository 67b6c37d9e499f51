cudavec_luajit_test(flat flat.lua PRINTS "5 13 17 25")
