package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// stage returns a vector as the level 2 kernels need it, contiguous: the caller's own memory, or else a copy.
func stage[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) []T {
	if inc == 1 {
		return x[:n]
	}
	return copyOf(k, n, x, inc)
}

// copyOf returns scratch memory.
func copyOf[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int) []T {
	copied := scratch.Get[T](n)
	Copy(k, n, x, inc, copied, 1)
	return copied
}

// release ends the use of a staged vector that has not changed.
func release[T scalar.Number](staged []T, inc int) {
	if inc != 1 {
		scratch.Put(staged)
	}
}

// unstage writes a changed vector back, and releases it.
func unstage[T scalar.Number](k *kernel.Set[T], staged, x []T, inc int) {
	if inc != 1 {
		Copy(k, len(staged), staged, 1, x, inc)
		scratch.Put(staged)
	}
}

// Conjugate: x = conj(x).
func Conjugate[T scalar.Number](k *kernel.Set[T], x []T) {
	for scalar.IsComplex[T]() && len(x) > 0 {
		n := min(len(x), tuning.ChunkBytes/scalar.Size[T]())
		k.Conjugate(x[:n])
		x = x[n:]
	}
}
