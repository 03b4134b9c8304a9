"""NumPy's and SciPy's side of python_test.go.

    peer.py write FOLDER   saves every form, and prints as JSON what each file holds
    peer.py read FILE...   prints as JSON what they find in each file
"""

import itertools
import json
import os
import sys

import numpy as np
import scipy.sparse

random = np.random.default_rng(1)
TYPES = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()


def draw(code, shape):
    """Integers span their type as far as float32 is exact. Other numbers have the special values too."""
    dtype = np.dtype(code)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return random.integers(max(limits.min, -(2**24)), min(limits.max, 2**24), shape, endpoint=True).astype(dtype)
    x = np.asarray(random.standard_normal(shape) + 1j * random.standard_normal(shape))
    x = (x if dtype.kind == "c" else x.real).astype(dtype)
    limits = np.finfo(dtype)
    x.flat[:4] = [-0.0, -np.inf, np.nan, limits.smallest_subnormal][: x.size]
    return x


def described(file, x, name="", sparse=False):
    rows, cols = (x.shape + (1, 1))[:2]
    wide = np.ascontiguousarray(x.astype("<c16"))
    return dict(file=file, name=name, rows=rows, cols=cols, sparse=sparse, complex=x.dtype.kind == "c",
                byColumns=x.ndim == 2 and not x.flags.c_contiguous, bytes=wide.tobytes().hex())


def write_dense(name):
    for code, byte_order, order, version in itertools.product(TYPES, "<>", "CF", (1, 2, 3)):
        x, file = np.asarray(draw(byte_order + code, (5, 3)), order=order), name(".npy")
        with open(file, "wb") as f:
            np.lib.format.write_array(f, x, (version, 0))
        yield described(file, x)
    for shape, order in itertools.product([(), (0,), (7,), (0, 3), (3, 0), (1, 4), (4, 1)], "CF"):
        x, file = np.asarray(draw("f8", shape), order=order), name(".npy")
        np.save(file, x)
        yield described(file, x)
    for save in np.savez, np.savez_compressed:
        arrays, file = {"X": draw("f4", (4, 6)), "größe/ 1": draw(">i2", (9,)), "t": draw("c16", (2, 3)).T}, name(".npz")
        save(file, **arrays)
        yield from (described(file, x, key) for key, x in arrays.items())
        save(file := name(".npz"), x := draw("u1", (2, 2)))
        yield described(file, x)


def write_sparse(name):
    rows, cols, entries = 6, 5, 40  # so that many are repeated
    for form, index, code, compressed, tidy in itertools.product(("csr", "csc", "coo"), ("i4", "i8"), ("f8", "f4", "i2", "?"), (0, 1), (0, 1)):
        values = random.integers(-9, 9, entries).astype(code)
        if form == "coo":
            a = scipy.sparse.coo_array((values, (random.integers(0, rows, entries), random.integers(0, cols, entries))), (rows, cols))
        else:
            major, minor = (rows, cols) if form == "csr" else (cols, rows)
            pointers = np.r_[0, np.sort(random.integers(0, entries, major - 1)), entries]
            a = getattr(scipy.sparse, form + "_matrix")((values, random.integers(0, minor, entries), pointers), (rows, cols))
        if tidy:
            a.sum_duplicates()
        if form == "coo":
            a.coords = tuple(c.astype(index) for c in a.coords)
        else:
            a.indices, a.indptr = a.indices.astype(index), a.indptr.astype(index)
        scipy.sparse.save_npz(file := name(".npz"), a, compressed)
        yield described(file, a.toarray(), sparse=True)
    for form, dense in itertools.product(("csr", "coo"), ([0, 2.5, 0, 1], np.zeros((3, 2)))):
        scipy.sparse.save_npz(file := name(".npz"), a := scipy.sparse.coo_array(dense).asformat(form))
        yield described(file, a.toarray(), sparse=True)


def write_refused(name):
    def saved(save, *arguments, extension=".npy"):
        save(file := name(extension), *arguments)
        return file

    eye = scipy.sparse.eye_array(2)
    for refusal, file in {
        "never unpickled": saved(np.save, np.array([{}, 1], object)),
        "structured": saved(np.save, np.zeros(2, [("shape", "f8"), ("名", "i4")])),
        "named fields": saved(np.save, np.zeros(2, [(f"column {j}", "f8") for j in range(5000)])),
        "3 dimensions": saved(np.save, np.zeros((2, 2, 2))),
        "imaginary": saved(np.save, np.ones(2, complex)),
        "9007199254740993": saved(np.save, np.array([2**53 + 1])),
        "strings": saved(np.save, np.array(["1.5"])),
        "dates": saved(np.save, np.array(["2020-01-01"], "M8[D]")),
        "pickle, which": saved(lambda f: np.ones(2).dump(f)),
        "choose one": saved(np.savez, [1], [2], extension=".npz"),
        "ReadSparse": saved(scipy.sparse.save_npz, eye.tocsr(), extension=".npz"),
    }.items():
        yield dict(file=file, refusal=refusal)
    for refusal, a in {'"dia" form': eye, '"bsr" form': eye.tobsr(), "imaginary": 1j * eye.tocsr(), "3 dimensions": scipy.sparse.coo_array(np.ones((1, 2, 3)))}.items():
        yield dict(file=saved(scipy.sparse.save_npz, a, extension=".npz"), refusal=refusal, sparse=True)


def found(x):
    return f"{x.dtype.name} {list(x.shape)} {x.tobytes().hex()}"


def read(file):
    loaded = np.load(file)
    if isinstance(loaded, np.ndarray):
        return {"": found(loaded)}
    if "format" not in loaded:
        return {key: found(x) for key, x in loaded.items()}
    a = scipy.sparse.load_npz(file)
    a.check_format()
    return {type(a).__name__: str(list(a.shape)), "indptr": found(a.indptr), "indices": found(a.indices), "data": found(a.data)}


if sys.argv[1] == "write":
    numbers = itertools.count()
    forms = (write(lambda extension: os.path.join(sys.argv[2], f"{next(numbers)}{extension}")) for write in (write_dense, write_sparse, write_refused))
    json.dump(list(itertools.chain(*forms)), sys.stdout)
else:
    json.dump({file: read(file) for file in sys.argv[2:]}, sys.stdout)
