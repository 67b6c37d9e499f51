import importlib
from pathlib import Path

import numpy as np

np.seterr(all="ignore")
for path in sorted(Path(__file__).parent.glob("families/*.py")):
    importlib.import_module(f"families.{path.stem}")
