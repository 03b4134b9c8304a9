package filetest

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/tests/backendtest"
)

// CheckSharedData reads each public file of a format, and compares its sizes and norms with the reference answers.
func CheckSharedData(t *testing.T, format string, read func(path string) (*sparse.CSR[float64], error)) {
	folder, expected := backendtest.Expected[map[string]float64](t)
	checked := 0
	for name, want := range expected {
		if !strings.HasPrefix(name, format+"/") {
			continue
		}
		checked++
		m, err := read(filepath.Join(folder, name))
		Check(t, err)
		for key, got := range measure(m) {
			if !(math.Abs(got-want[key]) <= 1e-12*want[key]) {
				t.Errorf("%s: %s = %.16g, want %.16g", name, key, got, want[key])
			}
		}
	}
	if checked == 0 {
		t.Errorf("there are no answers for %s", format)
	}
}

// measure takes v[j] = 1/(j+1), w[i] = 1 + i mod 3 and y[i] = (i mod 5) − 2.
func measure(m *sparse.CSR[float64]) map[string]float64 {
	rows, cols := m.Dims()
	rowPtr, colIdx, values := m.Raw()
	xv, nonzeros := make([]float64, rows), 0.0
	for i := range xv {
		for k := rowPtr[i]; k < rowPtr[i+1]; k++ {
			if xv[i] += values[k] / float64(colIdx[k]+1); values[k] != 0 {
				nonzeros++
			}
		}
	}
	transposedNorm := func(u func(i int) float64) float64 {
		product := make([]float64, cols)
		for i := range rows {
			for k := rowPtr[i]; k < rowPtr[i+1]; k++ {
				product[colIdx[k]] += values[k] * u(i)
			}
		}
		return norm(product)
	}
	return map[string]float64{
		"rows": float64(rows), "cols": float64(cols), "nonzeros": nonzeros, "norm_Xv": norm(xv),
		"norm_XtXv":  transposedNorm(func(i int) float64 { return xv[i] }),
		"norm_XtwXv": transposedNorm(func(i int) float64 { return xv[i] * float64(1+i%3) }),
		"norm_XtXvy": transposedNorm(func(i int) float64 { return xv[i] - float64(i%5-2) }),
	}
}

func norm(x []float64) (length float64) {
	for _, v := range x {
		length += v * v
	}
	return math.Sqrt(length)
}
