package spectral

import (
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// hessenberg reduces a padded n×n A to Qᴴ·A·Q, which has one diagonal below the main one. It returns Q without its first row and
// column. Its reflectors lie below that diagonal.
//
// Step j takes the reflector I − tau·v·vᴴ that clears column j. With y = A·v and z = Aᴴ·v, A becomes
// A − tau·y·vᴴ − v·(tau·z − |tau|²·conj(vᴴ·y)·v)ᴴ. Only column j+1 gets that update at once, and the rest in the next step's pass.
// Rows above the current panel take no part in the steps, and get its reflectors by products at the end.
func hessenberg[T scalar.Number](k *kernel.Set[T], n int, a factor.Block[T], tau []T) factor.StoredQ[T] {
	const panel = tuning.HessenbergPanel
	space := borrowVectors[T](7, n)
	y, v, conjV, conjZ, x, nextY, z := space.next(), space.next(), space.next(), space.next(), space.next(), space.next(), space.next()
	var p pass[T]
	p.k, p.A, p.Stride, p.Mirrors = k, a.Data, a.Stride, true
	for j, top := 0, 0; j < n; j++ {
		column := a.From(top, j)
		dense.Copy(k, n-top, column.Data, a.Stride, x[top:], 1)
		dense.Axpy(k, n-top, -conjV[j], y[top:], 1, x[top:], 1)
		dense.Axpy(k, n-top, -conjZ[j], v[top:], 1, x[top:], 1)
		if j < n-1 {
			tau[j] = factor.NewReflector(k, n-j-1, x[j+1:], 1)
		}
		if dense.Copy(k, n-top, x[top:], 1, column.Data, a.Stride); j == n-1 {
			break
		}
		clear(x[top : j+1])
		x[j+1], conjV[j], conjZ[j] = 1, 0, 0

		p.P, p.Q, p.R, p.S, p.X, p.XRows, p.Y, p.YCols = y, v, conjV, conjZ, x, x, nextY, z
		p.run(top, j+1, n, n)
		y, nextY, v, x, conjZ, z = nextY, y, x, v, z, conjZ
		top = j / panel * panel
		vector, rest := v[j+1:n], conjZ[j+1:n]
		dense.Scal(k, n-top, tau[j], y[top:], 1)
		dense.Axpy(k, len(rest), -scalar.Conj(factor.DotConj(k, vector, y[j+1:])), vector, 1, rest, 1)
		dense.Scal(k, len(rest), tau[j], rest, 1)
		dense.Conjugate(k, rest)
		clear(conjZ[j&-kernel.LineLength[T]() : j+1])
		copy(conjV[j+1:], vector)
		dense.Conjugate(k, conjV[j+1:n])
	}
	scratch.Put(space.all)
	for top := panel; top < n-1; top += panel {
		some := factor.StoredQ[T]{Order: n - top - 1, A: a.From(top+1, top), Tau: tau[top:min(top+panel, n-1)]}
		some.Apply(k, false, false, top, a.From(0, top+1))
	}
	return factor.StoredQ[T]{Order: n - 1, A: a.From(1, 0), Tau: tau[:n-1]}
}

// clearReflectors leaves only the Hessenberg matrix.
func clearReflectors[T scalar.Number](n int, a factor.Block[T]) {
	for i := 2; i < n; i++ {
		clear(a.Row(i, i-1))
	}
}
