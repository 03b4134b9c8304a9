package project

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists every package, from the top. One may import only those of later lines. A * stands for any one name.
var layers = [][]string{
	{"bench", "bench/internal/worker", "bench/scaling", "examples/backends", "examples/chain", "examples/gonum", "examples/logreg", "examples/pca", "examples/plan", "examples/ridge", "examples/service",
		"internal/tests/conformance", "internal/tests/guest", "internal/tests/pressure", "internal/tests/project", "internal/tests/outside/*"},
	{"bench/internal/cases", "examples/internal/cli/clitest", "internal/tests/proptest"},
	{"examples/command"},
	{"bench/internal/limits", "bench/internal/python", "examples/internal/cli", "internal/tests/filetest"},
	{"bench/internal/must", "examples/internal/dataset", "internal/tests/backendtest", "internal/tests/ranktest", "internal/tests/optest", "internal/tests/golden"},

	{"mmchain/mpi", "mmchain/glm", "mmchain/solve"},
	{"mmchain", "internal/libmpi"},
	{"internal/product", "internal/krylov", "blas/npy"},
	{"internal/inside"},
	{"blas/sparse/libsvm", "blas/sparse/mtx", "internal/operand", "internal/account"},
	{"lapack/auto"},
	{"lapack", "blas/sparse", "blas/auto"},
	{"blas", "backend"},
	{"internal/registry"},
	{"internal/spectral"},
	{"internal/conquer", "internal/packed", "internal/textfile", "internal/triplet", "internal/matvec", "internal/native"},
	{"internal/factor", "internal/rowblock", "internal/blockfile", "internal/diskfile"},
	{"internal/dense"},
	{"internal/kernel", "internal/pool"},
	{"internal/compiled", "internal/probe", "internal/scratch", "internal/strided"},
	{"internal/memory", "internal/scalar", "internal/span", "internal/stack"},

	{"mmchain/plan", "mmchain/budget", "internal/ranks"},
	{"internal/ledger", "internal/timing"},
	{"internal/footprint", "internal/host"},
	{"internal/tuning"},
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool {
		return slices.ContainsFunc(layer, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	})
}

// imports returns what each package imports, or with "Deps" all that it depends on. Ballast's own have short names.
func imports(t *testing.T, field, tags string) map[string][]string {
	all := map[string][]string{}
	t.Setenv("CGO_ENABLED", "1")
	for line := range strings.Lines(runGo(t, "list", "-tags", tags, "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")) {
		names := strings.Fields(strings.ReplaceAll(line, module, "./"))
		all[strings.TrimPrefix(names[0], "./")] = names[1:]
	}
	return all
}

func TestImportsPointOneWay(t *testing.T) {
	for _, tags := range []string{"", "netlib,mpi"} {
		for name, imported := range imports(t, "Imports", tags) {
			if layerOf(name) < 0 {
				t.Errorf("%s is in no layer", name)
			}
			for _, other := range imported {
				if other, isOurs := strings.CutPrefix(other, "./"); isOurs && layerOf(other) <= layerOf(name) {
					t.Errorf("%s imports %s, which is not below it", name, other)
				}
			}
		}
	}
}

func TestSomePackagesStaySmall(t *testing.T) {
	all := imports(t, "Deps", "")
	for _, dependency := range slices.Concat(all["blas/auto"], all["lapack/auto"]) {
		host, _, _ := strings.Cut(dependency, "/")
		isForeign := host != "." && strings.Contains(host, ".")
		if isForeign && dependency != "golang.org/x/sys/cpu" && !strings.HasPrefix(dependency, "gonum.org/v1/gonum/") {
			t.Errorf("a program that imports blas or lapack links %s", dependency)
		}
	}
	for name, unwanted := range map[string]string{"internal/registry": "./internal/dense", "mmchain/budget": "./internal/ranks"} {
		if len(all[name]) == 0 || slices.Contains(all[name], unwanted) {
			t.Errorf("%s depends on %s, or is gone", name, unwanted)
		}
	}
}
