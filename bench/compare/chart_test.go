//go:build linux

package main

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// A label that is clipped leaves ink at the edge of the image.
func TestChartHasBlankEdges(t *testing.T) {
	for _, ratio := range []float64{0.001, 1, 4, 1e6} {
		var all results
		for _, group := range []string{"level 1", "embedding", "mat"} {
			for _, threads := range []int{1, runtime.NumCPU()} {
				r := timed(group, "any", 10, 10, 10*ratio)
				r.threads = threads
				all = append(all, r)
			}
		}
		path := filepath.Join(t.TempDir(), "speed.png")
		if err := drawChart(all, path); err != nil {
			t.Fatal(err)
		}
		if at, found := inkNearEdge(readPNG(t, path)); found {
			t.Errorf("ratio %g: the pixel at %v is not white", ratio, at)
		}
	}
}

func readPNG(t *testing.T, path string) image.Image {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func inkNearEdge(picture image.Image) (at image.Point, found bool) {
	bounds := picture.Bounds()
	inside := bounds.Inset(4)
	for at.Y = range bounds.Dy() {
		for at.X = range bounds.Dx() {
			if !at.In(inside) && color.Gray16Model.Convert(picture.At(at.X, at.Y)) != color.White {
				return at, true
			}
		}
	}
	return at, false
}
