package asm

import (
	"fmt"
	"math/bits"
)

// arm64Regs leaves out what the linker, the platform and Go reserve, and the two registers below.
var arm64Regs = []Reg{"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

const (
	arm64Temp Reg = "R19" // scratch within a single Machine operation
	arm64Mask Reg = "R20" // the count of masked lanes
)

// arm64 is the integer half of the NEON machine.
type arm64 struct{ *Func }

// addr returns the assembler's operand for an access of the given size at a. If no addressing mode fits, it first emits
// an addition of the base and the index into the temporary register.
func (m arm64) addr(a Addr, bytes int) string {
	switch {
	case a.Arg != "":
		return fmt.Sprintf("%s+%d(FP)", a.Arg, a.Offset)
	case a.Index == "":
		return fmt.Sprintf("%d(%s)", a.Offset, a.Base)
	case a.Offset == 0 && bytes <= 8 && a.Scale == 1:
		return fmt.Sprintf("(%s)(%s)", a.Base, a.Index)
	case a.Offset == 0 && bytes <= 8 && a.Scale == bytes:
		return fmt.Sprintf("(%s)(%s<<%d)", a.Base, a.Index, log2(bytes))
	}
	m.emit("ADD %s<<%d, %s, %s", a.Index, log2(a.Scale), a.Base, arm64Temp)
	return fmt.Sprintf("%d(%s)", a.Offset, arm64Temp)
}

// pointer returns a register that holds the address a, for instructions that take no offset. It may use the temporary
// one.
func (m arm64) pointer(a Addr) Reg {
	if a.Index != "" {
		m.emit("ADD %s<<%d, %s, %s", a.Index, log2(a.Scale), a.Base, arm64Temp)
		a.Base = arm64Temp
	}
	if a.Offset == 0 {
		return a.Base
	}
	m.emit("ADD $%d, %s, %s", a.Offset, a.Base, arm64Temp)
	return arm64Temp
}

func log2(n int) int { return bits.TrailingZeros(uint(n)) }

func (m arm64) LoadInt(dst Reg, src Addr, bytes int) {
	m.emit("%s %s, %s", map[int]string{1: "MOVBU", 2: "MOVHU", 4: "MOVWU", 8: "MOVD"}[bytes], m.addr(src, bytes), dst)
}

func (m arm64) StoreInt(dst Addr, src Reg, bytes int) {
	m.emit("%s %s, %s", map[int]string{1: "MOVB", 8: "MOVD"}[bytes], src, m.addr(dst, bytes))
}

func (m arm64) Truncate(dst, src Reg, bytes int) { m.emit("UBFX $0, %s, $%d, %s", src, 8*bytes, dst) }

func (m arm64) SetInt(dst Reg, value int)    { m.emit("MOVD $%d, %s", value, dst) }
func (m arm64) MoveInt(dst, src Reg)         { m.emit("MOVD %s, %s", src, dst) }
func (m arm64) AddInt(dst, a, b Reg)         { m.emit("ADD %s, %s, %s", b, a, dst) }
func (m arm64) ShiftLeft(dst Reg, bits int)  { m.emit("LSL $%d, %s", bits, dst) }
func (m arm64) ShiftRight(dst Reg, bits int) { m.emit("LSR $%d, %s", bits, dst) }
func (m arm64) SubInt(dst, src Reg)          { m.emit("SUB %s, %s", src, dst) }
func (m arm64) AndConst(dst Reg, value int)  { m.emit("AND $%d, %s", value, dst) }
func (m arm64) Jump(to Label)                { m.emit("B %s", to) }
func (m arm64) Prefetch(src Addr)            { m.emit("PRFM (%s), PLDL1KEEP", m.pointer(src)) }
func (m arm64) PrefetchFar(src Addr)         { m.emit("PRFM (%s), PLDL2KEEP", m.pointer(src)) }
func (m arm64) Goroutine(dst Reg)            { m.emit("MOVD g, %s", dst) }
func (m arm64) Return()                      { m.emit("RET") }

func (m arm64) AddConst(dst Reg, value int) {
	if value < 0 {
		m.emit("SUB $%d, %s", -value, dst)
		return
	}
	m.emit("ADD $%d, %s", value, dst)
}

func (m arm64) MulIntFrom(dst Reg, by Addr) {
	m.LoadInt(arm64Temp, by, 8)
	m.emit("MUL %s, %s", arm64Temp, dst)
}

var arm64Jumps = map[Cond]string{Equal: "BEQ", NotEqual: "BNE", Less: "BLT", AtLeast: "BGE", Above: "BHI", NotBelow: "BHS"}

func (m arm64) Branch(a Reg, c Cond, b Reg, to Label) {
	m.emit("CMP %s, %s", b, a)
	m.emit("%s %s", arm64Jumps[c], to)
}

func (m arm64) BranchConst(a Reg, c Cond, b int, to Label) {
	m.emit("CMP $%d, %s", b, a)
	m.emit("%s %s", arm64Jumps[c], to)
}

func (m arm64) BranchFlag(src Addr, c Cond, to Label) {
	m.LoadInt(arm64Temp, src, 1)
	m.BranchConst(arm64Temp, c, 0, to)
}

func (m arm64) BranchIfClear(a Reg, bit int, to Label) { m.emit("TBZ $%d, %s, %s", bit, a, to) }

func (m arm64) KeepGreater(best, bestAt, value, at Reg) {
	m.emit("CMP %s, %s", best, value)
	m.emit("CSEL HI, %s, %s, %[2]s", value, best)
	m.emit("CSEL HI, %s, %s, %[2]s", at, bestAt)
}
