package asm

import "fmt"

// amd64Regs leaves out the frame pointer, R15 (which dynamic linking overwrites) and amd64Temp.
var amd64Regs = []Reg{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13"}

// amd64Temp is scratch within a single Machine operation. Go keeps the current goroutine in R14, but the wrapper
// through which it calls assembly restores that.
const amd64Temp = "R14"

// amd64 is the integer half of both x86 machines.
type amd64 struct{ *Func }

func (amd64) addr(a Addr) string {
	switch {
	case a.Arg != "":
		return fmt.Sprintf("%s+%d(FP)", a.Arg, a.Offset)
	case a.Index != "":
		return fmt.Sprintf("%d(%s)(%s*%d)", a.Offset, a.Base, a.Index, a.Scale)
	}
	return fmt.Sprintf("%d(%s)", a.Offset, a.Base)
}

func (m amd64) LoadInt(dst Reg, src Addr, bytes int) {
	m.emit("%s %s, %s", map[int]string{1: "MOVBQZX", 2: "MOVWQZX", 4: "MOVL", 8: "MOVQ"}[bytes], m.addr(src), dst)
}

func (m amd64) StoreInt(dst Addr, src Reg, bytes int) {
	m.emit("%s %s, %s", map[int]string{1: "MOVB", 8: "MOVQ"}[bytes], src, m.addr(dst))
}

func (m amd64) Truncate(dst, src Reg, bytes int) {
	m.emit("%s %s, %s", map[int]string{1: "MOVBLZX", 2: "MOVWLZX"}[bytes], src, dst)
}

func (m amd64) SetInt(dst Reg, value int)    { m.emit("MOVQ $%d, %s", value, dst) }
func (m amd64) MoveInt(dst, src Reg)         { m.emit("MOVQ %s, %s", src, dst) }
func (m amd64) AddConst(dst Reg, value int)  { m.emit("ADDQ $%d, %s", value, dst) }
func (m amd64) ShiftLeft(dst Reg, bits int)  { m.emit("SHLQ $%d, %s", bits, dst) }
func (m amd64) ShiftRight(dst Reg, bits int) { m.emit("SHRQ $%d, %s", bits, dst) }
func (m amd64) SubInt(dst, src Reg)          { m.emit("SUBQ %s, %s", src, dst) }
func (m amd64) AndConst(dst Reg, value int)  { m.emit("ANDQ $%d, %s", value, dst) }
func (m amd64) Jump(to Label)                { m.emit("JMP %s", to) }
func (m amd64) Prefetch(src Addr)            { m.emit("PREFETCHT0 %s", m.addr(src)) }
func (m amd64) PrefetchFar(src Addr)         { m.emit("PREFETCHT1 %s", m.addr(src)) }
func (m amd64) Goroutine(dst Reg)            { m.emit("MOVQ (TLS), %s", dst) }

func (m amd64) AddInt(dst, a, b Reg) {
	if dst == a {
		m.emit("ADDQ %s, %s", b, dst)
		return
	}
	m.emit("LEAQ (%s)(%s*1), %s", a, b, dst)
}

func (m amd64) MulIntFrom(dst Reg, by Addr) { m.emit("IMULQ %s, %s", m.addr(by), dst) }

var amd64Jumps = map[Cond]string{Equal: "JEQ", NotEqual: "JNE", Less: "JLT", AtLeast: "JGE", Above: "JHI", NotBelow: "JCC"}

func (m amd64) Branch(a Reg, c Cond, b Reg, to Label) {
	m.emit("CMPQ %s, %s", a, b)
	m.emit("%s %s", amd64Jumps[c], to)
}

func (m amd64) BranchConst(a Reg, c Cond, b int, to Label) {
	m.emit("CMPQ %s, $%d", a, b)
	m.emit("%s %s", amd64Jumps[c], to)
}

func (m amd64) BranchFlag(src Addr, c Cond, to Label) {
	m.emit("CMPB %s, $0", m.addr(src))
	m.emit("%s %s", amd64Jumps[c], to)
}

func (m amd64) BranchIfClear(a Reg, bit int, to Label) {
	m.emit("TESTQ $%d, %s", 1<<bit, a)
	m.emit("JEQ %s", to)
}

func (m amd64) KeepGreater(best, bestAt, value, at Reg) {
	m.emit("CMPQ %s, %s", best, value)
	m.emit("CMOVQCS %s, %s", value, best)
	m.emit("CMOVQCS %s, %s", at, bestAt)
}

// Return first clears the upper halves of the vector registers, because leaving them set would slow Go's SSE code. A
// function that used no vector register skips that AVX instruction, and so runs on any x86.
func (m amd64) Return() {
	if m.usesVectors {
		m.emit("VZEROUPPER")
	}
	m.emit("RET")
}

// Vendor returns a function that gives the first eight letters of the name of an x86 CPU's maker.
func Vendor(name string) string {
	f := NewFunc(AVX2, "() uint64", 8)
	f.SetInt("AX", 0)
	f.emit("CPUID")
	f.ShiftLeft("DX", 32)
	f.AddInt("DX", "DX", "BX")
	f.StoreInt(f.Arg("ret"), "DX", 8)
	f.Return()
	return f.Text(name)
}

// Signature returns a function that gives an x86 CPU's family and model, as CPUID's first leaf encodes them.
func Signature(name string) string {
	f := NewFunc(AVX2, "() uint64", 8)
	f.SetInt("AX", 1)
	f.emit("CPUID")
	f.StoreInt(f.Arg("ret"), "AX", 8)
	f.Return()
	return f.Text(name)
}
