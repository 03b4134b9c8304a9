package mmchain

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/diskfile"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain/plan"
)

// FromRows returns an operator that packs the rows as they arrive. It keeps what fits in memory and spills the rest,
// so neither the rows nor the columns need be counted first, and X is never held twice.
//
// It ranges over rows once, and keeps no row, so the iterator may reuse its buffers. A row's indices must increase.
// A bad row gives a [*sparse.StructureError]. That, or an error from the iterator, is returned in place of an operator.
func FromRows[T blas.Float](ctx context.Context, rows iter.Seq2[sparse.Vector[T], error], options ...Option) (*Operator[T], error) {
	return compiled.For[T, rowRoutines[T]](&rowTables).fromRows(ctx, constructorSettings(options...), rows)
}

func buildFromRows[T blas.Float](ctx context.Context, s settings, rows iter.Seq2[sparse.Vector[T], error]) (*operator[T], error) {
	return recipe[T]{streams: true, build: func(ctx context.Context, s settings) (*operator[T], error) {
		if rows == nil {
			return nil, fmt.Errorf("%w: rows is nil", ErrShape)
		}
		return pack(ctx, s, plan.Problem{X: shapeOf[T](0, s.cols, 0)}, cutRows(rows))
	}}.follow(ctx, s)
}

func shapeOf[T blas.Float](rows, cols int, entries int64) plan.Shape {
	element := plan.Float64
	if scalar.Size[T]() == 4 {
		element = plan.Float32
	}
	return plan.Shape{Rows: int64(rows), Cols: int64(cols), NonZeros: entries, Element: element}
}

// builder fills an operator's store.
type builder[T blas.Float] struct {
	*operator[T]
	packedRows, entries int64
	meter               meter
	// tooLarge says that no plan fits. The rest of an X in memory is then only counted, to find the least that would.
	tooLarge bool
}

// pack builds an operator from the blocks that cut makes. problem has what is known of X before its rows are read.
func pack[T blas.Float](ctx context.Context, s settings, problem plan.Problem, cut cutter[T]) (*operator[T], error) {
	store := packed.NewStore[T](func() (*os.File, error) { return diskfile.Spill(s.spillDir) })
	b := &builder[T]{operator: newPacked(s, store, problem), meter: meter{report: s.progress, stage: Packing, total: int(problem.X.Rows)}}
	return b.construct(func() error {
		if err := b.makeRoom(ctx); err != nil {
			return err
		}
		cols := math.MaxInt32
		if s.hasCols || problem.Source != "" {
			cols = int(problem.X.Cols)
		}
		if err := cut(ctx, cols, s.maxBlockRows, func(drafts []packed.Draft[T]) error { return b.add(ctx, drafts) }); err != nil {
			return err
		}
		if b.tooLarge {
			return b.account.whyNot()
		}
		// Memory that was in use when the first block was spilled may be free by now.
		census := &b.account.problem.Census
		census.ResidentBytes = census.Matrix.Total()
		if err := b.place(ctx, false, &unwatched); err != nil {
			return err
		}
		store.Cols = int(b.account.problem.X.Cols)
		b.adoptStore()
		b.meter.finish(b.rows)
		return nil
	})
}

func (b *builder[T]) add(ctx context.Context, drafts []packed.Draft[T]) error {
	before := b.packedRows
	for i := range drafts {
		b.count(&drafts[i])
	}
	if err := b.makeRoom(ctx); err != nil || b.tooLarge {
		return err
	}
	census := &b.account.problem.Census
	if err := b.store.Append(drafts, census.ResidentBytes == census.Matrix.Total()); err != nil {
		return err
	}
	census.ResidentBytes = b.store.ResidentBytes()
	b.meter.advance(int(b.packedRows - before))
	return nil
}

// count adds a block to X's shape and census. It counts as in memory if all the blocks before it are.
func (b *builder[T]) count(d *packed.Draft[T]) {
	b.packedRows, b.entries = b.packedRows+int64(d.Height), b.entries+int64(d.Entries)
	x, c := &b.account.problem.X, &b.account.problem.Census
	x.Rows, x.Cols, x.NonZeros = max(x.Rows, b.packedRows), max(x.Cols, int64(d.Cols)), max(x.NonZeros, b.entries)
	if c.ResidentBytes == c.Matrix.Total() {
		c.ResidentBytes += d.Bytes()
	}
	c.Matrix = plan.Size(footprint.Size(c.Matrix).Plus(d.Size(scalar.Size[T]())))
	countBlock(c, d.Height, d.Entries, d.Bytes())
}

func (b *builder[T]) makeRoom(ctx context.Context) error {
	if b.tooLarge {
		return nil
	}
	err := b.place(ctx, true, &unwatched)
	if err == nil {
		return nil
	}
	switch noFit, ok := errors.AsType[*plan.NoFitError](err); {
	case !ok || noFit.LeastMemory == 0 || b.account.problem.Source == "" && b.packedRows == 0:
		return err
	case b.account.problem.Source == "":
		return fmt.Errorf("for the first %d rows, with %d columns, %w", b.packedRows, b.account.problem.X.Cols, err)
	}
	b.tooLarge = true
	return nil
}
