//go:build linux

package main

import (
	"bytes"
	"errors"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// drawChart shows the geometric mean of each kind of work, beside the fastest peer of each case.
func drawChart(all results, path string) error {
	type kind struct{ label, suite, prefix, class string }
	var kinds []kind
	for _, level := range levels {
		for _, class := range classes {
			kinds = append(kinds, kind{level + ", " + class, "blas", level, class})
		}
	}
	kinds = append(kinds,
		kind{"embedding search", "blas", "embedding", ""}, kind{"LU, Cholesky, QR, inverses and solves", "lapack", "lapack", ""},
		kind{"tall QR and least squares", "lapack", "tall", ""},
		kind{"symmetric eigenvalues and SVD", "lapack", "spectral", ""}, kind{"tall SVD", "lapack", "long", ""},
		kind{"general eigenvalues", "lapack", "general", ""},
		kind{"dense chain", "python", "dense-chain", ""}, kind{"sparse chain", "python", "sparse-chain", ""},
		kind{"logistic regression", "python", "logreg", ""})
	mean := func(k kind, threads int) float64 {
		return all.of(k.suite, threads, k.prefix).where(func(r result) bool { return k.class == "" || r.class() == k.class }).mean(result.ratio)
	}
	kinds = slices.DeleteFunc(kinds, func(k kind) bool { return math.IsNaN(mean(k, 1)) })
	if len(kinds) == 0 {
		return errors.New("nothing to chart: no case ran on one thread beside a peer")
	}
	slices.Reverse(kinds)

	chart := plot.New()
	chart.Title.Text, chart.X.Label.Text = "Ballast's speed over the fastest peer's", "geometric mean"
	legend := plot.NewLegend()
	legend.Top = true
	const barWidth = 8
	for i, threads := range slices.Compact([]int{1, runtime.NumCPU()}) {
		values := make(plotter.Values, len(kinds))
		for j, k := range kinds {
			if ratio := mean(k, threads); !math.IsNaN(ratio) {
				values[j] = ratio
			}
		}
		bars, err := plotter.NewBarChart(values, barWidth)
		if err != nil {
			return err
		}
		bars.Horizontal, bars.Offset, bars.LineStyle.Width = true, barWidth*vg.Length(0.5-float64(i)), 0
		bars.Color = []color.RGBA{{0x1f, 0x5f, 0x9f, 0xff}, {0xe8, 0x9a, 0x3c, 0xff}}[i]
		chart.Add(bars)
		legend.Add(strconv.Itoa(threads)+" thread"+"s"[:i], bars)
	}
	parity, err := plotter.NewLine(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: float64(len(kinds)) - 0.5}})
	if err != nil {
		return err
	}
	chart.Add(parity)
	var labels []string
	for _, k := range kinds {
		labels = append(labels, k.label)
	}
	chart.NominalY(labels...)
	return saveChart(chart, &legend, 620, vg.Length(94+24*len(kinds)), path)
}

// saveChart writes the chart in the format that the path's extension names.
//
// Plot.Save would put the outermost labels against the image's edge, which clips them, and the legend over any long bar
// at the top. So this leaves a margin on every side, and gives the legend a column of its own.
func saveChart(chart *plot.Plot, legend *plot.Legend, width, height vg.Length, path string) error {
	const margin = 12
	image, err := draw.NewFormattedCanvas(width, height, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if err != nil {
		return err
	}
	whole := draw.New(image)
	whole.SetColor(chart.BackgroundColor)
	whole.Fill(whole.Path())
	inside := draw.Crop(whole, margin, -margin, margin, -margin)
	chart.Draw(draw.Crop(inside, 0, -legend.Rectangle(inside).Size().X-margin, 0, 0))
	legend.Draw(inside)

	var encoded bytes.Buffer
	if _, err := image.WriteTo(&encoded); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}
