package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
	"github.com/ballast/ballast/lapack"
	"github.com/ballast/ballast/mmchain"
)

// SVDOptions are those of [SVD].
type SVDOptions struct {
	Options
	// Center subtracts each column's mean, which makes the result the principal components. Scale divides each column by its
	// standard deviation, over the number of rows, unless it is constant. Neither changes X, or makes it dense.
	Center, Scale bool
	// SkipU leaves out the left vectors, which take a further pass, and k numbers for each row.
	SkipU bool
}

// Triplets are the leading part of A ≈ U·diag(Values)·Vᵀ, where A is X after any centring and scaling.
type Triplets[T blas.Float] struct {
	// Values descend. In PCA, a component's variance is its value squared, over one less than the rows.
	Values []float64
	// U has this rank's rows, and V one for each column of X. Both have an orthonormal column for each value, and V's has the sign
	// that package lapack gives. But where a value is zero to within the tolerance, its column of U is zero.
	U, V blas.Matrix[T]
	// Mean and Scale are those of the columns, or nil if they were not asked for.
	Mean, Scale []float64
}

// SVD returns the k greatest singular values of X, counting repeats, with their vectors.
//
// For few columns it starts from the Gram matrix, in one pass. Otherwise it runs the block Lanczos method on XᵀX. Values that are
// too small to show beside the greatest there are found by further runs, with the greater ones set aside. So the residual, and the
// tolerance, are the greatest ‖Aᵀu − σ·v‖ over the greatest σ, and no value is further than that from a true one.
func SVD[T blas.Float](ctx context.Context, x *mmchain.Operator[T], k int, o SVDOptions) (Triplets[T], Report, error) {
	return routinesFor[T]().svd(ctx, x, k, o)
}

// decomposition is one call of SVD. As a judge, its findings are singular values, and its Ritz values their squares.
type decomposition[T blas.Float] struct {
	search[T]
	a    standardised[T]
	host inside.Operator[T]
	norm float64 // a lower bound on ‖A‖
}

func svd[T blas.Float](ctx context.Context, x *mmchain.Operator[T], k int, o SVDOptions) (t Triplets[T], _ Report, err error) {
	defer nameError(&err)
	host, err := inside.Of[T](x)
	if err != nil {
		return t, Report{}, err
	}
	rows, n := x.Dims()
	allRows, entries, _, err := host.Whole(ctx)
	if err != nil {
		return t, Report{}, err
	}
	e, mistake := newEffort[T](o.Options)
	if err := host.Agree(ctx, cmp.Or(mistake, checkCount(k, int(min(allRows, int64(n))), "singular values"))); err != nil {
		return t, Report{}, err
	}
	if k == 0 {
		return Triplets[T]{U: blas.NewMatrix[T](rows, 0), V: blas.NewMatrix[T](n, 0)}, Report{}, nil
	}
	usesGram := suitsGram(allRows, int64(n), entries)
	work, err := host.Lease(ctx, svdNeeds[T](k, rows, n, usesGram, &o))
	if err != nil {
		return t, Report{}, err
	}
	defer work.Close(&err)
	d := &decomposition[T]{search: search[T]{lanczos: newLanczos[T](e, work, sizesFor(k, n, true), k, n), k: k}, host: host, a: standardised[T]{x: x, rows: float64(allRows)}}
	if d.judge, d.multiply = d, d.a.normal; o.Scale {
		d.a.unscaled = inside.Take[T](work, n*d.checked)
	}
	if err := d.prepare(ctx, work, usesGram, &o); err != nil {
		return t, e.Report, err
	}
	failure := d.complete(ctx)
	if failure != nil && !errors.Is(failure, ErrNotConverged) {
		return t, e.Report, failure
	}
	if greatest := d.found[0].value; greatest*greatest < krylov.LeastSquare[T]() {
		if err := checkRange(ctx, x, d.v[:n]); err != nil {
			return t, e.Report, err
		}
	}
	t.Values, t.V = d.results()
	if t.Mean, t.Scale = d.a.mean, d.a.scale; !o.SkipU {
		t.U = blas.NewMatrix[T](rows, k)
		err = d.leftVectors(ctx, &t)
	}
	return t, e.Report, cmp.Or(err, failure)
}

// suitsGram reports whether a Gram matrix and its eigenvectors cost less than a typical run of the Lanczos method.
func suitsGram(rows, cols, entries int64) bool {
	const small, large, typicalProducts, eigenWork = 64, 2048, 200, 0.1
	x := footprint.Pass{Rows: rows, Cols: cols, Entries: entries}
	n, productWork := float64(cols), float64(entries)/3
	if footprint.Product(rows, cols) == entries {
		productWork = float64(entries) / tuning.PairsPerWork * 3
	}
	return cols <= small || cols <= large && x.GramWork()+float64(eigenWork*n*n*n) < typicalProducts*productWork
}

func svdNeeds[T blas.Float](k, rows, n int, usesGram bool, o *SVDOptions) inside.Needs {
	const eigenSquares = 5 // the Gram matrix in float64, its vectors, and their workspace
	needs := lanczosNeeds[T](sizesFor(k, n, true), k, n)
	needs.Workspace = footprint.Sum(needs.Workspace, inside.Bytes[float64](3, n+1))
	if needs.Heap, needs.Sums = footprint.Sum(needs.Heap, inside.Bytes[float64](2, n)), 2*needs.Width; o.Center || o.Scale {
		needs.Sums = max(needs.Sums, 2*n)
	}
	if o.Scale {
		needs.Sums = max(needs.Sums, 3*n)
		needs.Workspace = footprint.Sum(needs.Workspace, inside.Bytes[T](n, needs.Width))
	}
	if needs.Gram = usesGram; usesGram {
		needs.Workspace, needs.Heap = footprint.Sum(needs.Workspace, inside.Bytes[T](n, n)), footprint.Sum(needs.Heap, inside.Bytes[float64](eigenSquares, n, n))
	}
	if !o.SkipU {
		needs.PerRow, needs.Heap = int64(k*scalar.Size[T]()), footprint.Sum(needs.Heap, inside.Bytes[T](rows, k))
	}
	return needs
}

// prepare finds the means and the scales, and locks what the Gram matrix gives, if that is used.
func (d *decomposition[T]) prepare(ctx context.Context, work *inside.Workspace, usesGram bool, o *SVDOptions) error {
	n, sums := d.n, inside.Take[float64](work, 3*(d.n+1))
	// A Gram matrix has the sums too, but not accurately enough for a deviation.
	if o.Scale || o.Center && !usesGram {
		passes, err := d.a.measure(ctx, d.host, sums[:3*n], o)
		if d.Passes += passes; err != nil {
			return err
		}
	}
	if !usesGram {
		return nil
	}
	ofX, wanted := inside.TakeMatrix[T](work, n, n), sums[:0]
	if o.Center && !o.Scale {
		wanted = sums[:n+1]
	}
	if err := d.host.SampledGram(ctx, ofX, wanted, nil, 1); err != nil {
		return err
	}
	if len(wanted) > 0 {
		d.a.center(sums[:n])
	}
	return d.lockFromGram(ctx, ofX)
}

func (d *decomposition[T]) lockFromGram(ctx context.Context, ofX blas.Matrix[T]) error {
	n, gram := d.n, blas.NewMatrix[float64](d.n, d.n)
	d.a.gram(gram, ofX)
	var eigen lapack.EigenSym[float64]
	if err := eigen.Factorize(gram); err != nil {
		return krylov.ErrOverflow
	}
	values, vectors := eigen.Values(), eigen.Vectors()
	r := ritz{values: make([]float64, d.k)}
	for i := range d.k {
		r.values[i] = max(values[n-1-i], 0)
		for j := range n {
			d.row(i)[j] = T(vectors.Data[j*vectors.Stride+n-1-i])
		}
	}
	d.norm = math.Sqrt(r.values[0])
	// The Gram matrix is as good as a fresh product, to within its rounding. If that is small beside every value, no pass is needed.
	const roundings, negligible = 4, 1000
	rounded := float64(roundings * d.epsilon * (r.values[0] + float64(d.a.offset*d.a.offset)))
	if d.step(0); rounded < min(d.Tolerance, negligible*d.epsilon)*r.values[d.k-1] {
		for _, value := range r.values {
			d.lock([]finding{{math.Sqrt(value), rounded / math.Sqrt(value) / d.norm, true}})
		}
		return nil
	}
	findings, err := d.checkAll(ctx, d.k)
	passed := 0
	for err == nil && passed < d.k && r.values[passed] > resolution*rounded && findings[passed].isAccurate {
		passed++
	}
	if d.lock(findings[:passed]); passed == 0 { // the mean may have left nothing but rounding errors in the Gram matrix
		d.norm = 0
	}
	return err
}

// resolution is how many times its rounding errors an eigenvalue of AᵀA must be, for its order and its vector to be trusted.
const resolution = 100

// accuracy returns the ‖Aᵀu − σ·v‖ that will do, which is also the singular value that counts as zero.
func (d *decomposition[T]) accuracy() float64 { return d.allowed(d.norm, d.norm+d.a.offset) }

// rounding returns the error in a product of AᵀA, during a run whose greatest singular value is sigma.
func (d *decomposition[T]) rounding(sigma float64) float64 {
	return float64(d.epsilon * sigma * (sigma + d.a.offset))
}

func (d *decomposition[T]) target(r *ritz, i int) (allowed, unit float64) {
	greatest, sigma := math.Sqrt(r.size()), math.Sqrt(max(r.values[i], 0))
	d.norm = max(d.norm, greatest)
	if greatest <= d.accuracy()/2 { // all that is left is zero
		return math.Inf(1), math.Inf(1)
	}
	allowed = max(d.accuracy()/2*sigma, d.rounding(greatest))
	return allowed, float64(allowed / d.Tolerance * 2)
}

func (d *decomposition[T]) resolved(r *ritz) (count int) {
	greatest := math.Sqrt(r.size())
	for count < len(r.values) && (count == 0 || r.values[count] > resolution*d.rounding(greatest) || greatest <= d.accuracy()) {
		count++
	}
	return count
}

// check takes σ = ‖A·v‖, which is accurate even where σ² is lost beside ‖A‖². With u = A·v/σ, the residual is that of AᵀA over σ.
// Its parts along earlier vectors are left out, since making u orthogonal to the earlier ones removes them.
func (d *decomposition[T]) check(ctx context.Context, rows span.Span) ([]finding, error) {
	d.a.keepsSquares = true
	err := d.times(ctx, rows, d.spareRows(), true)
	if d.a.keepsSquares = false; err != nil {
		return nil, err
	}
	findings := make([]finding, rows.Len())
	for i, residual := range d.residuals(rows, d.spareRows(), d.a.squares, d.locked) {
		sigma := math.Sqrt(d.a.squares[i])
		if residual = ratio(residual, sigma); sigma <= d.accuracy() { // then any u from the left null space will do
			residual = min(residual, sigma)
		}
		findings[i] = finding{sigma, ratio(residual, d.norm), residual <= d.accuracy()}
	}
	return findings, nil
}

// leftVectors sets U = A·V·diag(Values)⁻¹. A small value magnifies the errors along the earlier vectors, so if there is one, those
// are taken out by a Cholesky factor of UᵀU.
func (d *decomposition[T]) leftVectors(ctx context.Context, t *Triplets[T]) error {
	u, zero := t.U, d.accuracy()
	rank := 0
	for rank < d.k && t.Values[rank] > zero {
		rank++
	}
	for from := 0; from < rank; from += d.checked {
		to := min(from+d.checked, rank)
		d.Passes++
		if err := d.a.times(ctx, u.Slice(0, u.Rows, from, to), t.V.Slice(0, d.n, from, to), d.a.unscaled); err != nil {
			return err
		}
	}
	for i := range u.Rows {
		row := u.Data[i*u.Stride:][:rank]
		for j, value := range t.Values[:rank] {
			row[j] = T(float64(row[j]) / value)
		}
	}
	const smallValue = 1e-2
	if rank == 0 || t.Values[rank-1] > smallValue*t.Values[0] {
		return nil
	}
	return d.orthonormaliseLeft(ctx, u.Slice(0, u.Rows, 0, rank))
}

func (d *decomposition[T]) orthonormaliseLeft(ctx context.Context, u blas.Matrix[T]) error {
	k := u.Cols
	own, all := blas.NewMatrix[T](k, k), blas.NewMatrix[float64](k, k)
	for from := 0; from < u.Rows; from += tuning.BasisChunk {
		blas.Syrk(blas.Upper, blas.Trans, 1, u.Slice(from, min(from+tuning.BasisChunk, u.Rows), 0, k), 0, own)
		for i, value := range own.Data {
			all.Data[i] += float64(value)
		}
	}
	if err := d.host.Sum(ctx, all.Data); err != nil {
		return err
	}
	var factor lapack.Cholesky[float64]
	if err := factor.Factorize(all); err != nil {
		return fmt.Errorf("%w: the left vectors depend on each other: %w", ErrNotConverged, err)
	}
	for i, value := range factor.U().Data {
		own.Data[i] = T(value)
	}
	blas.Trsm(blas.Right, blas.Upper, blas.NoTrans, blas.NonUnit, 1, own, u)
	return nil
}
