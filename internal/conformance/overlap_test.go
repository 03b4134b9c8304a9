package conformance

import (
	"testing"

	"gonum.org/v1/gonum/mat"
)

// gonum's mat shifts a vector within its own memory by calling Dcopy, in one direction or the other.
func TestMatCopiesBetweenOverlappingViews(t *testing.T) {
	skipIfNative(t, "the order of a copy")
	const n, shift = 200_000, 3
	for _, c := range []struct{ from, to int }{{0, shift}, {shift, 0}} {
		for name, move := range map[string]func(dst []float64, src *mat.VecDense){
			"CopyVec": func(dst []float64, src *mat.VecDense) { mat.NewVecDense(n, dst).CopyVec(src) },
			"Copy":    func(dst []float64, src *mat.VecDense) { mat.NewDense(n, 1, dst).Copy(src) },
		} {
			data := make([]float64, n+shift)
			for i := range data {
				data[i] = float64(i)
			}
			move(data[c.to:][:n], mat.NewVecDense(n, data[c.from:][:n]))
			for i, got := range data[c.to:][:n] {
				if got != float64(c.from+i) {
					t.Fatalf("%s from %d to %d: element %d is %v", name, c.from, c.to, i, got)
				}
			}
		}
	}
}
