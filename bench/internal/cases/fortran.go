package cases

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// Call is a call of a C function whose arguments are all words: addresses or sizes.
type Call struct {
	Symbol    string
	Arguments []uintptr
}

// Binder returns a function that makes all the calls in turn, with one crossing from Go to C.
type Binder func([]Call) func()

// script collects calls of a native LAPACK for one type, on column-major matrices.
type script[T blas.Number] struct {
	trial *Trial
	calls []Call
}

// address returns that of x, and keeps x in place for as long as the trial.
func address[E any](t *Trial, x []E) uintptr {
	var pinner runtime.Pinner
	pinner.Pin(&x[0])
	t.cleanUps = append(t.cleanUps, pinner.Unpin)
	return reflect.ValueOf(x).Pointer()
}

// call adds a routine, named without its type's letter. Fortran takes every argument by address, and then an info, and the
// length of each flag.
func (s *script[T]) call(name string, arguments ...any) {
	c := Call{Symbol: fmt.Sprintf("%c%s_", "sdcz"[letter[T]()], name)}
	for _, argument := range append(arguments, 0) {
		switch x := argument.(type) {
		case int:
			c.Arguments = append(c.Arguments, address(s.trial, []int32{int32(x)}))
		case rune:
			c.Arguments = append(c.Arguments, address(s.trial, []rune{x}))
		case []int32:
			c.Arguments = append(c.Arguments, address(s.trial, x))
		default:
			c.Arguments = append(c.Arguments, address(s.trial, x.([]T)))
		}
	}
	c.Arguments = append(c.Arguments, 1, 1, 1)
	s.calls = append(s.calls, c)
}

// copied adds a copy of x, and returns it. LAPACK overwrites its input, where Ballast's typed API makes that copy itself.
func (s *script[T]) copied(x []T) []T {
	y := memory.Make[T](len(x))
	s.calls = append(s.calls, Call{"memcpy", []uintptr{address(s.trial, y), address(s.trial, x), uintptr(len(x) * scalar.Size[T]())}})
	return y
}

// take returns a function that makes the calls so far, and forgets them.
func (s *script[T]) take() func() {
	defer func() { s.calls = nil }()
	return s.trial.Fortran(s.calls)
}

// workspace returns as much as a routine asks for, when query calls it with an lwork of −1.
func (s *script[T]) workspace(query func(s *script[T], answer []T)) []T {
	asking, answer := script[T]{trial: s.trial}, make([]T, 8)
	query(&asking, answer)
	asking.take()()
	return make([]T, int(1.001*scalar.Abs1(answer[0]))+8)
}

func columnMajor[T blas.Number](a blas.Matrix[T]) []T {
	transposed := blas.NewMatrix[T](a.Cols, a.Rows)
	blas.CopyMatrix(blas.Trans, a, transposed)
	return transposed.Data
}

// chooseRoutine adds the calls of LAPACK's usual routine, or of another if there is one and that is faster here.
func (s *script[T]) chooseRoutine(hasOther bool, usual, other func()) {
	copies := slices.Clip(s.calls)
	if usual(); !hasOther {
		return
	}
	best := s.calls
	s.calls = copies
	if other(); s.time(best) < s.time(s.calls) {
		s.calls = best
	}
}

// time returns the shorter of two runs.
func (s *script[T]) time(calls []Call) time.Duration {
	call, shortest := s.trial.Fortran(calls), time.Hour
	for range 2 {
		start := time.Now()
		call()
		shortest = min(shortest, time.Since(start))
	}
	return shortest
}
