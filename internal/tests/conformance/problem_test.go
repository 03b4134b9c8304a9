package conformance

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"strings"
	"unsafe"

	"gonum.org/v1/gonum/blas"
)

// A problem is a call with its operands in memory.
type problem struct {
	call
	operands  [roles]*operand // nil where the routine has none
	tolerance float64         // on each part of each result
}

// unplaced returns a problem whose operands have no memory yet.
func (c call) unplaced() *problem {
	p := &problem{call: c}
	for o, l := range c.layouts(&c) {
		if l.scheme != absent {
			l.stride = c.strides[o]
			p.operands[o] = &operand{layout: l, element: c.element}
		}
	}
	return p
}

// poisoned returns a problem whose operands hold only poison, at random alignments.
func (c call) poisoned(rng *rand.Rand) *problem {
	p := c.unplaced()
	for _, o := range p.each {
		o.allocate(o.length()+c.spare, rng.IntN(16))
	}
	return p
}

// each yields the operands that the routine has.
func (p *problem) each(yield func(role, *operand) bool) {
	for name, o := range p.operands {
		if o != nil && !yield(role(name), o) {
			return
		}
	}
}

// copyAt returns a copy of p in which each operand starts shift() parts past a cache line.
func (p *problem) copyAt(shift func() int) *problem {
	q := *p
	for name, o := range p.each {
		moved := *o
		moved.allocate(len(o.data)/o.size, shift())
		copy(moved.data, o.data)
		q.operands[name] = &moved
	}
	return &q
}

// argument returns the value of a parameter of type t.
func (p *problem) argument(param string, t reflect.Type) reflect.Value {
	if name, ok := sliceParams[param]; ok {
		data := p.operands[name].data
		return reflect.SliceAt(t.Elem(), unsafe.Pointer(unsafe.SliceData(data)), len(data)/p.size)
	}
	if name, ok := strideParams[param]; ok {
		return reflect.ValueOf(p.strides[name])
	}
	switch param {
	case "tA":
		return reflect.ValueOf(p.tA)
	case "tB":
		return reflect.ValueOf(p.tB)
	case "uplo":
		return reflect.ValueOf(p.uplo)
	case "diag":
		return reflect.ValueOf(p.diag)
	case "side":
		return reflect.ValueOf(p.side)
	case "alpha":
		return number(p.alpha, t)
	case "beta":
		return number(p.beta, t)
	case "cos", "offset":
		return number(complex(p.reals[0], 0), t)
	case "sin":
		return number(complex(p.reals[1], 0), t)
	case "h":
		h := p.reals
		single := blas.SrotmParams{Flag: p.rotm, H: [4]float32{float32(h[0]), float32(h[1]), float32(h[2]), float32(h[3])}}
		return byPrecision(p.element, reflect.ValueOf(single), reflect.ValueOf(blas.DrotmParams{Flag: p.rotm, H: h}))
	}
	return reflect.ValueOf(*p.dimension(param))
}

func number(v complex128, t reflect.Type) reflect.Value {
	if elementOf(t).isComplex() {
		return reflect.ValueOf(v).Convert(t)
	}
	return reflect.ValueOf(real(v)).Convert(t)
}

// bind returns a function that makes the call on an implementation and returns the result, or 0.
func (p *problem) bind(implementation blas.Float64) func() complex128 {
	method, _ := reflect.TypeOf(implementation).MethodByName(p.name)
	args := []reflect.Value{reflect.ValueOf(implementation)}
	for i, param := range p.params {
		args = append(args, p.argument(param, method.Type.In(1+i)))
	}
	return func() complex128 {
		switch results := method.Func.Call(args); {
		case len(results) == 0:
			return 0
		case results[0].CanInt():
			return complex(float64(results[0].Int()), 0)
		case results[0].CanFloat():
			return complex(results[0].Float(), 0)
		default:
			return results[0].Complex()
		}
	}
}

// try makes the call and recovers from a panic or a memory fault.
func (p *problem) try(implementation blas.Float64) (result complex128, panicked any) {
	run := p.bind(implementation)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { panicked = recover() }()
	return run(), nil
}

func (p *problem) String() string {
	var args []string
	for i, param := range p.params {
		switch v := p.argument(param, p.method.Type.In(1+i)); v.Kind() {
		case reflect.Slice:
			args = append(args, fmt.Sprintf("%s=[%d]@%d", param, v.Len(), v.Pointer()%64))
		case reflect.Uint8:
			args = append(args, fmt.Sprintf("%s=%q", param, rune(v.Uint())))
		default:
			args = append(args, fmt.Sprintf("%s=%v", param, v))
		}
	}
	return p.name + "(" + strings.Join(args, ", ") + ")"
}

// A snapshot holds the watched bytes of each operand.
type snapshot [roles][]byte

func (p *problem) snapshot() (s snapshot) {
	for name, o := range p.each {
		s[name] = bytes.Clone(o.watched)
	}
	return s
}

// differenceFrom describes the first watched element whose bits are not those in s.
func (p *problem) differenceFrom(s snapshot) error {
	for name, o := range p.each {
		if bytes.Equal(o.watched, s[name]) {
			continue
		}
		for at := 0; ; at += o.size {
			if got, want := o.watched[at:][:o.size], s[name][at:][:o.size]; !bytes.Equal(got, want) {
				return fmt.Errorf("%v[%d] has bytes %x, want %x", name, (at-margin)/o.size, got, want)
			}
		}
	}
	return nil
}

// reference returns what the call should do to its operands as they are now.
func (p *problem) reference() outcome {
	var in matrices
	for name, o := range p.each {
		in[name] = o.expand()
	}
	return p.formula(&p.call, in)
}

// A reporter is a *testing.T or a *rapid.T.
type reporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// check makes the call and compares it with the reference.
func (p *problem) check(t reporter) {
	t.Helper()
	p.expect(t, p.reference())
}

// expect makes the call, which must have the given outcome and change no other bit.
func (p *problem) expect(t reporter, want outcome) {
	t.Helper()
	allowed := p.snapshot()
	result, panicked := p.try(impl)
	if panicked != nil {
		t.Fatalf("%v panicked: %v", p, panicked)
	}
	tolerance := p.tolerance
	if p.operation == euclideanNorm && !math.IsInf(real(want.result), 0) {
		// The squares of small integers sum exactly, but the root and any scaling round.
		tolerance += 4 * p.roundoff() * real(want.result)
	}
	if !p.agree(result, want.result, tolerance) {
		t.Fatalf("%v = %v, want %v ± %g", p, result, want.result, tolerance)
	}
	for name, o := range p.each {
		if want.written[name] == nil {
			continue
		}
		row := make([]complex128, o.width())
		for r := range o.runs {
			written := o.bytesOf(r)
			o.load(row[:r.len()], written)
			for j, entry := range want.written[name].along(r) {
				got, i, j := row[j], r.i, r.first+j
				if o.realAt(i, j) {
					if entry = complex(real(entry), 0); imag(got) != 0 {
						t.Fatalf("%v: %v(%d, %d) = %v, want the real %v", p, name, i, j, got, entry)
					}
				}
				if !p.agree(got, entry, tolerance) {
					t.Fatalf("%v: %v(%d, %d) = %v, want %v ± %g", p, name, i, j, got, entry, tolerance)
				}
			}
			if o.watched != nil {
				copy(allowed[name][margin+o.index(r.i, r.first)*o.size:], written)
			}
		}
	}
	if err := p.differenceFrom(allowed); err != nil {
		t.Fatalf("%v wrote outside its output: %v", p, err)
	}
}

// agree reports whether each part of got is within tolerance of want's, or NaN like it.
func (e element) agree(got, want complex128, tolerance float64) bool {
	near := func(a, b float64) bool {
		return a == b || math.Abs(a-b) <= tolerance || math.IsNaN(a) && math.IsNaN(b)
	}
	return near(real(got), real(want)) && (!e.isComplex() || near(imag(got), imag(want)))
}
