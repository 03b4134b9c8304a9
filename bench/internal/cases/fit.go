package cases

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ballast/ballast/bench/internal/must"
	"github.com/ballast/ballast/blas/sparse"
)

// fits returns the cases that read a LIBSVM file and fit a logistic regression. Ballast's time is that of the whole
// program, and scikit-learn's leaves out starting Python.
func fits() []Case {
	const rows, cols = 1_000_000, 1000
	return []Case{{Group: "chain", Routine: "logreg", Variant: fmt.Sprint(rows, "x", cols), Longest: rows, Prepare: func(t *Trial) func() {
		directory := must.Get(os.MkdirTemp("", "logreg"))
		t.cleanUps = append(t.cleanUps, func() { must.Do(os.RemoveAll(directory)) })
		path := filepath.Join(directory, "train.svm")
		writeTrainingSet(t, path, rows, cols)
		if t.Python != nil {
			t.Python.Run("solver = fastest_solver(%q)", path)
			t.check(func() float64 { return t.Python.Number("objective()") })
			return func() { t.Python.Run("objective = fit(*load(%q), *solver)", path) }
		}
		program, objective := filepath.Join(directory, "logreg"), new(float64)
		must.Do(exec.Command("go", "build", "-o", program, "github.com/ballast/ballast/examples/logreg").Run())
		t.check(func() float64 { return *objective })
		return func() {
			_, last, _ := strings.Cut(string(must.Get(exec.Command(program, path).Output())), "objective:")
			must.Get(fmt.Sscan(last, objective))
		}
	}}}
}

// writeTrainingSet draws each label from a logistic model, and writes six digits of each value, as LIBSVM's tools do.
func writeTrainingSet(t *Trial, path string, rows, cols int) {
	x, truth := RandomCSR[float64](t, "X", Uniform, rows, cols), Random[float64](t, cols)
	file := must.Get(os.Create(path))
	w := bufio.NewWriter(file)
	for i := range rows {
		row, label := x.Row(i), -1
		if t.source.Float64()*(1+math.Exp(-sparse.Dot(row, truth))) < 1 {
			label = 1
		}
		must.Get(fmt.Fprint(w, label))
		for e, j := range row.Indices {
			must.Get(fmt.Fprintf(w, " %d:%.6g", j+1, row.Values[e]))
		}
		must.Do(w.WriteByte('\n'))
	}
	must.Do(w.Flush())
	must.Do(file.Close())
}
