package registry

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
)

func TestChoose(t *testing.T) {
	sets := kernel.InstructionSets()
	good := sets[len(sets)-1].Family
	panicking := *good
	panicking.Complex64 = kernel.Table[complex64]{}
	ilp64 := &native.Library{HasWideIntegers: func() bool { return true }}
	wrong := &native.Library{HasWideIntegers: func() bool { return false }, Float32: native.Routines[float32]{
		Axpy: func(int, float32, []float32, int, []float32, int) {},
		Gemv: func(blas.Transpose, int, int, float32, []float32, int, []float32, int, float32, []float32, int) {},
		Gemm: func(_, _ blas.Transpose, _, _, _ int, _ float32, _ []float32, _ int, _ []float32, _ int, _ float32, _ []float32, _ int) {
		},
	}}
	absent := candidate{name: "netlib", missing: "not linked"}
	wide, narrow := candidate{name: "avx512", missing: "the CPU lacks it"}, candidate{name: "avx2", family: good}
	portable := candidate{name: "portable", family: good}
	usual := []candidate{absent, wide, narrow, portable}

	for _, c := range []struct {
		name                       string
		candidates                 []candidate
		requested, fromEnvironment string
		want                       string
		skipped                    []string
		err                        error
		reason                     string // of the first skip
	}{
		{"widest available", usual, "", "", "avx2", []string{"netlib", "avx512"}, nil, "not linked"},
		{"best Go", usual, "", "go", "avx2", []string{"avx512"}, nil, "lacks"},
		{"environment", usual, "", "portable", "portable", nil, nil, ""},
		{"options before environment", usual, "avx2", "portable", "avx2", nil, nil, ""},
		{"unknown name", usual, "cuda", "portable", "portable", []string{"cuda"}, ErrUnknown, "go, netlib, avx512"},
		{"CPU lacks it", usual, "", "avx512", "avx2", []string{"avx512", "netlib"}, ErrUnavailable, "lacks"},
		{
			"probe fails", []candidate{{name: "netlib", library: wrong}, narrow, portable}, "", "",
			"avx2", []string{"netlib"}, ErrProbeFailed, "wrong float32 result at level 1",
		},
		{
			"wide integers", []candidate{{name: "netlib", library: ilp64}, narrow}, "", "",
			"avx2", []string{"netlib"}, ErrProbeFailed, "64-bit integers",
		},
		{
			"probe panics", []candidate{{name: "avx2", family: &panicking}, portable}, "avx2", "",
			"portable", []string{"avx2"}, ErrProbeFailed, "panic",
		},
		{
			"nothing works", []candidate{{name: "portable", family: &panicking}}, "", "",
			"portable", []string{"portable"}, ErrProbeFailed, "panic",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := choose(c.candidates, c.requested, c.fromEnvironment)
			var skipped []string
			for _, skip := range s.Skipped {
				skipped = append(skipped, skip.Name)
			}
			if s.Name != c.want || s.Kernels != c.want || s.Family == nil || s.Native != nil || !slices.Equal(skipped, c.skipped) {
				t.Fatalf("selected %+v, want %s after skipping %v", s, c.want, c.skipped)
			}
			if !errors.Is(s.Err, c.err) {
				t.Errorf("error = %v, want %v", s.Err, c.err)
			}
			if len(skipped) > 0 && !strings.Contains(s.Skipped[0].Reason, c.reason) {
				t.Errorf("reason = %q, want it to mention %q", s.Skipped[0].Reason, c.reason)
			}
		})
	}
}
