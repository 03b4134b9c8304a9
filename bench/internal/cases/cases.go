// Package cases is the work that go test -bench and the comparison both time.
package cases

import (
	"slices"
	"strings"

	gonumblas "gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/bench/internal/python"
)

// Case is one call, repeated.
type Case struct {
	Group, Routine string
	// Variant has the type's letter, the flags and the sizes, such as "d/NT/60x60x60".
	Variant string
	Longest int // of its dimensions
	Flops   float64
	Bytes   float64 // in its operands

	Prepare func(*Trial) (call func()) `json:"-"`
}

// Name is unique among the cases.
func (c Case) Name() string { return c.Routine + "/" + c.Variant }

// InGrid reports whether the case is one BLAS call.
func (c Case) InGrid() bool { return strings.HasPrefix(c.Group, "level") }

// Library is a whole BLAS.
type Library interface {
	gonumblas.Float32
	gonumblas.Float64
	gonumblas.Complex64
	gonumblas.Complex128
}

// Peer is the implementation being timed. BLAS cases call Library. Factorisations run in Fortran, and chains in Python,
// if that is set, and otherwise in Ballast.
type Peer struct {
	Library
	Fortran Binder
	Python  *python.Interpreter
}

// All lists the cases.
func All() []Case {
	return slices.Concat(
		limitCases(),
		grid[float32, float32](), grid[float64, float64](), grid[complex64, float32](), grid[complex128, float64](),
		solvers[float32](), solvers[float64](), solvers[complex64](), solvers[complex128](), dropIns(), estimates(),
		spectra[float32](), spectra[float64](), spectra[complex64](), spectra[complex128](),
		embeddings(), factorisations(), callers(), denseChains(), sparseChains(), fits(),
	)
}
