"""Runs one statement for each line of input, and answers each with an empty line."""

import sys

import numpy as np
import scipy.io
import scipy.sparse
import sklearn.datasets

names = {"np": np, "scipy": scipy, "sklearn": sklearn}
for line in sys.stdin:
    exec(line, names)
    print(flush=True)
