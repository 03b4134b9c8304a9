package mpi

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/ranks"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain"
)

const rankMark = "{rank}"

func ofRank(path string, rank int) string {
	return strings.ReplaceAll(path, rankMark, strconv.Itoa(rank))
}

// Load streams LIBSVM text into an operator [Across] the world, and returns it with the labels of this rank's rows.
//
// If path contains "{rank}", each rank puts its number there, and reads that whole file. Otherwise path is one file, or
// equal copies of one, and each rank reads its own part of it: see [libsvm.PartRows]. To fix the number of columns,
// give [mmchain.Columns]. Leave room for the labels with [mmchain.CallerMemory]: twice their size while they are read.
func Load[T blas.Float](ctx context.Context, w *World, path string, format []libsvm.Option, options ...mmchain.Option) (*mmchain.Operator[T], []T, error) {
	if w == nil {
		return nil, nil, errNilWorld
	}
	fault := cmp.Or(contextFault(ctx), checkOptions(format, options))
	if err := w.checkFiles(path, fault); err != nil {
		return nil, nil, err
	}
	all := make([]mmchain.Option, len(options)+1) // a copy, so that the caller's list may stay on its stack
	all[copy(all, options)] = Across(w)
	return routinesFor[T]().load(ctx, w, path, format, all)
}

// load is Load after its checks. The options include Across.
func load[T blas.Float](ctx context.Context, w *World, path string, format []libsvm.Option, options []mmchain.Option) (*mmchain.Operator[T], []T, error) {
	lines := libsvm.PartRows[T](path, w.Rank(), w.Size(), format...)
	if strings.Contains(path, rankMark) {
		lines = libsvm.FileRows[T](ofRank(path, w.Rank()), format...)
	}
	// One growing list would leave a trail of earlier copies, each too small for the heap to use again.
	const runLength = 1 << 14
	var runs [][]T
	var run []T
	rows := func(yield func(sparse.Vector[T], error) bool) {
		for row, err := range lines {
			if len(run) == runLength {
				runs, run = append(runs, run), make([]T, 0, runLength)
			}
			if run = append(run, row.Label); !yield(row.Features, err) {
				return
			}
		}
	}
	op, err := mmchain.FromRows(ctx, rows, options...)
	if err != nil {
		return nil, nil, err
	}
	return op, slices.Concat(append(runs, run)...), nil
}

// checkOptions finds a nil option while the other ranks can still be told of it.
func checkOptions(format []libsvm.Option, options []mmchain.Option) error {
	if i := slices.IndexFunc(format, func(o libsvm.Option) bool { return o == nil }); i >= 0 {
		return fmt.Errorf("%w: Load's format[%d] is nil", mmchain.ErrOption, i)
	}
	if i := slices.IndexFunc(options, func(o mmchain.Option) bool { return o == nil }); i >= 0 {
		return fmt.Errorf("%w: Load's options[%d] is nil", mmchain.ErrOption, i)
	}
	return nil
}

// checkFiles refuses what would leave rows out: more files than ranks, or different files under one name, as on the
// hosts' own disks. It also shares any fault that this rank has already found.
func (w *World) checkFiles(path string, fault error) error {
	const ownFile = "a file of its own"
	reads := ownFile
	if w.Size() > 1 && !strings.Contains(path, rankMark) {
		info, err := os.Stat(path)
		if fault = cmp.Or(fault, err); err == nil {
			reads = fmt.Sprintf("part of a file of %d bytes, %s", info.Size(), filepath.Base(path))
		}
	}
	if surplus := ofRank(path, w.Size()); surplus != path {
		if _, err := os.Stat(surplus); err == nil {
			fault = fmt.Errorf("mpi: %w: no rank would read %s, since the last is %d", fs.ErrExist, surplus, w.Size()-1)
		}
	}
	return w.call(ranks.Named("Load", 0), fault, func() error {
		all, err := w.team.Gather(reads)
		if odd, usual := ranks.Odd(all); odd >= 0 {
			return w.team.Blame(odd, fmt.Errorf("%w: it would read %s; but rank %d would read %s. For a file on each rank, put %s in the path",
				ErrOutOfStep, all[odd], usual, all[usual], rankMark))
		}
		return err
	})
}

// Classes returns the distinct labels of all ranks, in increasing order. It is the same list on each, even on a rank
// that has no rows or lacks a class.
func Classes[T blas.Float](ctx context.Context, w *World, labels []T) ([]T, error) {
	if w == nil {
		return nil, errNilWorld
	}
	return routinesFor[T]().classes(ctx, *w, slices.Clone(labels)) // copies, so that both may stay on the caller's stack
}

// classes reorders labels.
func classes[T blas.Float](ctx context.Context, w World, labels []T) ([]T, error) {
	distinct := func(values []T) []T {
		slices.Sort(values)
		return slices.CompactFunc(values, func(a, b T) bool { return cmp.Compare(a, b) == 0 })
	}
	own := distinct(labels)
	if w.Size() == 1 {
		return slices.Clone(own), contextFault(ctx)
	}
	var all []T
	call := ranks.Named(fmt.Sprintf("Classes[%T]", *new(T)), 0)
	err := w.call(call, contextFault(ctx), func() error {
		const perRound = 4096
		for sorted, more := 0, true; more; {
			n := min(len(own), perRound)
			parts, err := w.team.Gather(string(memory.BytesOf(own[:n])))
			if err != nil {
				return err
			}
			own, more = own[n:], false
			for _, part := range parts {
				values := make([]T, len(part)/scalar.Size[T]())
				copy(memory.BytesOf(values), part)
				all, more = append(all, values...), more || len(values) == perRound
			}
			if len(all) > 2*sorted || !more {
				all = distinct(all)
				sorted = len(all)
			}
		}
		return nil
	})
	return all, err
}
