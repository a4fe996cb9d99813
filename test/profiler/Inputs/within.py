"""Check that a sampled report's counts are within their errors of an exact report's."""
import json
import sys

with open(sys.argv[1]) as first, open(sys.argv[2]) as second:
    exact, sampled = json.load(first), json.load(second)
assert (exact["mode"], sampled["mode"]) == ("exact", "sampled")
assert exact["accesses"] == sampled["accesses"]
for true, guess in zip(exact["caches"], sampled["caches"]):
    for key, error in ("misses", "error"), ("write_backs", "write_backs_error"), ("invalidation", "kinds_error"):
        print(f"{key} {true[key]} ~{guess[key]} +/- {guess[error]}", end="; ")
        assert abs(true[key] - guess[key]) <= guess[error]
    print()
