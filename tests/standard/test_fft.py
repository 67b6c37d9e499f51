from oracle import COMPLEX, FLOAT, agree, for_each

NORMS = ("backward", "ortho", "forward")


def signal(name, draw):
    real = name in ("fft.rfft", "fft.rfftn", "fft.ihfft")
    shape = [extent + 1 for extent in draw.shape(least=1, empty=False)]
    return draw.array(FLOAT if real else COMPLEX, shape, special=False)


@for_each("fft.fft", "fft.ifft", "fft.rfft", "fft.irfft", "fft.hfft", "fft.ihfft")
def test_along_one_axis(name, draw):
    x = signal(name, draw)
    n = draw.choice(None, draw.integer(1, 9))
    agree(name, x, n=n, axis=draw.axis(x.ndim), norm=draw.choice(*NORMS), tolerance=-32)


@for_each("fft.fftn", "fft.ifftn", "fft.rfftn", "fft.irfftn")
def test_along_many_axes(name, draw):
    x = signal(name, draw)
    axes = draw.choice(None, draw.distinct_axes(x.ndim, draw.integer(1, x.ndim)))
    s = [draw.integer(1, 7) for _ in axes] if axes and draw.flag() else None
    agree(name, x, s=s, axes=axes, norm=draw.choice(*NORMS), tolerance=-32)


@for_each("fft.fftfreq", "fft.rfftfreq")
def test_frequencies(name, draw):
    dtype = draw.choice(None, draw.dtype(FLOAT))
    agree(name, draw.integer(1, 12), d=draw.choice(1.0, 0.3), dtype=dtype, tolerance=4)


@for_each("fft.fftshift", "fft.ifftshift")
def test_shifts(name, draw):
    x = draw.array(FLOAT + COMPLEX, least=1)
    agree(name, x, axes=draw.axes(x.ndim) or None)
