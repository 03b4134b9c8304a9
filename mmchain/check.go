package mmchain

import (
	"cmp"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/operand"
)

func (op *operator[T]) checkPerRow(name string, x []T) error {
	if len(x) != op.rows {
		return fmt.Errorf("mmchain: %w: %s has %d elements, but X has %d rows", ErrShape, name, len(x), op.rows)
	}
	return nil
}

func (op *operator[T]) checkPerColumn(name string, x []T) error {
	if len(x) != op.cols {
		return fmt.Errorf("mmchain: %w: %s has %d elements, but X has %d columns", ErrShape, name, len(x), op.cols)
	}
	return nil
}

func (op *operator[T]) checkApply(dst, v blas.Matrix[T]) error {
	if err := cmp.Or(checkMatrix("dst", dst), checkMatrix("v", v)); err != nil {
		return err
	}
	if v.Rows != op.cols {
		return fmt.Errorf("mmchain: %w: v has %d rows, but X has %d columns", ErrShape, v.Rows, op.cols)
	}
	if !operand.IsEmpty(dst) && (dst.Rows != v.Rows || dst.Cols != v.Cols) {
		return fmt.Errorf("mmchain: %w: dst is %d×%d, but v is %d×%d", ErrShape, dst.Rows, dst.Cols, v.Rows, v.Cols)
	}
	return nil
}

func (op *operator[T]) checkXtU(dst, u blas.Matrix[T]) error {
	if err := cmp.Or(checkMatrix("dst", dst), checkMatrix("u", u)); err != nil {
		return err
	}
	if u.Rows != op.rows {
		return fmt.Errorf("mmchain: %w: u has %d rows, but X has %d", ErrShape, u.Rows, op.rows)
	}
	return checkResult(dst, op.cols, u.Cols)
}

func (op *operator[T]) checkXV(dst, v blas.Matrix[T]) error {
	return cmp.Or(checkMatrix("dst", dst), op.checkApply(blas.Matrix[T]{}, v), checkResult(dst, op.rows, v.Cols))
}

func checkResult[T blas.Float](dst blas.Matrix[T], rows, cols int) error {
	if dst.Rows != rows || dst.Cols != cols {
		return fmt.Errorf("mmchain: %w: dst is %d×%d, but the product is %d×%d", ErrShape, dst.Rows, dst.Cols, rows, cols)
	}
	return nil
}

func checkMatrix[T blas.Float](name string, m blas.Matrix[T]) (err error) {
	defer nameError(&err)
	return operand.Check(name, m)
}

func regionOf[T blas.Float](m blas.Matrix[T]) memory.Region {
	return memory.RegionOf(m.Data, m.Rows, m.Cols, m.Stride)
}

// mayOverlap is a quick test on whole slices, which nearly every call passes.
func (op *operator[T]) mayOverlap(r *request[T]) bool {
	output, input := r.dst.Data, r.perRow.Data
	if r.rewrite == storeRows {
		output, input = input, output
	}
	return len(r.sums) > 0 || memory.Intersect(output, input) || memory.Intersect(output, r.v.Data) || memory.Intersect(output, op.borrowed.Data)
}

func (op *operator[T]) checkOverlap(r *request[T]) error {
	if !op.mayOverlap(r) {
		return nil
	}
	dst, perRow := regionOf(r.dst), regionOf(r.perRow)
	if r.rewrite == storeRows {
		dst, perRow = perRow, dst
	}
	operands := [...]struct {
		name   string
		region memory.Region
	}{
		{"dst", dst}, {"sums", regionOf(column(r.sums))}, // the outputs
		{"v", regionOf(r.v)}, {perRowNames[r.rewrite], perRow}, {"X", regionOf(op.borrowed)},
	}
	for i, output := range operands[:2] {
		for _, other := range operands[i+1:] {
			if output.region.Overlaps(other.region) {
				return fmt.Errorf("mmchain: %w: %s and %s", ErrOverlap, output.name, other.name)
			}
		}
	}
	return nil
}
