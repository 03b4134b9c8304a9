package lapack_test

import (
	"bytes"
	"cmp"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/lapack"
)

// readNIST returns a regression of NIST's, and its certified coefficients. A file with one variable is a polynomial fit.
func readNIST(t *testing.T, name string) (a, b blas.Matrix[float64], certified []float64) {
	text, err := os.ReadFile(filepath.Join(backendtest.SharedData(t), "nist", name+".dat"))
	must(t, err)
	number := func(field string) float64 {
		x, err := strconv.ParseFloat(field, 64)
		must(t, err)
		return x
	}
	for _, match := range regexp.MustCompile(`(?m)^ +B\d+ +(\S+)`).FindAllStringSubmatch(string(text), -1) {
		certified = append(certified, number(match[1]))
	}
	var rows [][]float64
	var responses []float64
	for _, line := range strings.Split(strings.TrimSpace(string(text[bytes.LastIndex(text, []byte("Data:")):])), "\n")[1:] {
		fields, row := strings.Fields(line), []float64{1}
		for _, field := range fields[1:] {
			row = append(row, number(field))
		}
		for len(row) < len(certified) {
			row = append(row, math.Pow(row[1], float64(len(row))))
		}
		rows, responses = append(rows, row), append(responses, number(fields[0]))
	}
	return fromRows(rows...), lapack.Column(responses), certified
}

func TestNISTRegressions(t *testing.T) {
	for name, leastDigits := range map[string]float64{"Longley": 10, "Pontius": 11, "Filip": 7} {
		a, b, certified := readNIST(t, name)
		x := blas.NewMatrix[float64](a.Cols, 1)
		check := func(method string) {
			digits := math.Inf(1)
			for j, want := range certified {
				digits = min(digits, -math.Log10(math.Abs(x.Data[j]/want-1)))
			}
			if t.Logf("%s by %s: %.1f digits", name, method, digits); !(digits >= leastDigits) {
				t.Errorf("%s by %s has %.1f correct digits, want %v", name, method, digits, leastDigits)
			}
			clear(x.Data)
		}
		var qr lapack.QR[float64]
		must(t, cmp.Or(qr.Factorize(a), qr.Solve(x, b)))
		check("QR")
		rank, err := lapack.LeastSquares(x, a, b)
		if must(t, err); rank != len(certified) {
			t.Errorf("%s has rank %d", name, rank)
		}
		check("LeastSquares")
	}
}
