"""Check that a profile's JSON report adds up, and that its errors cover a second, exact one."""

import json
import sys
from pathlib import Path

KINDS = "compulsory", "capacity", "conflict", "true_sharing", "false_sharing"


def main() -> None:
    reports = [json.loads(Path(path).read_text()) for path in sys.argv[1:]]
    for report in reports:
        for cache in report["caches"]:
            assert cache["accesses"] == report["accesses"] > 0
            for part in "references", "arrays", "lines":
                for counts in [cache, *cache[part]]:
                    assert counts["misses"] == sum(counts[kind] for kind in KINDS), counts
                    assert counts["exact"] != ("error" in counts), counts
                if cache["exact"]:
                    assert sum(counts["misses"] for counts in cache[part]) == cache["misses"]
            for reference in cache["references"]:
                assert report["lines"][reference["line_id"]]["line"] == reference["line"]
                assert report["objects"][reference["array_id"]]["name"] == reference["array"]
    if len(reports) == 2:
        estimate, truth = (report["caches"][0] for report in reports)
        assert truth["exact"] and not estimate["exact"]
        # The two runs' stacks and heaps lie at different addresses.
        assert abs(estimate["misses"] - truth["misses"]) <= estimate["error"] + 16


main()
