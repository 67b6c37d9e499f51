"""The flat interface from plain ctypes: the lengths of four vectors.

python3 flat.py build/lib/libcudavec.so
"""

import sys
from ctypes import CDLL, c_char_p, c_double, c_uint32, c_void_p, sizeof

HOST_TO_DEVICE, DEVICE_TO_HOST, N = 1, 2, 4

cv = CDLL(sys.argv[1])
# Without these, ctypes would cut each pointer down to an int.
cv.cv_last_error.restype = c_char_p
cv.CudaMalloc.restype = c_void_p
cv.CudaFree.argtypes = [c_void_p]
cv.CudaMemcpy.argtypes = [c_void_p, c_void_p, c_uint32, c_uint32]
cv.Cuda_Add.argtypes = cv.Cuda_Mul.argtypes = [c_uint32, c_uint32, c_void_p, c_void_p, c_void_p]
cv.Cuda_Dsqrt_rn.argtypes = [c_uint32, c_uint32, c_void_p, c_void_p]

Vector = c_double * N
x, y = cv.CudaMalloc(sizeof(Vector)), cv.CudaMalloc(sizeof(Vector))
cv.CudaMemcpy(x, Vector(3, 5, 8, 7), sizeof(Vector), HOST_TO_DEVICE)
cv.CudaMemcpy(y, Vector(4, 12, 15, 24), sizeof(Vector), HOST_TO_DEVICE)

cv.Cuda_Mul(0, N, x, x, x)
cv.Cuda_Mul(0, N, y, y, y)
cv.Cuda_Add(0, N, x, y, x)
cv.Cuda_Dsqrt_rn(0, N, x, x)

lengths = Vector()
cv.CudaMemcpy(lengths, x, sizeof(Vector), DEVICE_TO_HOST)
cv.CudaFree(x)
cv.CudaFree(y)

# An error stays until it is cleared, so one look covers all the calls.
if error := cv.cv_last_error():
    sys.exit(error.decode())
print(*(f"{length:g}" for length in lengths))
