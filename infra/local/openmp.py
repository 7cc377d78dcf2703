"""OpenMP for a Linux machine that lacks it: LightGBM's wheel links to it, but does not bring it.

`make install` runs this module. It changes the virtual environment alone, so it needs no root.
"""

import ctypes
import shutil
import sys
import sysconfig
from pathlib import Path

from infra.local.programs import install

LIBRARY = "libgomp.so.1"


def provide(site_packages: Path) -> None:
    """Have every Python of this environment, Spark's workers too, load a copy as it starts."""
    copy = shutil.copy(install("libgomp") / "lib" / f"{LIBRARY}.0.0", site_packages / LIBRARY)
    (site_packages / "openmp.pth").write_text(f"import ctypes; ctypes.CDLL({str(copy)!a})\n")


if __name__ == "__main__" and sys.platform == "linux":
    try:
        ctypes.CDLL(LIBRARY)
    except OSError:
        provide(Path(sysconfig.get_path("purelib")))
