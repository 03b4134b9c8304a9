package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
)

// staged is a vector as the level 2 kernels need it: contiguous, and conjugated where the operation conjugates A,
// since conj(A)·x = conj(A·conj(x)). It is the caller's own memory where that will do.
type staged[T scalar.Number] struct {
	data, copied []T
}

func stage[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int, conj bool) staged[T] {
	if inc == 1 && !conj {
		return staged[T]{data: x[:n]}
	}
	return stageCopy(k, n, x, inc, conj)
}

func stageCopy[T scalar.Number](k *kernel.Set[T], n int, x []T, inc int, conj bool) staged[T] {
	copied := scratch.Get[T](n)
	Copy(n, x, inc, copied, 1)
	if conj {
		conjugate(k, copied)
	}
	return staged[T]{copied, copied}
}

func (v staged[T]) release() { scratch.Put(v.copied) }

// unstage writes a changed vector back, and releases it.
func (v staged[T]) unstage(k *kernel.Set[T], x []T, inc int, conj bool) {
	if v.copied == nil {
		return
	}
	if conj {
		conjugate(k, v.copied)
	}
	Copy(len(v.copied), v.copied, 1, x, inc)
	v.release()
}

func conjugate[T scalar.Number](k *kernel.Set[T], x []T) {
	for len(x) > 0 {
		n := min(len(x), chunkBytes/scalar.Size[T]())
		k.Conjugate(x[:n])
		x = x[n:]
	}
}
