"""Prints values of a JSON report on standard input, each named by a Python expression over r."""

import json
import sys

report = json.load(sys.stdin)
print(*(eval(expression, {"r": report}) for expression in sys.argv[1:]))
