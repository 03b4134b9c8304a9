package mmchain

import (
	"cmp"
	"context"

	"github.com/ballast/ballast/blas"
)

// Xv sets dst = X·v.
func (op *Operator[T]) Xv(ctx context.Context, dst, v []T) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.Xv(ctx, dst, v)
}

func (op *operator[T]) Xv(ctx context.Context, dst, v []T) error {
	mistake := cmp.Or(op.checkPerRow("dst", dst), op.checkPerColumn("v", v))
	return op.run(ctx, &request[T]{name: "Xv", rewrite: storeRows, v: column(v), perRow: column(dst)}, mistake)
}

// Xtu sets dst = Xᵀ·u.
func (op *Operator[T]) Xtu(ctx context.Context, dst, u []T) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.Xtu(ctx, dst, u)
}

func (op *operator[T]) Xtu(ctx context.Context, dst, u []T) error {
	mistake := cmp.Or(op.checkPerColumn("dst", dst), op.checkPerRow("u", u))
	return op.run(ctx, &request[T]{name: "Xtu", rewrite: loadRows, dst: column(dst), perRow: column(u)}, mistake)
}

// XV sets dst = X·V. V has a row for each column of X, and dst one for each row.
func (op *Operator[T]) XV(ctx context.Context, dst, v blas.Matrix[T]) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.XV(ctx, dst, v)
}

func (op *operator[T]) XV(ctx context.Context, dst, v blas.Matrix[T]) error {
	return op.run(ctx, &request[T]{name: "XV", rewrite: storeRows, v: v, perRow: dst}, op.checkXV(dst, v))
}

// XtU sets dst = Xᵀ·U. U has a row for each row of X, and dst one for each column.
func (op *Operator[T]) XtU(ctx context.Context, dst, u blas.Matrix[T]) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.XtU(ctx, dst, u)
}

func (op *operator[T]) XtU(ctx context.Context, dst, u blas.Matrix[T]) error {
	return op.run(ctx, &request[T]{name: "XtU", rewrite: loadRows, dst: dst, perRow: u}, op.checkXtU(dst, u))
}

// XtXv sets dst = Xᵀ(X·v).
func (op *Operator[T]) XtXv(ctx context.Context, dst, v []T) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.chain(ctx, "XtXv", keepRows, dst, v, nil)
}

// XtwXv sets dst = Xᵀ(w ⊙ X·v).
func (op *Operator[T]) XtwXv(ctx context.Context, dst, v, w []T) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.chain(ctx, "XtwXv", weighRows, dst, v, w)
}

// XtXvy sets dst = Xᵀ(X·v − y).
func (op *Operator[T]) XtXvy(ctx context.Context, dst, v, y []T) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.chain(ctx, "XtXvy", subtractRows, dst, v, y)
}

func (op *operator[T]) chain(ctx context.Context, name string, r rewrite, dst, v, perRow []T) (mistake error) {
	if r != keepRows {
		mistake = op.checkPerRow(perRowNames[r], perRow)
	}
	mistake = cmp.Or(mistake, op.checkPerColumn("dst", dst), op.checkPerColumn("v", v))
	return op.run(ctx, &request[T]{name: name, rewrite: r, dst: column(dst), v: column(v), perRow: column(perRow)}, mistake)
}

// Apply sets dst = Xᵀ·f(X·V). V and dst have a row for each column of X, and equally many columns.
//
// For each block, f rewrites z, the rows of X·V from firstRow on. It sees every row once, empty rows too. z is
// compact: z.Data has its elements and no others. f may run concurrently on different blocks, and must not keep z or its
// sums. A nil f changes nothing. An error from f ends the pass and is returned, and a panic in f reaches Apply's caller.
// f must not start a product, Save, Replan or Close on the same operator, which could wait for this call.
//
// f may add to its own sums, which is as long as Apply's and starts at zero. Apply sets sums to their total, added in
// a fixed order. An empty dst skips the Xᵀ half, which scores rows without storing the product.
func (op *Operator[T]) Apply(ctx context.Context, dst, v blas.Matrix[T], sums []float64,
	f func(firstRow int, z blas.Matrix[T], sums []float64) error,
) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.Apply(ctx, dst, v, sums, f)
}

func (op *operator[T]) Apply(ctx context.Context, dst, v blas.Matrix[T], sums []float64,
	f func(firstRow int, z blas.Matrix[T], sums []float64) error,
) error {
	return op.run(ctx, &request[T]{name: "Apply", rewrite: keepRows, dst: dst, v: v, sums: sums, f: f}, op.checkApply(dst, v))
}

// SquaredXtU sets dst = (X∘X)ᵀ·U, where X∘X has the squares of X's elements. U has a row for each row of X, and dst
// one for each column. For a column of weights w, that is the diagonal of XᵀWX. Squares and sums are in float64.
func (op *Operator[T]) SquaredXtU(ctx context.Context, dst, u blas.Matrix[T]) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.SquaredXtU(ctx, dst, u)
}

func (op *operator[T]) SquaredXtU(ctx context.Context, dst, u blas.Matrix[T]) error {
	return op.run(ctx, &request[T]{name: "SquaredXtU", rewrite: squareX, dst: dst, perRow: u}, op.checkXtU(dst, u))
}

func column[T blas.Float](x []T) blas.Matrix[T] {
	return blas.Matrix[T]{Rows: len(x), Cols: 1, Data: x, Stride: 1}
}
