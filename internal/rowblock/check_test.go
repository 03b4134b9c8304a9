package rowblock

import (
	"math"
	"slices"
	"testing"
)

func TestInRange(t *testing.T) {
	for _, cols := range []int32{1, 300, math.MaxInt32} {
		for _, planted := range []int32{math.MinInt32, -1, 0, cols - 1, cols, math.MaxInt32} {
			const length = 19 // two whole steps, and a remainder
			for place := range length {
				index := slices.Repeat([]int32{cols - 1}, length)
				index[place] = planted
				if got, want := InRange(index, int(cols)), planted >= 0 && planted < cols; got != want {
					t.Errorf("InRange(%v, %d) = %v", index, cols, got)
				}
			}
		}
	}
}
