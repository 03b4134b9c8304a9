package conformance

import (
	"encoding/binary"
	"math"
	"math/cmplx"
	"reflect"
	"unsafe"
)

// An element is one of the four BLAS types.
type element struct {
	partSize int // bytes in a real or imaginary part
	size     int
}

func elementOf(t reflect.Type) element {
	size := int(t.Size())
	if t.Kind() == reflect.Complex64 || t.Kind() == reflect.Complex128 {
		return element{size / 2, size}
	}
	return element{size, size}
}

func (e element) isComplex() bool { return e.size != e.partSize }

// byPrecision returns the value that suits e.
func byPrecision[T any](e element, single, double T) T {
	if e.partSize == 4 {
		return single
	}
	return double
}

// roundoff returns u, the largest relative error of one rounding.
func (e element) roundoff() float64 { return byPrecision(e, 0x1p-24, 0x1p-53) }

func (e element) smallest() float64 {
	return byPrecision(e, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64)
}

func (e element) largest() float64 { return byPrecision(e, math.MaxFloat32, math.MaxFloat64) }

func (e element) loadPart(b []byte) float64 {
	if e.partSize == 4 {
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(b)))
	}
	return math.Float64frombits(binary.NativeEndian.Uint64(b))
}

// load decodes the elements in b.
func (e element) load(values []complex128, b []byte) {
	for i := range values {
		if e.isComplex() {
			values[i] = complex(e.loadPart(b), e.loadPart(b[e.partSize:]))
		} else {
			values[i] = complex(e.loadPart(b), 0)
		}
		b = b[e.size:]
	}
}

func (e element) storePart(b []byte, v float64) {
	if e.partSize == 4 {
		binary.NativeEndian.PutUint32(b, math.Float32bits(float32(v)))
	} else {
		binary.NativeEndian.PutUint64(b, math.Float64bits(v))
	}
}

// poison fills b with a signalling NaN. It spoils any result that it enters, and changes its own
// bits when something is added to it in place. A native library gets a large finite number instead.
func (e element) poison(b []byte) {
	switch {
	case len(b) == 0:
		return
	case native():
		e.storePart(b, 1234567)
	case e.partSize == 4:
		binary.NativeEndian.PutUint32(b, 0x7f800bad)
	default:
		binary.NativeEndian.PutUint64(b, 0x7ff0000000000bad)
	}
	for filled := e.partSize; filled < len(b); filled *= 2 {
		copy(b[filled:], b[:filled])
	}
}

// An operand is a vector or matrix in memory.
type operand struct {
	layout
	element
	data    []byte // the slice that the routine gets
	watched []byte // data and its surroundings
}

// margin is the number of watched bytes on each side of an operand: two of the widest vectors.
const margin = 128

// allocate gives o poisoned memory for n elements that starts shift parts past a cache line.
// An odd shift puts a complex operand at its minimum alignment.
func (o *operand) allocate(n, shift int) {
	const cacheLine = 64
	size := margin + n*o.size + margin
	memory := make([]byte, size+2*cacheLine)
	start := int(-uintptr(unsafe.Pointer(&memory[0]))%cacheLine) + shift*o.partSize%cacheLine
	o.watched = memory[start:][:size]
	o.data = o.watched[margin : size-margin]
	o.poison(o.watched)
}

func (o *operand) bytesAt(i, j int) []byte { return o.data[o.index(i, j)*o.size:][:o.size] }

func (o *operand) get(i, j int) complex128 {
	var v [1]complex128
	o.load(v[:], o.bytesAt(i, j))
	return v[0]
}

// set stores v, less an imaginary part that the operand does not have.
func (o *operand) set(i, j int, v complex128) { o.store(o.bytesAt(i, j), v, o.realAt(i, j)) }

func (o *operand) store(b []byte, v complex128, onlyReal bool) {
	o.storePart(b, real(v))
	if o.isComplex() && !onlyReal {
		o.storePart(b[o.partSize:], imag(v))
	}
}

// bytesOf returns the elements of a run, which are neighbours in every scheme.
func (o *operand) bytesOf(r run) []byte {
	return o.data[o.index(r.i, r.first)*o.size:][:r.len()*o.size]
}

func (o *operand) fill(value func() complex128) {
	for r := range o.runs {
		onlyReal := o.realAt(r.i, r.first)
		for b := o.bytesOf(r); len(b) > 0; b = b[o.size:] {
			o.store(b, value(), onlyReal)
		}
	}
}

// expand returns the matrix that o stands for.
func (o *operand) expand() *matrix {
	b := o.band
	mirrored := o.structure == symmetric || o.structure == hermitian
	if mirrored {
		b.below = max(b.below, b.above)
		b.above = b.below
	}
	m := newMatrix(b)
	for r := range o.runs {
		values := m.along(r)
		o.load(values, o.bytesOf(r))
		switch {
		case o.realAt(r.i, r.first):
			values[0] = complex(real(values[0]), 0)
		case mirrored:
			for j, v := range values {
				if o.structure == hermitian {
					v = cmplx.Conj(v)
				}
				*m.at(r.first+j, r.i) = v
			}
		}
	}
	if o.unitDiagonal {
		for i := range o.rows {
			*m.at(i, i) = 1
		}
	}
	return m
}
