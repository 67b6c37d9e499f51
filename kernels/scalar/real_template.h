/* What integers and floats do alike. The includer defines T, the class, and OWN(name). */

SCALAR T OWN(positive)(T x) { return x; }
SCALAR T OWN(real)(T x) { return x; }
SCALAR T OWN(conj)(T x) { return x; }
SCALAR T OWN(imag)(T x) { return (void)x, (T)0; }
SCALAR i32 OWN(isreal)(T x) { return (void)x, 1; }

SCALAR i32 OWN(eq)(T a, T b) { return a == b; }
SCALAR i32 OWN(ne)(T a, T b) { return a != b; }
SCALAR i32 OWN(lt)(T a, T b) { return a < b; }
SCALAR i32 OWN(le)(T a, T b) { return a <= b; }
SCALAR i32 OWN(gt)(T a, T b) { return a > b; }
SCALAR i32 OWN(ge)(T a, T b) { return a >= b; }
SCALAR T OWN(where)(i32 first, T a, T b) { return first ? a : b; }
SCALAR T OWN(sign)(T x) { return (T)(OWN(gt)(x, 0) - OWN(lt)(x, 0)); }
SCALAR T OWN(signum)(T x) { return OWN(ne)(x, x) ? x : OWN(sign)(x); }
SCALAR T OWN(relu)(T x) { return OWN(lt)(x, 0) ? 0 : x; }

SCALAR i32 OWN(to_bool)(T x) { return x != 0; }
SCALAR f32 OWN(to_f32)(T x) { return (f32)x; }
SCALAR f64 OWN(to_f64)(T x) { return (f64)x; }
SCALAR c64 OWN(to_c64)(T x) { return make_c64((f32)x, 0); }
SCALAR c128 OWN(to_c128)(T x) { return make_c128((f64)x, 0); }
