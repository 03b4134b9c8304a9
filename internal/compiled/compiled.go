// Package compiled lets a generic API run code that its own package has already compiled.
//
// Go compiles a generic function again in every package that instantiates it, with all that it calls, and with every
// method of every generic type that it mentions. So an exported generic function must not name the engine behind it.
// It looks the engine up in a table of func values instead, which its package fills once for each element type:
//
//	type routines[T scalar.Number] struct{ solve func(x []T) error }
//
//	func routinesOf[T scalar.Number]() *routines[T] { return &routines[T]{solve: solve[T]} }
//
//	var tables = compiled.Tables{routinesOf[float32](), routinesOf[float64]()}
//
//	func Solve[T scalar.Float](x []T) error { return compiled.For[T, routines[T]](&tables).solve(x) }
//
// A user's package then compiles Solve and little else. In the same way, an exported generic type keeps its engine
// behind an interface, which a function of the table returns.
//
// A slice that is passed to a func value escapes to the heap, unless it goes through stack.HideSlice.
package compiled

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// Tables holds a pointer to one package's table for float32, float64, complex64 and complex128, in that order.
// A package for real types leaves out the last two.
type Tables [4]any

// For returns the table for T. It panics if that is not a Table.
func For[T scalar.Number, Table any](tables *Tables) *Table {
	var zero T
	place := unsafe.Sizeof(zero) / 8
	if scalar.IsComplex[T]() {
		place++
	}
	return tables[place].(*Table)
}
