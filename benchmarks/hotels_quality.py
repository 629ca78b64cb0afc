"""Scores a run with the default settings on labelled sets of real listings.

python -m benchmarks.hotels_quality [../shared/data/matching]
"""

import json
import runpy
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from nightaudit.clock import Clock
from nightaudit.config import load_settings
from nightaudit.hotels.consolidation import consolidate
from nightaudit.lake import Lake


def score(labelled: Path, home: Path) -> dict[str, float]:
    """`labelled` is one set's folder; the scorer lies beside it."""
    file = home / "nightaudit.toml"
    file.write_text(f"[hotels]\nsource = {json.dumps(str(labelled.resolve() / 'descriptions.csv'))}\n")
    settings = load_settings(file)
    lake = Lake.open(settings)
    load = consolidate(settings.hotels, lake, Clock())
    rows = lake.query("select * from hotels.hotel_crossreference").to_pylist()
    judge = runpy.run_path(str(labelled.parent / "score.py"))["judge"](labelled / "truth.csv")
    figures = judge({(row["provider"], row["provider_hotel_id"]): row["consolidated_id"] for row in rows})
    return figures | {"doubtful": load.rows["hotels.review_queue"]}


def main():
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data/matching")
    line = "precision {precision:.4f} recall {recall:.4f} F1 {f1:.4f}  wrong {fp}, missed {fn}, for review {doubtful}"
    for truth in sorted(folder.glob("*/truth.csv")):
        with TemporaryDirectory() as home:
            print(f"{truth.parent.name:12}{line.format(**score(truth.parent, Path(home)))}")


if __name__ == "__main__":
    main()
