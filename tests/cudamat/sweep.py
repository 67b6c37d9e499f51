"""Makes the calls that between them take every kernel of the CudaMat interface: those of families/,
and each mixture of short, long and shared arguments. It checks that they succeed, and not their
values, so it also runs on the stand-in for cudart. It prints their number."""

import ctypes
import math
from itertools import product

import conftest  # noqa: F401
import numpy as np
from calls import FAMILIES, LIBRARY, PROTOTYPES, make_calls, padded
from direct import TO_DEVICE, make, plain_argument

SLOTS, SLOT_BYTES = 4, 20 << 20
FLOAT32, ROW_MAJOR, DEFAULT_DEVICE = 11, 0, -2
LONG = 70_000
KINDS = "arr", "carr"
ONES = np.ones(SLOTS * SLOT_BYTES // 4, np.float32)
made = []


def slots_at(address):
    return [ctypes.c_void_p(address + slot * SLOT_BYTES) for slot in range(SLOTS)]


def own_slots():
    address = LIBRARY.CudaMalloc(ONES.nbytes)
    LIBRARY.CudaMemcpy(address, ONES.ctypes.data, ONES.nbytes, TO_DEVICE)
    return slots_at(address)


def foreign_slots():
    """Memory whose end the interface does not know, as that of cudaMalloc."""
    array, address, size = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int64
    data = ctypes.c_void_p(ONES.ctypes.data), size(ONES.nbytes), (size * 1)(ONES.size), size(1)
    assert not LIBRARY.cv_from_host(ctypes.byref(array), *data, FLOAT32, ROW_MAJOR, DEFAULT_DEVICE)
    assert not LIBRARY.cv_borrow(ctypes.byref(address), array)
    return slots_at(address.value)


def call(name, *values):
    name = f"CUDA{name}"
    arguments = [
        value if isinstance(value, ctypes.c_void_p) else plain_argument(kind, value)
        for kind, value in zip(PROTOTYPES[name].types, values, strict=True)
    ]
    LIBRARY.cv_clear_error()
    LIBRARY[name](*arguments)
    assert not LIBRARY.cv_last_error(), (LIBRARY.cv_last_error(), values)
    made.append(name)


def shapes(*extents, rank=5):
    return [padded(shape) for shape in product(extents, repeat=rank)]


def described_calls():
    for family, names in FAMILIES.items():
        for each in (each for name in names for each in make_calls(family, name)):
            error = make(each, {each.unbounded: 0})[1]
            assert each.fault in error.decode() if each.fault else not error, error
            made.append(each.name)


def masks_and_lists(slots):
    found = ctypes.c_size_t()
    place, ignored = ctypes.c_void_p(ctypes.addressof(found)), (0, *[padded(())] * 3)
    for kind, n, (a, b, c) in product(KINDS, (1, 9), product(slots[:3], repeat=3)):
        for way in "subsref", "subsasgn":
            call(f"{kind}_{way}_arr", a, b, c, n, place)
            call(f"{kind}_{way}_vec", a, b, c, n, *ignored)
            for length in 0, 1, 9:
                call(f"{kind}_{way}_ind", a, b, c, length, n)
        for name in "subsasgn_const", "boolassign_const":
            call(f"{kind}_{name}", a, *(1, 1)[: 1 + (kind == "carr")], b, n)


def lists_by_dimension(x, lists, block):
    for x_shape, shape, rank in product(shapes(1, 2), shapes(1, 3), range(6)):
        rest = x_shape, shape, 3, rank
        for kind, a, b in product(KINDS, (lists, x), (block, lists, x)):
            if (a, b) == (lists, block) or math.prod(shape) <= 3 or rank == 5:
                call(f"{kind}_subsrefND_ind", x, a, b, *rest)
                call(f"{kind}_subsasgnND_ind", x, a, b, *rest)
        for a in lists, x:
            call("arr_subsasgnND_const_ind", x, a, 1, *rest)
            call("carr_subsasgnND_const_ind", x, a, 1, 1, *rest)


def repeats(x, out):
    for kind, small, shape in product(KINDS, shapes(1, 2), shapes(1, 3)):
        call(f"{kind}_5drepcpy_{kind}", x, out, small, shape)
        if small[0] > 1:
            wider = (small[0] + 1, *small[1:])
            for first in 1, 2:
                cut = (first, *shape[1:])
                call(f"diff_{kind}SizeConst", x, out, 1, wider, cut, math.prod(cut))
        elif small[4] > 1 and shape[4] == 1:
            call(f"diff_{kind}SizeConst", x, out, 1, small, shape, math.prod(shape))


def shifts_and_coordinates(x, out):
    for shape in shapes(1, 3):
        n = math.prod(shape)
        for name in "xyz", "rr", "phiphi":
            call(f"arr_{name}_2vec", out, (0,) * 5, (1,) * 5, shape, n)
        for shift, is_complex, target in product(shapes(0, 1), (0, 1), (out, x)):
            call(f"{KINDS[is_complex]}_circshift_vec", x, shift, target, shape, n)
            call("arr_times_const_rotate", x, 1, target, shape, shift, 5, is_complex, 1)
        for name, target in product(("scramble", "checkerboard"), (out, x)):
            call(f"arr_times_const_{name}", x, 1, target, shape, 3)
    for shape, rank, target in product(shapes(1, 2, 3, 4, 7, rank=3), (1, 2, 3, 4), (out, x)):
        call("HessianCyc", x, target, shape, shape, math.prod(shape), rank)


def reductions(x, mask, out, where):
    result = (ctypes.c_double * 2)()
    for n in 1, 2, 9, LONG, 5_000_000:
        for name in "sum_arr", "sumpos_arr", "max_arr", "min_arr", *["sum_carr"] * (n <= LONG):
            call(name, x, n, ctypes.c_void_p(ctypes.addressof(result)))
        for kind, name in product(KINDS[: 1 + (n <= LONG)], ("any", "isIllegal")):
            call(f"{name}_{kind}", x, out, n)
    cases = [s for s in shapes(1, 2, 3, 300, LONG, rank=3) if math.prod(s) < 10 * LONG]
    for shape in [*cases, *shapes(0, 3, rank=3), padded((2, 130, 16_400))]:
        for chosen in None, mask, x:
            for kind in KINDS[: 1 + (math.prod(shape) < 10 * LONG)]:
                call(f"psum_{kind}", x, chosen, out, shape, 2)
            for name, places in product(("pmax_arr", "pmin_arr"), (None, where)):
                call(name, x, chosen, out, places, shape, 2)


def correlations(kernel, image, out):
    cases = list(product(shapes(1, 2), [*shapes(1, 3)[:8], (3,) * 5], range(6)))
    cases += [(padded((n, LONG)), padded((4, 3)), rank) for n in (1, 2, 3) for rank in (0, 1)]
    for sizes in (1, 1), (3, 3), (3, 3, 3), (20, 20), (20, 20, 2):
        cases += [(padded(sizes), padded(s), 3) for s in ((4, 4), (40, 20), (600, 2), (3, 15_000))]
    for kind, (sizes, shape, rank) in product(KINDS, cases):
        call(f"{kind}_conv_arr", kernel, image, out, sizes, shape, 0, rank)


def shared_operands(x, out):
    for name, prototype in PROTOTYPES.items():
        if prototype.names[:3] == ("x", "y", "out"):
            for single in shapes(0, 1, rank=2):
                call(name[4:], x, x, out, 6, 2, padded((2, 3)), padded((0, 1)), single)
    for size, n in product((2, 3), (1, 9)):
        call(f"svd{size}D_recomp", out, x, x, n)


if __name__ == "__main__":
    described_calls()
    memory = own_slots()
    masks_and_lists(memory)
    masks_and_lists(foreign_slots())
    lists_by_dimension(*memory[:3])
    repeats(*memory[:2])
    shifts_and_coordinates(*memory[:2])
    reductions(*memory)
    correlations(*memory[:3])
    shared_operands(*memory[:2])
    print(len(made))
