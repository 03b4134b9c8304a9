package mmchain

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain/plan"
)

// Open returns the operator that [Operator.Save] wrote to path. It loads the blocks that fit in memory, and each pass
// reads the others from the file, which stays open until Close. Every read is verified, so damage gives [ErrCorrupt]:
// here, or from each pass that meets it.
func Open[T blas.Float](ctx context.Context, path string, options ...Option) (_ *Operator[T], err error) {
	defer nameError(&err)
	s, err := defaultSettings().with(options)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	op := newPacked(s, packed.StoreOver[T](file), plan.Problem{})
	return op.construct(func() error {
		if err := op.readDirectory(ctx, file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		loaded := &meter{report: s.progress, stage: Opening, total: op.rows}
		if err := op.place(ctx, true, loaded); err != nil {
			return err
		}
		loaded.finish(op.rows)
		return nil
	})
}

// readDirectory lists the file's blocks, and counts them all as resident.
func (op *Operator[T]) readDirectory(ctx context.Context, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%w: it is not a regular file", ErrFormat)
	}
	f, err := blockfile.Open(file, info.Size())
	if err != nil {
		return err
	}
	if size := scalar.Size[T](); int(f.ElementBytes) != size {
		return fmt.Errorf("%w: it holds float%d, not float%d", ErrFormat, 8*f.ElementBytes, 8*size)
	}
	if err := op.settings.checkColumns(int(f.Cols)); err != nil {
		return err
	}
	// The list of blocks is itself reserved for before it is read.
	problem, c := &op.account.problem, &op.account.problem.Census
	c.Blocks = int64(f.Blocks)
	if err := op.place(ctx, true, &unwatched); err != nil {
		return err
	}
	if err := f.ReadDirectory(op.store.Note); err != nil {
		return err
	}
	op.file, op.store.Cols = f, int(f.Cols)
	op.adoptStore()
	if op.layout.maxBlockRows > op.settings.maxBlockRows {
		return fmt.Errorf("%w: MaxBlockRows(%d), but a block has %d", ErrOption, op.settings.maxBlockRows, op.layout.maxBlockRows)
	}
	problem.X = shapeOf[T](op.rows, op.cols, op.store.EntriesBefore[op.store.Blocks()])
	c.Matrix = plan.Size{Values: int64(f.ValueBytes), Indices: int64(f.IndexBytes), RowOverhead: f.BlockBytes - int64(f.ValueBytes+f.IndexBytes)}
	c.ResidentBytes, c.BlockRows, c.BlockEntries, c.BlockBytes = f.BlockBytes, int64(op.layout.maxBlockRows), op.store.MostEntries, op.store.MostBytes
	return nil
}

// VectorNames returns, in order, the names of the vectors in the file that the operator was opened from.
func (op *Operator[T]) VectorNames() []string {
	if op.file == nil {
		return nil
	}
	return op.file.Names()
}

// ReadVector fills dst, which has an element for each row, with one of the vectors that were saved with X.
func (op *Operator[T]) ReadVector(ctx context.Context, dst []T, name string) (err error) {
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
