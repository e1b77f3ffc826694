"""The Python half of processes.js: JSON on stdin, a JSON line on stdout."""

import json
import sys


def serve(answer):
    print(json.dumps(answer(json.load(sys.stdin))))
