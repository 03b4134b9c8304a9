package mmchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/rowblock"
)

// cutter checks the rows of X, and cuts them into blocks.
type cutter[T blas.Float] func(ctx context.Context, cols, maxHeight int, emit packed.Emit[T]) error

func cutRows[T blas.Float](rows iter.Seq2[sparse.Vector[T], error]) cutter[T] {
	return func(ctx context.Context, cols, maxHeight int, emit packed.Emit[T]) error {
		number := 0
		packer := packed.NewPacker(maxHeight, func(drafts []packed.Draft[T]) error {
			err := emit(drafts)
			if errors.Is(err, rowblock.ErrChanged) {
				return fmt.Errorf("%w: one of the first %d rows changed while it was being copied", sparse.ErrMalformed, number+1)
			}
			return err
		})
		for row, err := range rows {
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				return err
			}
			if err := row.Validate(cols); err != nil {
				if malformed, ok := errors.AsType[*sparse.StructureError](err); ok {
					malformed.Row = number
				}
				return err
			}
			if err := packer.Add(row.Indices, row.Values); err != nil {
				return err
			}
			number++
		}
		if err := ctx.Err(); err != nil { // which may be why the iterator ended
			return err
		}
		return packer.Flush()
	}
}

func cutCSR[T blas.Float](x *sparse.CSR[T]) cutter[T] {
	return func(ctx context.Context, cols, maxHeight int, emit packed.Emit[T]) error {
		rowPtr, index, values := x.Raw()
		return operand.ExplainChange(packed.CutCSR(cols, rowPtr, index, values, maxHeight, func(drafts []packed.Draft[T]) error {
			return cmp.Or(emit(drafts), ctx.Err())
		}))
	}
}
