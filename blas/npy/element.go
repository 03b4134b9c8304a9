package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// element is a numeric type of NumPy's.
type element struct {
	kind      byte // b for bool, i and u for integers, f for real, c for complex
	size      int  // in bytes
	isSwapped bool // its byte order is not this machine's
}

var errStructured = fmt.Errorf("%w: the array is structured, with named fields; save a plain array of numbers", errors.ErrUnsupported)

// nativeOrder returns this machine's byte order, as a type's code gives it.
func nativeOrder() string {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return "<"
	}
	return ">"
}

func parseElement(descr string) (element, error) {
	code := strings.TrimLeft(descr, "<>=|")
	switch code {
	case "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16":
		size, err := strconv.Atoi(code[1:])
		order := strings.Trim(descr[:len(descr)-len(code)], "=|")
		return element{code[0], size, size > 1 && order != "" && order != nativeOrder()}, err
	case structured:
		return element{}, errStructured
	}
	holds := "elements of an unknown type"
	switch (code + " ")[0] {
	case 'O':
		holds = "Python objects, which are never unpickled"
	case 'S', 'U':
		holds = "strings"
	case 'M', 'm':
		holds = "dates or durations"
	case 'f', 'c':
		holds = "numbers in extended precision"
	}
	return element{}, fmt.Errorf("%w: the array holds %s (%.20q); convert it with astype", errors.ErrUnsupported, holds, descr)
}

// elementOf returns the type that T is written in.
func elementOf[T blas.Number]() element {
	if scalar.IsComplex[T]() {
		return element{kind: 'c', size: scalar.Size[T]()}
	}
	return element{kind: 'f', size: scalar.Size[T]()}
}

func indexElement[I int32 | int64]() element { return element{kind: 'i', size: binary.Size(I(0))} }

func (e element) descr() string { return fmt.Sprintf("%s%c%d", nativeOrder(), e.kind, e.size) }

func (e element) isInteger() bool { return e.kind == 'i' || e.kind == 'u' }

// partSize returns the bytes in a real element, or in each part of a complex one.
func (e element) partSize() int {
	if e.kind == 'c' {
		return e.size / 2
	}
	return e.size
}

// A decoder turns the bytes of a file's elements into Es.
type decoder[E any] struct {
	from element
	// isVerbatim says that the bytes already are Es, so they can be read in place.
	isVerbatim bool
	// decode fills dst, and may overwrite raw.
	decode func(dst []E, raw []byte) error
}

func numberDecoder[T blas.Number](descr string) (decoder[T], error) {
	from, err := parseElement(descr)
	step := 1
	switch {
	case from.kind == 'c' && !scalar.IsComplex[T]():
		err = fmt.Errorf("%w: the array is complex, and %T would lose its imaginary parts", errors.ErrUnsupported, *new(T))
	case from.kind != 'c' && scalar.IsComplex[T]():
		step = 2 // over the imaginary parts
	}
	return decoder[T]{from, from == elementOf[T](), func(dst []T, raw []byte) error {
		parts := memory.BytesOf(dst)
		if step == 2 {
			clear(parts)
		}
		if scalar.IsSingle[T]() {
			return convert(memory.As[float32](parts), step, raw, from)
		}
		return convert(memory.As[float64](parts), step, raw, from)
	}}, err
}

func indexDecoder[I int32 | int64](descr string) (decoder[I], error) {
	from, err := parseElement(descr)
	if err == nil && !from.isInteger() {
		err = fmt.Errorf("%w: it must hold integers, and not %q", ErrFormat, descr)
	}
	return decoder[I]{from, from == indexElement[I](), func(dst []I, raw []byte) error {
		return convert(dst, 1, raw, from)
	}}, err
}

// A destination is a part of a number, or an index.
type destination interface {
	blas.Float | int32 | int64
}

// convert sets every step-th element of dst from the parts in raw.
func convert[D destination](dst []D, step int, raw []byte, from element) error {
	if from.isSwapped {
		swapBytes(raw, from.partSize())
	}
	type part struct {
		kind byte
		size int
	}
	switch (part{from.kind, from.partSize()}) {
	case part{'b', 1}:
		for i, b := range raw {
			dst[i*step] = D(min(b, 1))
		}
		return nil
	case part{'i', 1}:
		return fromIntegers(dst, step, memory.As[int8](raw))
	case part{'i', 2}:
		return fromIntegers(dst, step, memory.As[int16](raw))
	case part{'i', 4}:
		return fromIntegers(dst, step, memory.As[int32](raw))
	case part{'i', 8}:
		return fromIntegers(dst, step, memory.As[int64](raw))
	case part{'u', 1}:
		return fromIntegers(dst, step, raw)
	case part{'u', 2}:
		return fromIntegers(dst, step, memory.As[uint16](raw))
	case part{'u', 4}:
		return fromIntegers(dst, step, memory.As[uint32](raw))
	case part{'u', 8}:
		return fromIntegers(dst, step, memory.As[uint64](raw))
	case part{'f', 2}:
		for i, half := range memory.As[float16.Float16](raw) {
			dst[i*step] = D(half.Float32())
		}
		return nil
	case part{'f', 4}, part{'c', 4}:
		return fromReals(dst, step, memory.As[float32](raw))
	default:
		return fromReals(dst, step, memory.As[float64](raw))
	}
}

// swapBytes reverses each run of so many.
func swapBytes(raw []byte, size int) {
	switch size {
	case 4:
		for i, words := 0, memory.As[uint32](raw); i < len(words); i++ {
			words[i] = bits.ReverseBytes32(words[i])
		}
	case 8:
		for i, words := 0, memory.As[uint64](raw); i < len(words); i++ {
			words[i] = bits.ReverseBytes64(words[i])
		}
	default:
		for run := range slices.Chunk(raw, size) {
			slices.Reverse(run)
		}
	}
}

// precision returns the binary digits that a D holds, and whether an exponent can add zeros to them.
func precision[D destination]() (digits int, hasExponent bool) {
	switch any(D(0)).(type) {
	case float32:
		return 24, true
	case float64:
		return 53, true
	}
	return 8*binary.Size(D(0)) - 1, false
}

func fromIntegers[D destination, S int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](dst []D, step int, src []S) error {
	digits, hasExponent := precision[D]()
	for i, value := range src {
		magnitude := uint64(value)
		if dst[i*step] = D(value); value < 0 {
			magnitude = -magnitude
		}
		if magnitude>>digits != 0 && (!hasExponent || bits.Len64(magnitude)-bits.TrailingZeros64(magnitude) > digits) {
			return fmt.Errorf("%w: %T cannot hold the integer %d exactly", ErrInexact, D(0), value)
		}
	}
	return nil
}

func fromReals[D destination, S float32 | float64](dst []D, step int, src []S) error {
	for i, value := range src {
		converted := D(value)
		if dst[i*step] = converted; math.IsInf(float64(converted), 0) && !math.IsInf(float64(value), 0) {
			return fmt.Errorf("%w: %v is too large for %T", ErrInexact, value, converted)
		}
	}
	return nil
}
