package asm

import (
	"fmt"
	"strings"
)

// Func is one assembly function being written.
type Func struct {
	Machine
	Target
	// Lane is the size in bytes, 4 or 8, of the numbers that vector operations work on. With Width equal to Lane, the
	// operations are scalar.
	Lane int

	frame  frame
	body   strings.Builder
	labels int
	inUse  registers

	usesVectors bool
}

type registers struct{ ints, vecs int }

// NewFunc starts a function with the given Go signature, such as "(n int, x *float64) float64".
func NewFunc(t Target, signature string, lane int) *Func {
	f := &Func{Target: t, Lane: lane, frame: layOut(signature)}
	f.Machine = t.machine(f)
	return f
}

// Text returns the finished function under the given name.
func (f *Func) Text(name string) string {
	return fmt.Sprintf("\nTEXT ·%s(SB), NOSPLIT, $0-%d\n%s", name, f.frame.size, f.body.String())
}

func (f *Func) emit(format string, args ...any) {
	fmt.Fprintf(&f.body, "\t"+format+"\n", args...)
}

// Arg returns the address of an argument, or of the result "ret". The halves of a complex one end in _real and _imag.
func (f *Func) Arg(name string) Addr {
	offset, ok := f.frame.offsets[name]
	if !ok {
		panic("asm: no argument " + name)
	}
	return Addr{Arg: name, Offset: offset}
}

// Reg takes a free integer register.
func (f *Func) Reg() Reg {
	f.inUse.ints++
	return f.regs[f.inUse.ints-1]
}

// IntArg loads an integer or pointer argument into a free register.
func (f *Func) IntArg(name string) Reg {
	r := f.Reg()
	f.LoadInt(r, f.Arg(name), 8)
	return r
}

// Vec takes a free vector register.
func (f *Func) Vec() Vec {
	if f.inUse.vecs == f.Vecs {
		panic("asm: out of vector registers on " + f.Name)
	}
	f.usesVectors = true
	f.inUse.vecs++
	return Vec(f.inUse.vecs - 1)
}

// Zeros takes n free vector registers and clears them.
func (f *Func) Zeros(n int) []Vec {
	vs := make([]Vec, n)
	for i := range vs {
		vs[i] = f.Vec()
		f.Zero(vs[i])
	}
	return vs
}

// Scope runs body and then frees the registers that it took.
func (f *Func) Scope(body func()) {
	before := f.inUse
	body()
	f.inUse = before
}

// NewLabel returns a label that is yet to be placed.
func (f *Func) NewLabel(role string) Label {
	f.labels++
	return Label(fmt.Sprint(role, f.labels))
}

// Place puts a label at the next instruction.
func (f *Func) Place(l Label) { fmt.Fprintf(&f.body, "%s:\n", l) }

// Consume emits: for n >= step { body; n -= step }.
func (f *Func) Consume(n Reg, step int, body func()) {
	f.Unless(n, Less, step, func() { f.Repeat(n, step, body) })
}

// Repeat is Consume for an n that is known to be at least step.
func (f *Func) Repeat(n Reg, step int, body func()) {
	loop := f.NewLabel("loop")
	f.Place(loop)
	f.Scope(body)
	f.AddConst(n, -step)
	f.BranchConst(n, AtLeast, step, loop)
}

// Unless emits: if !(a c b) { body }.
func (f *Func) Unless(a Reg, c Cond, b int, body func()) {
	skip := f.NewLabel("skip")
	f.BranchConst(a, c, b, skip)
	f.Scope(body)
	f.Place(skip)
}

// UnlessLess emits: if a >= b { body }.
func (f *Func) UnlessLess(a, b Reg, body func()) {
	skip := f.NewLabel("skip")
	f.Branch(a, Less, b, skip)
	f.Scope(body)
	f.Place(skip)
}

// Count emits: for ; i < end; i += step { body }.
func (f *Func) Count(i, end Reg, step int, body func()) {
	loop, done := f.NewLabel("count"), f.NewLabel("done")
	f.Branch(i, AtLeast, end, done)
	f.Place(loop)
	f.Scope(body)
	f.AddConst(i, step)
	f.Branch(i, Less, end, loop)
	f.Place(done)
}

// IfSet emits: if a&(1<<bit) != 0 { body }.
func (f *Func) IfSet(a Reg, bit int, body func()) {
	skip := f.NewLabel("skip")
	f.BranchIfClear(a, bit, skip)
	f.Scope(body)
	f.Place(skip)
}

// Narrowed runs body in a Scope, with vectors of at most so many bytes. Writing to such a vector clears the upper part
// of its register.
func (f *Func) Narrowed(bytes int, body func()) {
	width := f.Width
	f.Width = min(width, bytes)
	f.Scope(body)
	f.Width = width
}

// CopyOf takes a free integer register and gives it the value of src.
func (f *Func) CopyOf(src Reg) Reg {
	r := f.Reg()
	f.MoveInt(r, src)
	return r
}

// If emits: if flag { then } else { otherwise }, for a bool argument. Either may be nil.
func (f *Func) If(flag string, then, otherwise func()) {
	other, done := f.NewLabel("else"), f.NewLabel("done")
	if then == nil {
		f.BranchFlag(f.Arg(flag), NotEqual, done)
	} else {
		f.BranchFlag(f.Arg(flag), Equal, other)
	}
	if then != nil {
		f.Scope(then)
		if otherwise != nil {
			f.Jump(done)
		}
	}
	f.Place(other)
	if otherwise != nil {
		f.Scope(otherwise)
	}
	f.Place(done)
}
