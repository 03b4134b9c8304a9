package memory

import (
	"math/rand/v2"
	"testing"
)

// randomRegion returns a block or a triangle of data, and marks its elements.
func randomRegion(random *rand.Rand, data []float32) (r Region, has [200]bool) {
	rows, cols, start := random.IntN(6), random.IntN(6), random.IntN(40)
	isTriangle, upper, withDiagonal := random.IntN(2) == 0, random.IntN(2) == 0, random.IntN(2) == 0
	if isTriangle {
		cols = rows
	}
	stride := []int{10, 10, max(cols, 1), 6 + random.IntN(9)}[random.IntN(4)]
	for i := range rows {
		for j := range cols {
			has[start+i*stride+j] = !isTriangle || i == j && withDiagonal || i != j && upper == (j > i)
		}
	}
	if r = RegionOf(data[start:], rows, cols, stride); isTriangle {
		r = r.Triangle(upper, withDiagonal)
	}
	return r, has
}

func TestRegionsOverlapOnlyIfTheyShareAnElement(t *testing.T) {
	random, data := rand.New(rand.NewPCG(1, 2)), make([]float32, 200)
	for range 50_000 {
		a, inA := randomRegion(random, data)
		b, inB := randomRegion(random, data)
		want := false
		for i := range inA {
			want = want || inA[i] && inB[i]
		}
		if a.Overlaps(b) != want {
			t.Fatalf("%+v and %+v: want %v", a, b, want)
		}
	}
}
