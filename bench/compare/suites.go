//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// benchCase is a case's description, as a worker process sends it.
type benchCase struct {
	Group, Routine, Variant string
	Longest                 int
	Flops, Bytes            float64
}

func (c benchCase) name() string { return c.Routine + "/" + c.Variant }

func (c benchCase) isGrid() bool { return strings.HasPrefix(c.Group, "level") }

// contender is one library in the comparison, with the build tags and environment that its worker process needs.
type contender struct {
	name, tags, library string
	env                 []string
	threadsVariable     string
	identity            string  // what the worker must report having loaded, if that matters
	mostFlops           float64 // if set, this slow contender skips cases with more flops
}

// suite is a selection of cases, and the contenders that run them. The first is Ballast, and the others are its peers.
type suite struct {
	name       string
	has        func(c benchCase, threads int) bool
	contenders []contender
}

func suites(prefix string) []suite {
	ballast := func(backend string) contender {
		return contender{name: strings.TrimSpace("Ballast " + backend), library: "ballast", env: []string{"BALLAST_BACKEND=" + backend}}
	}
	native := func(name, file, threadsVariable string, env ...string) contender {
		path := filepath.Join(prefix, "lib", file)
		return contender{name, "netlib", "netlib", append(env, "LD_PRELOAD="+path), threadsVariable, path, 0}
	}
	openBLAS := func(name string, env ...string) contender {
		return native(name, "libopenblas.so.0", "OPENBLAS_NUM_THREADS", env...)
	}
	mkl := native("MKL", "libmkl_rt.so", "MKL_NUM_THREADS")
	python := contender{
		name: "Python", library: "python", threadsVariable: "OPENBLAS_NUM_THREADS",
		env: []string{"BALLAST_PYTHON=" + filepath.Join(prefix, "bin", "python")},
	}
	in := func(groups ...string) func(benchCase, int) bool {
		return func(c benchCase, _ int) bool { return slices.Contains(groups, c.Group) }
	}
	upTo := func(flops float64) func(benchCase, int) bool {
		return func(c benchCase, threads int) bool {
			return c.isGrid() && threads == 1 && c.Flops <= flops && c.Bytes < 32<<20
		}
	}
	return []suite{
		{"limits", in("limits"), []contender{ballast("")}},
		{"blas", in("level 1", "level 2", "level 3", "embedding", "mat"), []contender{
			ballast(""), {name: "gonum", library: "gonum", mostFlops: 5e8}, openBLAS("OpenBLAS"),
			native("BLIS", "libblis.so", "BLIS_NUM_THREADS"), mkl,
		}},
		{"lapack", in("lapack", "tall", "drop-in", "tall drop-in", "spectral", "general", "long"), []contender{ballast(""), openBLAS("OpenBLAS"), mkl}},
		// With blocks sized for a newer cache, Haswell's dgemm crashes.
		{"avx2", upTo(3e9), []contender{ballast("avx2"), openBLAS("OpenBLAS Haswell", "OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=256")}},
		{"portable", upTo(2e8), []contender{ballast("portable"), {name: "gonum noasm", tags: "noasm", library: "gonum"}}},
		{"alone", in("callers", "packing", "estimate"), []contender{ballast("")}},
		{"python", in("chain"), []contender{ballast(""), python}},
	}
}

// environment gives a contender its threads, and no setting of the user's that would change a library's choices.
// The system's OpenBLAS is linked into every netlib worker, and stays on one thread unless it is the contender.
func (c contender) environment(inherited []string, threads int) []string {
	env := slices.DeleteFunc(slices.Clone(inherited), func(setting string) bool {
		family, _, _ := strings.Cut(setting, "_")
		return slices.Contains([]string{"OPENBLAS", "BLIS", "MKL", "OMP", "BALLAST"}, family) || strings.HasPrefix(setting, "LD_PRELOAD=")
	})
	env = append(env, "OPENBLAS_NUM_THREADS=1", fmt.Sprint("GOMAXPROCS=", threads))
	if c.threadsVariable != "" {
		env = append(env, fmt.Sprint(c.threadsVariable, "=", threads))
	}
	return append(env, c.env...)
}
