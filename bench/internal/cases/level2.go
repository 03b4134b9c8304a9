package cases

import "github.com/ballast/ballast/blas"

const band = 8 // diagonals on each side

func (l *lister[T, R]) level2() {
	l.group = "level 2"
	for _, op := range transposes[T]() {
		for _, n := range []int{4, 16, 60, 256, 1000, order[T](288)} {
			l.gemv(op, n, n, 1)
		}
		l.gemv(op, 20_000, 10, 1)
		l.gemv(op, 10, 20_000, 1)
		l.gemv(op, 300, 300, 3)
	}
	for _, n := range []int{4, 16, 60, 256, 700, order[T](128)} {
		l.ger(n)
		for _, packed := range []bool{false, true} {
			l.triangles(n, packed)
		}
		l.turn++
	}
	for _, n := range []int{16, 700, 30_000} {
		l.bands(n)
		l.turn++
	}
	turn := l.turn // which the later cases' flags follow
	l.symv(2000, false, l.nextFlags().uplo)
	l.turn = turn
}

func (l *lister[T, R]) gemv(op blas.Transpose, m, n, inc int) {
	flags, elements := spell(byte(op)), float64(m)*float64(n)
	if inc != 1 {
		flags += "-strided"
	}
	l.add("gemv", flags, []int{m, n}, elements, elements, func(t *Trial) func() {
		a, x, y := Random[T](t, m*n), Random[T](t, max(m, n)*inc), output[T](t, max(m, n)*inc)
		f := routine[func(blas.Transpose, int, int, T, []T, int, []T, int, T, []T, int)](t.Sgemv, t.Dgemv, t.Cgemv, t.Zgemv)
		return func() { f(op, m, n, 1, a, n, x, inc, 0, y, inc) }
	})
}

func (l *lister[T, R]) ger(n int) {
	elements := float64(n) * float64(n)
	l.add(symmetricOr[T]("ger", "gerc"), "-", []int{n, n}, elements, elements, func(t *Trial) func() {
		a, x, y := output[T](t, n*n), Random[T](t, n), Random[T](t, n)
		f := routine[func(int, int, T, []T, int, []T, int, []T, int)](t.Sger, t.Dger, t.Cgerc, t.Zgerc)
		return func() { f(n, n, 0.5, x, 1, y, 1, a, n) }
	})
}

// triangleIn returns the elements of a triangle, the length of its storage, and a choice between the names for full and packed storage.
func triangleIn(n int, packed bool) (half float64, length int, name func(full, pack string) string) {
	if length = n * n; packed {
		length = n * (n + 1) / 2
	}
	return float64(n) * float64(n+1) / 2, length, func(full, pack string) string { return map[bool]string{false: full, true: pack}[packed] }
}

func (l *lister[T, R]) symv(n int, packed bool, uplo blas.Uplo) {
	half, length, name := triangleIn(n, packed)
	l.add(symmetricOr[T](name("symv", "spmv"), name("hemv", "hpmv")), spell(byte(uplo)), []int{n}, 2*half, half, func(t *Trial) func() {
		a, x, y := Random[T](t, length), Random[T](t, n), output[T](t, n)
		if packed {
			f := routine[func(blas.Uplo, int, T, []T, []T, int, T, []T, int)](t.Sspmv, t.Dspmv, t.Chpmv, t.Zhpmv)
			return func() { f(uplo, n, 1, a, x, 1, 0, y, 1) }
		}
		f := routine[func(blas.Uplo, int, T, []T, int, []T, int, T, []T, int)](t.Ssymv, t.Dsymv, t.Chemv, t.Zhemv)
		return func() { f(uplo, n, 1, a, n, x, 1, 0, y, 1) }
	})
}

// triangles lists the routines that take half a matrix, in full or packed storage.
func (l *lister[T, R]) triangles(n int, packed bool) {
	half, length, name := triangleIn(n, packed)

	uplo := l.nextFlags().uplo
	l.symv(n, packed, uplo)
	l.add(symmetricOr[T](name("syr", "spr"), name("her", "hpr")), spell(byte(uplo)), []int{n}, half, half, func(t *Trial) func() {
		a, x := output[T](t, length), Random[T](t, n)
		if packed {
			f := routine[func(blas.Uplo, int, R, []T, int, []T)](t.Sspr, t.Dspr, t.Chpr, t.Zhpr)
			return func() { f(uplo, n, 0.5, x, 1, a) }
		}
		f := routine[func(blas.Uplo, int, R, []T, int, []T, int)](t.Ssyr, t.Dsyr, t.Cher, t.Zher)
		return func() { f(uplo, n, 0.5, x, 1, a, n) }
	})
	l.add(symmetricOr[T](name("syr2", "spr2"), name("her2", "hpr2")), spell(byte(uplo)), []int{n}, 2*half, half, func(t *Trial) func() {
		a, x, y := output[T](t, length), Random[T](t, n), Random[T](t, n)
		if packed {
			f := routine[func(blas.Uplo, int, T, []T, int, []T, int, []T)](t.Sspr2, t.Dspr2, t.Chpr2, t.Zhpr2)
			return func() { f(uplo, n, 0.5, x, 1, y, 1, a) }
		}
		f := routine[func(blas.Uplo, int, T, []T, int, []T, int, []T, int)](t.Ssyr2, t.Dsyr2, t.Cher2, t.Zher2)
		return func() { f(uplo, n, 0.5, x, 1, y, 1, a, n) }
	})
	triangular := func(name string, choices func(*Trial) []any) {
		is := l.nextFlags()
		l.add(name, spell(byte(is.uplo), byte(is.op)), []int{n}, half, half, func(t *Trial) func() {
			x := output[T](t, n)
			if !packed {
				a := nearIdentity[T](t, n, length, func(i int) int { return i*n + i })
				f := routine[func(blas.Uplo, blas.Transpose, blas.Diag, int, []T, int, []T, int)](choices(t)...)
				return func() { f(is.uplo, is.op, blas.NonUnit, n, a, n, x, 1) }
			}
			a := nearIdentity[T](t, n, length, func(i int) int {
				if is.uplo == blas.Upper {
					return i*n - i*(i-1)/2
				}
				return i * (i + 3) / 2
			})
			f := routine[func(blas.Uplo, blas.Transpose, blas.Diag, int, []T, []T, int)](choices(t)...)
			return func() { f(is.uplo, is.op, blas.NonUnit, n, a, x, 1) }
		})
	}
	triangular(name("trmv", "tpmv"), func(t *Trial) []any {
		return []any{t.Strmv, t.Dtrmv, t.Ctrmv, t.Ztrmv, t.Stpmv, t.Dtpmv, t.Ctpmv, t.Ztpmv}
	})
	triangular(name("trsv", "tpsv"), func(t *Trial) []any {
		return []any{t.Strsv, t.Dtrsv, t.Ctrsv, t.Ztrsv, t.Stpsv, t.Dtpsv, t.Ctpsv, t.Ztpsv}
	})
}

func (l *lister[T, R]) bands(n int) {
	const width = 2*band + 1
	whole, half := float64(n*width), float64(n*(band+1))
	for _, op := range []blas.Transpose{blas.NoTrans, adjoint[T]()} {
		l.add("gbmv", spell(byte(op)), []int{n}, whole, whole, func(t *Trial) func() {
			a, x, y := Random[T](t, n*width), Random[T](t, n), output[T](t, n)
			f := routine[func(blas.Transpose, int, int, int, int, T, []T, int, []T, int, T, []T, int)](t.Sgbmv, t.Dgbmv, t.Cgbmv, t.Zgbmv)
			return func() { f(op, n, n, band, band, 1, a, width, x, 1, 0, y, 1) }
		})
	}
	uplo := l.nextFlags().uplo
	l.add(symmetricOr[T]("sbmv", "hbmv"), spell(byte(uplo)), []int{n}, whole, half, func(t *Trial) func() {
		a, x, y := Random[T](t, n*(band+1)), Random[T](t, n), output[T](t, n)
		f := routine[func(blas.Uplo, int, int, T, []T, int, []T, int, T, []T, int)](t.Ssbmv, t.Dsbmv, t.Chbmv, t.Zhbmv)
		return func() { f(uplo, n, band, 1, a, band+1, x, 1, 0, y, 1) }
	})
	triangular := func(name string, choices func(*Trial) []any) {
		is := l.nextFlags()
		l.add(name, spell(byte(is.uplo), byte(is.op)), []int{n}, half, half, func(t *Trial) func() {
			offset := map[blas.Uplo]int{blas.Lower: band}[is.uplo]
			a, x := nearIdentity[T](t, n, n*(band+1), func(i int) int { return i*(band+1) + offset }), output[T](t, n)
			f := routine[func(blas.Uplo, blas.Transpose, blas.Diag, int, int, []T, int, []T, int)](choices(t)...)
			return func() { f(is.uplo, is.op, blas.NonUnit, n, band, a, band+1, x, 1) }
		})
	}
	triangular("tbmv", func(t *Trial) []any { return []any{t.Stbmv, t.Dtbmv, t.Ctbmv, t.Ztbmv} })
	triangular("tbsv", func(t *Trial) []any { return []any{t.Stbsv, t.Dtbsv, t.Ctbsv, t.Ztbsv} })
}
