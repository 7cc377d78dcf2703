"""The model that the benchmarks score with: 200 trees of 31 leaves, on every shipped feature."""

import ctypes
import subprocess
import sys
from pathlib import Path

import lightgbm
import numpy as np

from features.ragged import Array
from infra.local.programs import cache_folder
from matchdeck.simulation.compare import warmed_up
from models.learning import examples
from models.scoring.model import Model

COMPILE = "import sys, lleaves; lleaves.Model(sys.argv[1]).compile(sys.argv[2], raw_score=True)"


def reference_model(folder: Path) -> Model:
    """Trained on a simulated market's swipes, and kept in `folder`."""
    path = folder / "model.json"
    if not path.exists():
        _, swipes = warmed_up(people=3000, seed=0)
        names = examples.names(swipes)
        data = lightgbm.Dataset(examples.matrix(swipes, names), swipes["liked"].astype(float))
        parameters = {"objective": "binary", "num_leaves": 31, "learning_rate": 0.03}
        booster = lightgbm.train({**parameters, "verbose": -1, "num_threads": 1}, data, 200)
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(Model(booster.model_to_string(), names).encode())
    return Model.decode(path.read_text())


def compile_with_lleaves(model: Model, folder: Path) -> Path:
    """A shared library of lleaves' machine code. It needs an older llvmlite than Numba does."""
    environment, library = cache_folder() / "lleaves", folder / "lleaves.so"
    python = environment / "bin" / "python"
    if not python.exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.check_call([*uv, "venv", "--python", sys.executable, environment])
        subprocess.check_call([*uv, "pip", "install", "-p", python, "lleaves", "llvmlite<0.45"])
    if not library.exists():
        (folder / "trees.txt").write_text(model.trees)
        subprocess.check_call([python, "-c", COMPILE, folder / "trees.txt", folder / "lleaves.o"])
        subprocess.check_call(["cc", "-shared", "-o", library, folder / "lleaves.o"])
    return library


def lleaves_raw(library: Path, rows: Array) -> Array:
    """What `lleaves.Model.predict` does on one thread."""
    rows, raw = np.ascontiguousarray(rows, float), np.zeros(len(rows))
    forest = ctypes.CDLL(str(library)).forest_root
    forest(ctypes.c_void_p(rows.ctypes.data), ctypes.c_void_p(raw.ctypes.data), 0, len(rows))
    return raw
