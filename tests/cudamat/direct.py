"""Makes a call through ctypes, with a guard zone on either side of each array."""

import ctypes

import numpy as np
from calls import LIBRARY, HostOutput

GUARD, GUARD_BYTE = 256, 0xFF
TO_DEVICE, TO_HOST = 1, 2
SCALARS = {"int": ctypes.c_int, "float": ctypes.c_float, "size_t": ctypes.c_size_t}
LIBRARY.CudaMalloc.restype = ctypes.c_void_p
LIBRARY.CudaFree.argtypes = [ctypes.c_void_p]
LIBRARY.CudaMemcpy.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_uint32] * 2


def five(element):
    return type("Five", (ctypes.Structure,), {"_fields_": [("s", element * 5)]})


STRUCTS = {
    "SizeND": five(ctypes.c_size_t),
    "Size5D": five(ctypes.c_size_t),
    "BoolND": five(ctypes.c_ubyte),
    "VecND": five(ctypes.c_float),
}


class Block:
    """A CudaMalloc block that ends `tail` bytes after the array, or before its end."""

    def __init__(self, array, lead, tail):
        self.dtype, self.first = array.dtype, GUARD + lead
        self.end = self.first + array.nbytes
        self.size = self.end + tail
        self.image = np.full(self.end + GUARD, GUARD_BYTE, np.uint8)
        self.image[self.first : self.end] = array.view(np.uint8)
        self.start = LIBRARY.CudaMalloc(self.size)
        LIBRARY.CudaMemcpy(self.start, self.image.ctypes.data, self.size, TO_DEVICE)
        self.address = self.start + self.first if array.size else None

    def release(self):
        LIBRARY.CudaMemcpy(self.image.ctypes.data, self.start, self.size, TO_HOST)
        LIBRARY.CudaFree(self.start)
        guards = np.concatenate([self.image[: self.first], self.image[self.end :]])
        assert (guards == GUARD_BYTE).all(), "a guard zone has changed"
        return self.image[self.first : self.end].view(self.dtype)


def plain_argument(kind, value):
    if value is None:
        return None
    if kind in STRUCTS:
        return STRUCTS[kind](tuple(value))
    return SCALARS[kind](value) if kind in SCALARS else (ctypes.c_size_t * len(value))(*value)


def make(call, tails, misaligned=None):
    """Gives the return value, the error, and the contents of the call's memory."""
    blocks, contents, addresses = {}, {}, {}
    for key, array in call.memory().items():
        value = call.values[key]
        if isinstance(value, HostOutput):
            contents[key] = array.copy()
            addresses[key] = contents[key].ctypes.data
            continue
        if id(value) not in blocks:
            tail = tails.get(key, GUARD)
            blocks[id(value)] = Block(array, call.lead * array.itemsize + (key == misaligned), tail)
        addresses[key] = blocks[id(value)].address
    arguments = [
        ctypes.c_void_p(addresses[key]) if key in addresses else plain_argument(kind, value)
        for kind, (key, value) in zip(call.prototype.types, call.values.items(), strict=True)
    ]
    function = LIBRARY[call.name]
    function.restype = ctypes.c_int if call.prototype.result == "int" else ctypes.c_char_p
    LIBRARY.cv_clear_error()
    returned = function(*arguments)
    released = {identity: block.release() for identity, block in blocks.items()}
    contents.update((key, released[id(v)]) for key, v in call.values.items() if id(v) in released)
    return returned, LIBRARY.cv_last_error(), contents


def run(call, short=None, misaligned=None):
    """Makes and checks a call. The last two name an array that is placed wrongly."""
    returned, error, contents = make(call, {call.unbounded: 0, short: -1}, misaligned)
    if call.fault is None:
        assert not error
    else:
        assert returned == (-1 if call.prototype.result == "int" else error)
        name, _, cause = error.decode().partition(": ")
        assert name == call.name and call.fault in cause, f"{error} lacks {call.fault}"
    call.check(returned, contents)
