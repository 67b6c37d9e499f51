"""The operations that the package offers by its own code, under this name or another.

_described.py makes a function for each of the rest. The build reads this list too.
"""

_LISTED = """
list_safetensors load_safetensors
abs acos acosh add adjoint all allclose amax amin aminmax angle_ramp any approx_equal arange argmax
argmin argsort as_strided asin asinh assign assign_all atan atan2 atanh bincount bitwise_and
bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor cast cat ceil cholesky
clamp clone conj contiguous conv2d convolve coordinate_ramp copysign correlate cos cosh
count_nonzero cross cummax cummin cumprod cumsum cyclic_hessian det diag_embed diagflat diagonal
diff div dot eig eigh eigvals eigvalsh empty empty_like empty_strided eq equal exp expand expm1 eye
fft fftfreq fftn fftshift fill_diagonal flatten flip floor floor_divide full full_like gather ge gt
hardshrink hardshrink_backward hfft histogram histogram_between hypot ifft ifftn ifftshift ihfft
imag index_select inverse irfft irfftn isclose isfinite isin isinf isnan kthvalue le linspace load
log log10 log1p log2 log_softmax logaddexp logcumsumexp logdet logical_and logical_not logical_or
logical_xor logsumexp lstsq lt masked_max masked_min masked_sum matmul matrix_exp matrix_norm
matrix_power matrix_rank max maximum mean median meshgrid min minimum mm mode movedim mul mv
mvlgamma nan_to_num nanmean nanmedian nansum narrow ne neg nextafter nonzero norm nuclear_norm
one_hot ones ones_like outer pad permute pin_memory pinverse positive pow prod put_bounded qr
radius_ramp rand rand_like randint randint_like randn randn_like random_integers randperm real
reciprocal remainder rename repeat repeat_interleave reshape resize rfft rfftfreq rfftn roll round
round_decimals scatter_assign searchsorted select sign signbit signum sin sinh slogdet softmax solve
sort sorted split sqrt square squeeze stack std sub sum svd svdvals take_along_axis take_bounded tan
tanh tensordot to_device topk trace transpose tril triu trunc unflatten unique unique_all
unique_counts unsqueeze var vdot vecdot where zeros zeros_like
load_csv load_image conv1d conv3d einsum
"""
NAMES = frozenset(_LISTED.split())
