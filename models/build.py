"""Train the shipped models again. It needs the extra [train], and docs/models.md names the data.

python models/build.py LABELS_FOLDER
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from adapter_training import fit_adapter
from recipes import LINEAR, WRITTEN, quality_rows, span_examples
from span_training import fit_spans

from reqgraph.services.classify.qualities import ADAPTER
from reqgraph.services.reviews import spans
from reqgraph.services.text.encoder import Encoder
from reqgraph.services.text.linear import WEIGHTS


def main(data):
    examples = span_examples(data / "review_features.csv") + span_examples(WRITTEN / "reviews.csv")
    np.savez(spans.FILE, **{name: w.astype(np.float16) for name, w in fit_spans(examples).items()})
    fit_adapter(*quality_rows(data)[:2], ADAPTER)
    with tempfile.TemporaryDirectory() as cache:
        for task, recipe in LINEAR.items():
            recipe(data, Encoder(Path(cache))).fit().save(WEIGHTS / f"{task}.npz")
    for path in sorted(WEIGHTS.iterdir()):
        print(f"{path.name:20}{path.stat().st_size / 1000:6.0f} kB")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
