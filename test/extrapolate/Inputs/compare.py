"""compare.py PREDICTION REPORT: fails unless the first is an estimate within 10% of the second."""

import json
import sys
from pathlib import Path

guess, truth = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
assert abs(guess["accesses"] - truth["accesses"]) <= guess["accesses_error"]
assert len(guess["caches"]) == len(truth["caches"]) > 0
for mine, real in zip(guess["caches"], truth["caches"]):
    print(mine["name"], mine["misses"], mine["error"], real["misses"], file=sys.stderr)
    assert mine["exact"] is False and mine["name"] == real["name"]
    assert abs(mine["misses"] - real["misses"]) <= mine["error"] < 0.5 * real["misses"]
    for field in ("misses", "compulsory", "write_backs"):
        assert abs(mine[field] / real[field] - 1) < 0.1, field
    assert abs(mine["compulsory"] * mine["line_bytes"] / guess["data_bytes_estimate"] - 1) < 0.001
    kinds = ("compulsory", "capacity", "conflict", "invalidation")
    assert sum(mine[kind] for kind in kinds) == mine["misses"]
