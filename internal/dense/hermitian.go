package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
)

// For real types, Hermitian means symmetric. One triangle of A is stored.

// Hemv: y = alpha·A·x + beta·y.
func Hemv[T scalar.Number](k *kernel.Set[T], t kernel.Triangle, alpha T, a, x []T, incX int, beta T, y []T, incY int) {
	if incX == 1 && incY == 1 && t.N <= tuning.TriangleOrder && alpha != 0 {
		scale(k, beta, y[:t.N])
		k.MirrorTriangle(t, alpha, a, x, y)
		return
	}
	shape := triangleShape(t)
	sweepProduct(k, mirror, false, &shape, alpha, a, x, incX, beta, y, incY)
}

// Hbmv is Hemv for a band.
func Hbmv[T scalar.Number](k *kernel.Set[T], shape *Shape, alpha T, a, x []T, incX int, beta T, y []T, incY int) {
	strict := shape.strict()
	sweepProduct(k, mirror, false, &strict, alpha, a, x, incX, beta, y, incY)
}

// Her: A += alpha·x·xᴴ, for a real alpha.
func Her[T scalar.Number](k *kernel.Set[T], t kernel.Triangle, alpha T, x []T, inc int, a []T) {
	if inc == 1 && t.N <= tuning.TriangleOrder && alpha != 0 {
		k.UpdateTriangle(t, false, alpha, a, x, x)
	} else {
		sweepUpdate(k, update, t, alpha, x, inc, x, inc, a)
	}
}

// Her2: A += alpha·x·yᴴ + conj(alpha)·y·xᴴ.
func Her2[T scalar.Number](k *kernel.Set[T], t kernel.Triangle, alpha T, x []T, incX int, y []T, incY int, a []T) {
	if incX == 1 && incY == 1 && t.N <= tuning.TriangleOrder && alpha != 0 {
		k.UpdateTriangle(t, true, alpha, a, x, y)
	} else {
		sweepUpdate(k, updateTwice, t, alpha, x, incX, y, incY, a)
	}
}

func sweepUpdate[T scalar.Number](k *kernel.Set[T], op sweepOp, t kernel.Triangle, alpha T, x []T, incX int, y []T, incY int, a []T) {
	if alpha == 0 {
		return
	}
	s := sweep[T]{
		op: op, conj: scalar.IsComplex[T](), k: k, shape: triangleShape(t), a: a, alpha: alpha,
		x: stage(k, t.N, x, incX), y: stage(k, t.N, y, incY),
	}
	s.run()
	release(s.x, incX)
	release(s.y, incY)
}
