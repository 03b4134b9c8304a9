package conformance

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

// gonum's mat shifts a vector within its own memory by calling Dcopy, in one direction or the other.
func TestMatCopiesBetweenOverlappingViews(t *testing.T) {
	const shift = 3
	for _, c := range []struct{ n, from, to int }{{4, 0, 1}, {4, 1, 0}, {200_000, 0, shift}, {200_000, shift, 0}} {
		n := c.n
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

func TestCopyAllowsAnyOverlap(t *testing.T) {
	testOverlappingCopies(t, impl.Scopy)
	testOverlappingCopies(t, impl.Dcopy)
	testOverlappingCopies(t, impl.Ccopy)
	testOverlappingCopies(t, impl.Zcopy)
}

func testOverlappingCopies[T blas.Number](t *testing.T, copyVector func(n int, x []T, incX int, y []T, incY int)) {
	increments, fromX := []int{1, -1, 2, -2, 3}, 6
	for _, n := range []int{1, 2, 37, byEffort(2100, 4500, 20_000)} {
		original := make([]T, 3*n+2*fromX)
		for i := range original {
			original[i] = scalar.Make[T](float64(i), 1)
		}
		place := func(i, inc int) int { return max(0, (1-n)*inc) + i*inc }
		for _, incX := range increments {
			for _, incY := range increments {
				for _, fromY := range []int{0, 5, 6, 7, 12} {
					got, want := slices.Clone(original), slices.Clone(original)
					for i := range n {
						want[fromY+place(i, incY)] = original[fromX+place(i, incX)]
					}
					if copyVector(n, got[fromX:], incX, got[fromY:], incY); !slices.Equal(got, want) {
						t.Fatalf("%d %T from %d by %d to %d by %d were spoiled", n, got[0], fromX, incX, fromY, incY)
					}
				}
			}
		}
	}
}
