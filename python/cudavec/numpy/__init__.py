"""NumPy's interface on cudavec's arrays: `import cudavec.numpy as np`."""

import importlib as _importlib
from typing import Any as _Any

import numpy as _numpy

from . import _core, _elementwise, _methods, _types, fft, lib, linalg, random
from ._core import ndarray
from ._creation import *
from ._elementwise import *
from ._files import *
from ._indexing import *
from ._joins import *
from ._polynomials import *
from ._products import *
from ._reductions import *
from ._shapes import *
from ._signals import *
from ._sorting import *
from ._statistics import *
from ._types import *

globals().update(_elementwise.UFUNCS, **_types.defined())
__version__ = _numpy.__version__


def __getattr__(name: str) -> _Any:
    if name == "testing":  # slow to import, and it only reads values
        return _importlib.import_module("numpy.testing")
    return _core.missing(__name__)(name)
