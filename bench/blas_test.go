package bench

import (
	"slices"
	"testing"

	"github.com/ballast/ballast/bench/internal/cases"
)

// A name ends in the type's letter, the flags and the sizes, as in BenchmarkGemm/gemm/d/NT/60x60x60.

func BenchmarkAxpy(b *testing.B) { grid(b, "axpy") }
func BenchmarkDot(b *testing.B)  { grid(b, "dot") }
func BenchmarkScal(b *testing.B) { grid(b, "scal") }
func BenchmarkNrm2(b *testing.B) { grid(b, "nrm2") }
func BenchmarkGemv(b *testing.B) { grid(b, "gemv") }
func BenchmarkGemm(b *testing.B) { grid(b, "gemm") }

// BenchmarkFamily has all the other routines.
func BenchmarkFamily(b *testing.B) {
	core := []string{"axpy", "dot", "scal", "nrm2", "gemv", "gemm"}
	onEachPeer(b, func(c cases.Case) bool { return c.InGrid() && !slices.Contains(core, c.Routine) })
}

func BenchmarkEmbedding(b *testing.B) { grid(b, "embedding") }

func BenchmarkMat(b *testing.B) { onEachPeer(b, func(c cases.Case) bool { return c.Group == "mat" }) }

// BenchmarkLAPACK has no peer, since gonum has only one of the types. bench/compare has the native libraries.
func BenchmarkLAPACK(b *testing.B) {
	for _, c := range cases.All() {
		if slices.Contains([]string{"lapack", "tall", "drop-in", "tall drop-in", "estimate", "spectral", "general", "long"}, c.Group) {
			b.Run(c.Name(), func(b *testing.B) {
				takeTurns(b, flops(c.Flops), peers[:1], func(b *testing.B, _ int) func() { return c.Prepare(trial(b, cases.Peer{})) })
			})
		}
	}
}

func grid(b *testing.B, routine string) {
	onEachPeer(b, func(c cases.Case) bool { return c.Routine == routine })
}

// onEachPeer gives each library its own operands, and only for as long as its turn.
func onEachPeer(b *testing.B, has func(cases.Case) bool) {
	for _, c := range cases.All() {
		if !has(c) {
			continue
		}
		b.Run(c.Name(), func(b *testing.B) {
			takeTurns(b, flops(c.Flops), peers, func(b *testing.B, i int) func() { return c.Prepare(trial(b, cases.Peer{Library: peers[i].library})) })
		})
	}
}
