package mpi

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/mmchain"
)

// routines is how the generic functions reach the code that this package has compiled. Package compiled says why.
type routines[T blas.Float] struct {
	load    func(ctx context.Context, w *World, path string, format []libsvm.Option, options []mmchain.Option) (*mmchain.Operator[T], []T, error)
	classes func(ctx context.Context, w World, labels []T) ([]T, error)
}

var tables = compiled.Tables{newRoutines[float32](), newRoutines[float64]()}

func newRoutines[T blas.Float]() *routines[T] {
	return &routines[T]{load: load[T], classes: classes[T]}
}

func routinesFor[T blas.Float]() *routines[T] { return compiled.For[T, routines[T]](&tables) }
