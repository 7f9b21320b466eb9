"""Builds a TVM target from each line of input, and prints it as TVM does."""

import sys

from tvm.target import Target

for line in sys.stdin:
    print(Target(line.strip()))
