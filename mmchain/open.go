package mmchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/compiled"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain/plan"
)

// Open returns the operator that [Operator.Save] wrote to path. It loads the blocks that fit in memory, and each pass
// reads the others from the file, which stays open until Close. Every read is verified, so damage gives [ErrCorrupt]:
// here, or from each pass that meets it.
func Open[T blas.Float](ctx context.Context, path string, options ...Option) (*Operator[T], error) {
	return compiled.For[T, operatorRoutines[T]](&operatorTables).open(ctx, constructorSettings(options...), path)
}

func buildFromFile[T blas.Float](ctx context.Context, s settings, path string) (*operator[T], error) {
	return recipe[T]{path: path, build: func(ctx context.Context, s settings) (*operator[T], error) { return open[T](ctx, s, path) }}.construct(ctx, s)
}

func open[T blas.Float](ctx context.Context, s settings, path string) (*operator[T], error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe could wait for ever
		return nil, fmt.Errorf("%s: %w: it is not a regular file", path, ErrFormat)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	op, first := newPacked(s, packed.StoreOver[T](file), plan.Problem{})
	h := op.holding
	return op.construct(ctx, func() (terms, error) {
		if err := op.count(file, &first.problem); err != nil {
			return first, fmt.Errorf("%s: %w", path, err)
		}
		// The list of blocks is reserved for before it is made, and then they are loaded.
		if err := h.change(ctx, first, mayWait); err != nil {
			return first, err
		}
		if err := op.file.ReadDirectory(op.store.Note); err != nil {
			return first, fmt.Errorf("%s: %w", path, err)
		}
		op.store.Cols = int(op.file.Cols)
		op.adoptStore()
		loaded := &meter{report: s.progress, stage: Opening, total: op.rows}
		if err := h.fill(ctx, loaded); err != nil {
			return first, err
		}
		loaded.finish(op.rows)
		return *h.terms.Load(), nil
	})
}

// count reads X's shape and the census of its blocks from the file's directory.
func (op *operator[T]) count(file *os.File, problem *plan.Problem) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	f, err := blockfile.Open(file, info.Size())
	if err != nil {
		return err
	}
	if size := scalar.Size[T](); int(f.ElementBytes) != size {
		return fmt.Errorf("%w: it holds float%d, not float%d", ErrFormat, 8*f.ElementBytes, 8*size)
	}
	x, c := &problem.X, &problem.Census
	*x = shapeOf[T](0, int(f.Cols), 0)
	err = f.ReadDirectory(func(_ int64, r blockfile.Record) error {
		x.Rows, x.NonZeros = x.Rows+int64(r.Rows), x.NonZeros+int64(r.Entries)
		countBlock(c, r.Rows, r.Entries, int64(r.Bytes))
		return nil
	})
	if err := cmp.Or(err, op.settings.checkShape(*x, op.settings.team == nil), op.settings.checkColumns(int(f.Cols))); err != nil {
		return err
	}
	if c.BlockRows > int64(op.settings.maxBlockRows) {
		return fmt.Errorf("%w: MaxBlockRows(%d), but a block has %d", ErrOption, op.settings.maxBlockRows, c.BlockRows)
	}
	c.Matrix = plan.Size{Values: int64(f.ValueBytes), Indices: int64(f.IndexBytes), RowOverhead: f.BlockBytes - int64(f.ValueBytes+f.IndexBytes)}
	op.file = f
	return nil
}

// VectorNames returns, in order, the names of the vectors in the file that the operator was opened from.
func (op *Operator[T]) VectorNames() []string {
	if op == nil {
		panic(errNotBuilt)
	}
	if op.engine == nil {
		return nil
	}
	return op.engine.VectorNames()
}

func (op *operator[T]) VectorNames() []string {
	if op.file == nil {
		return nil
	}
	return op.file.Names()
}

// ReadVector fills dst, which has an element for each row, with one of the vectors that were saved with X.
func (op *Operator[T]) ReadVector(ctx context.Context, dst []T, name string) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.ReadVector(ctx, dst, name)
}

func (op *operator[T]) ReadVector(ctx context.Context, dst []T, name string) error {
	return op.together(ctx, "ReadVector", "", func(ctx context.Context) error { return op.readVector(ctx, dst, name) })
}

func (op *operator[T]) readVector(ctx context.Context, dst []T, name string) (err error) {
	if err := op.checkPerRow("dst", dst); err != nil {
		return err
	}
	defer nameError(&err)
	if !op.enter() {
		return ErrClosed
	}
	defer op.leave()
	if names := op.VectorNames(); !slices.Contains(names, name) {
		return fmt.Errorf("%w: %q is not among %q", ErrName, name, names)
	}
	return op.file.ReadVector(ctx, name, memory.BytesOf(dst))
}
