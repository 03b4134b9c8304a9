package project

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// A user's package compiles again, on every edit, all the generic code that it can reach. Package compiled says how
// Ballast keeps that small.
func TestUsersCompileLittle(t *testing.T) {
	for _, c := range []struct {
		name          string
		imports       []string
		code          string
		mostFunctions int
	}{
		{"backend", []string{"backend"}, `func F() string { return backend.Current().Name }`, 10},
		{"Gemm", []string{"blas"}, `func F(a, b, c blas.Matrix[float64]) { blas.Gemm(blas.NoTrans, blas.Trans, 1, a, b, 0, c) }`, 100},
		{"Dot", []string{"blas"}, `func F(x []complex64) complex64 { return blas.Dot(x, x) }`, 100},
		{"QR", []string{"blas", "lapack"}, `func F(f *lapack.QR[float32], a blas.Matrix[float32]) error { return f.Factorize(a) }`, 100},
		{
			"sparse", []string{"blas", "blas/sparse", "blas/sparse/mtx"},
			`func F(x, y []float64) { a, _ := mtx.ReadFile[float64]("a"); sparse.Gemv(blas.NoTrans, 1, a, x, 0, y) }`, 250,
		},
		{"npy", []string{"blas/npy"}, `func F() error { a, _ := npy.ReadFile[complex64]("a"); return npy.WriteFile("b", a) }`, 100},
		{
			"Operator", []string{"blas", "mmchain"}, `func F(x blas.Matrix[float64], dst, v, w []float64) error {
				op, _ := mmchain.FromDense(nil, x)
				defer op.Close()
				return op.XtwXv(nil, dst, v, w)
			}`, 250,
		},
		{
			"glm and solve", []string{"mmchain", "mmchain/glm", "mmchain/solve"}, `func F(x *mmchain.Operator[float64], y []float64) error {
				solve.SVD(nil, x, 3, solve.SVDOptions{})
				m, _, _ := glm.Fit(nil, x, y, glm.Poisson, glm.Options[float64]{})
				return m.Save("m")
			}`, 250,
		},
	} {
		source := "package user\n"
		for _, name := range c.imports {
			source += `import "` + module + name + "\"\n"
		}
		file := filepath.Join(t.TempDir(), "user.go")
		if err := os.WriteFile(file, []byte(source+c.code), 0o600); err != nil {
			t.Fatal(err)
		}
		runGo(t, "build", "-o", file+".a", file)
		functions := len(regexp.MustCompile(`(?m)^\s*[0-9a-f]+ [Tt] `).FindAllString(runGo(t, "tool", "nm", file+".a"), -1))
		if t.Logf("%s: %d functions", c.name, functions); functions == 0 || functions > c.mostFunctions {
			t.Errorf("%s compiles %d functions, want at most %d", c.name, functions, c.mostFunctions)
		}
	}
}
