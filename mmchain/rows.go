package mmchain

import (
	"cmp"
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
	"github.com/ballast/ballast/internal/operand"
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
	}}.construct(ctx, s)
}

func shapeOf[T blas.Float](rows, cols int, entries int64) plan.Shape {
	return plan.Shape{Rows: int64(rows), Cols: int64(cols), NonZeros: entries, Element: operand.Element[T]()}
}

// builder fills an operator's store.
type builder[T blas.Float] struct {
	*operator[T]
	terms               terms // with the blocks counted so far
	packedRows, entries int64
	meter               meter
	// tooLarge says that no plan fits. The rest of an X in memory is then only counted, to find the least that would.
	tooLarge bool
}

// pack builds an operator from the blocks that cut makes. problem has what is known of X before its rows are read.
func pack[T blas.Float](ctx context.Context, s settings, problem plan.Problem, cut cutter[T]) (*operator[T], error) {
	dir := s.spillDir // the store must not refer to the rest, whose callback could keep the operator reachable
	store := packed.NewStore[T](func() (*os.File, error) { return diskfile.Spill(dir) })
	b := &builder[T]{meter: meter{report: s.progress, stage: Packing, total: int(problem.X.Rows)}}
	b.operator, b.terms = newPacked(s, store, problem)
	cols := math.MaxInt32
	if s.hasCols && s.followed == nil || problem.Source != "" { // add compares the columns with a plan's
		cols = int(problem.X.Cols)
	}
	return b.construct(ctx, func() (terms, error) {
		err := b.add(ctx, nil)
		if err == nil {
			err = cut(ctx, cols, s.maxBlockRows, func(drafts []packed.Draft[T]) error { return b.add(ctx, drafts) })
		}
		if err == nil && b.tooLarge {
			err = cmp.Or(b.holding.reserve(ctx, &b.terms, fewerThreads), error(plan.ErrNoFit))
		}
		if err == nil { // memory that was in use when the first block was spilled may be free by now
			err = b.holding.fill(ctx, &unwatched)
		}
		if err == nil {
			store.Cols = int(b.terms.problem.X.Cols)
			b.adoptStore()
			b.meter.finish(b.rows)
		}
		return b.terms, err
	})
}

func (b *builder[T]) add(ctx context.Context, drafts []packed.Draft[T]) error {
	rowsBefore, bytesBefore := b.packedRows, b.terms.total()
	for i := range drafts {
		b.count(&drafts[i])
	}
	if err := b.settings.checkShape(b.terms.problem.X, false); err != nil {
		return err
	}
	if err := b.reserve(ctx); err != nil || b.tooLarge {
		return err
	}
	if err := b.keep(ctx, drafts, bytesBefore); err != nil {
		return err
	}
	if len(drafts) > 0 {
		b.meter.advance(int(b.packedRows - rowsBefore))
	}
	return nil
}

// count adds a block to X's shape and census.
func (b *builder[T]) count(d *packed.Draft[T]) {
	b.packedRows, b.entries = b.packedRows+int64(d.Height), b.entries+int64(d.Entries)
	x, c := &b.terms.problem.X, &b.terms.problem.Census
	x.Rows, x.Cols, x.NonZeros = max(x.Rows, b.packedRows), max(x.Cols, int64(d.Cols)), max(x.NonZeros, b.entries)
	c.Matrix = plan.Size(footprint.Size(c.Matrix).Plus(d.Size(scalar.Size[T]())))
	countBlock(c, d.Height, d.Entries, d.Bytes())
}

// reserve covers the smallest plan for the blocks counted so far.
func (b *builder[T]) reserve(ctx context.Context) error {
	if b.tooLarge {
		return nil
	}
	err := b.holding.reserve(ctx, &b.terms, mayWait)
	if err == nil {
		return nil
	}
	switch noFit, ok := errors.AsType[*plan.NoFitError](err); {
	case !ok || noFit.LeastMemory == 0 || b.terms.problem.Source == "" && b.packedRows == 0:
		return err
	case b.terms.problem.Source == "":
		return fmt.Errorf("for the first %d rows, with %d columns, %w", b.packedRows, b.terms.problem.X.Cols, err)
	}
	b.tooLarge = true
	return nil
}

// keep stores new blocks: in memory if all those before them are, and there is room, and otherwise on disk.
func (b *builder[T]) keep(ctx context.Context, drafts []packed.Draft[T], bytesBefore int64) error {
	h, t := b.holding, new(b.terms)
	if h.resident.Load() == bytesBefore {
		h.tidyFor(t)
	}
	h.moving.Lock()
	defer h.moving.Unlock()
	wanted := b.store.ResidentBytes()
	if wanted == bytesBefore {
		wanted = t.total()
	}
	room := h.cover(t, wanted)
	if err := h.arrange(ctx, t, room); err != nil {
		return err
	}
	if err := b.store.Append(drafts, room == t.total()); err != nil {
		return err
	}
	h.terms.Store(t)
	if h.resident.Store(b.store.ResidentBytes()); room < t.total() {
		h.trimCache()
	}
	return nil
}
