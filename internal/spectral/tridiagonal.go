package spectral

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// tridiagonalize reduces an n×n Hermitian A to the real Qᴴ·A·Q with the diagonal d, and e beside it. A is padded, and has its
// upper triangle and whole diagonal blocks of one line. It returns Q without its first row and column, which are the identity's.
//
// Step j takes the reflector I − tau·v·vᴴ that clears row j. Then A becomes A − v·wᴴ − w·vᴴ, where y = tau·A·v and
// w = y − ½·conj(tau)·(vᴴ·y)·v. Only row j+1 gets that update at once. The rest gets it in the next step's pass.
func tridiagonalize[T scalar.Number](k *kernel.Set[T], n int, a factor.Block[T], d, e []float64, tau []T) factor.StoredQ[T] {
	space := borrowVectors[T](6, n)
	v, w, x, y, conjV, conjW := space.next(), space.next(), space.next(), space.next(), space.next(), space.next()
	var p pass[T]
	p.k, p.A, p.Stride, p.Mirrors, p.IsTriangular = k, a.Data, a.Stride, true, true
	for j := range n {
		line, row := j&-kernel.LineLength[T](), a.Row(j, n)[j:]
		p.R, p.S = conjugateInto(k, conjW, w, line), conjugateInto(k, conjV, v, line)
		dense.Axpy(k, len(row), -v[j], p.R[j:], 1, row, 1)
		dense.Axpy(k, len(row), -w[j], p.S[j:], 1, row, 1)
		if d[j], _ = scalar.Parts(row[0]); j == n-1 {
			break
		}
		tau[j] = scalar.Conj(factor.NewReflector(k, len(row)-1, row[1:], 1))
		e[j], _ = scalar.Parts(row[1])
		copy(x[j+2:], row[2:])
		dense.Conjugate(k, x[j+2:n])
		x[max(j-1, 0)], x[j], x[j+1] = 0, 0, 1
		v[j], w[j], p.R[j], p.S[j] = 0, 0, 0, 0 // so that the pass leaves what is finished

		p.P, p.Q, p.X, p.XRows, p.Y, p.YCols = v, w, x, x, y, y
		p.run(j+1, j+1, n, n)
		clear(y[line : j+1])
		vector, product := x[line:n], y[line:n]
		dense.Scal(k, len(product), tau[j], product, 1)
		dense.Axpy(k, len(product), scalar.Mul(scalar.Scale(-0.5, scalar.Conj(tau[j])), factor.DotConj(k, vector, product)), vector, 1, product, 1)
		v, x, w, y = x, v, y, w
	}
	scratch.Put(space.all)
	return factor.StoredQ[T]{Order: n - 1, A: a.From(0, 1), Tau: tau[:n-1], ByRows: true}
}
