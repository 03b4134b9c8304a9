package main

import (
	"math"
	"slices"
	"testing"
)

func TestRowsDependOnlyOnTheirNumber(t *testing.T) {
	r := recipe{rows: 200, cols: 30, perRow: 5, classes: 4}
	whole, err := generate(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	rowPtr, allColumns, allValues := whole.x.Raw()
	r.rows *= 2
	g := newGenerator(r)
	for i, want := range slices.Backward(whole.labels) {
		length := g.startRow(i)
		columns, values := make([]int32, length), make([]float64, length)
		label := g.fillRow(columns, values)
		if start, end := rowPtr[i], rowPtr[i+1]; label != want ||
			!slices.Equal(columns, allColumns[start:end]) || !slices.Equal(values, allValues[start:end]) {
			t.Fatalf("row %d differs when made out of order", i)
		}
	}
}

func TestRowLengthsVaryAroundTheMean(t *testing.T) {
	const rows = 5000
	for _, test := range []struct {
		cols, perRow      int
		shortest, longest int64
	}{{100, 10, 1, 19}, {12, 10, 8, 12}, {10, 10, 10, 10}, {1, 1, 1, 1}} {
		p, err := generate(t.Context(), recipe{rows: rows, cols: test.cols, perRow: test.perRow, classes: 3})
		if err != nil {
			t.Fatal(err)
		}
		rowPtr, _, _ := p.x.Raw()
		shortest, longest := int64(math.MaxInt64), int64(0)
		for i := range rows {
			shortest, longest = min(shortest, rowPtr[i+1]-rowPtr[i]), max(longest, rowPtr[i+1]-rowPtr[i])
		}
		mean := float64(p.x.NNZ()) / rows
		if shortest != test.shortest || longest != test.longest || !near(mean, float64(test.perRow), 0.03) {
			t.Errorf("%+v: lengths from %d to %d with mean %v", test, shortest, longest, mean)
		}
	}
}
