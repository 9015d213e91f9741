"""scikit-learn's models as files that hold no code."""

import warnings
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

from sklearn.exceptions import InconsistentVersionWarning


def save_skops(model: object, folder: Path) -> None:
    from skops.io import dump

    dump(model, folder / "model.skops", compression=ZIP_DEFLATED)


def load_skops(folder: Path, trusted: list[str]) -> Any:
    from skops.io import load

    with warnings.catch_warnings(action="error", category=InconsistentVersionWarning):
        return load(folder / "model.skops", trusted=trusted)
