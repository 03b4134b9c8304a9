package kernels

import (
	"fmt"
	"strings"

	"github.com/ballast/ballast/internal/gen/asm"
)

// addLimits generates, for one architecture, the loops with which bench/internal/limits measures the machine's peak
// arithmetic rate and memory bandwidth.
func addLimits(files map[string]string, targets ...asm.Target) {
	var functions listing
	var table strings.Builder
	for _, t := range targets {
		define := func(name, signature string, emit func(builder)) string {
			functions.add(t.Name+name, signature, family{Target: t}.assemble(elements[1], signature, emit))
			return t.Name + name
		}
		sums := t.Vecs - 2
		fmt.Fprintf(&table, "%q: {\nflopsPerStep: %d,\nmultiplyAdd: %s,\nread: map[int]func(int, *float64, int){\n",
			t.Name, 2*sums*t.Width/8, define("MultiplyAdd", "(steps int)", multiplyAdd(sums)))
		for _, streams := range []int{1, 4, 8} {
			fmt.Fprintf(&table, "%d: %s,\n", streams, define(fmt.Sprint("Read", streams), "(n int, x *float64, stride int)", read(streams)))
		}
		table.WriteString("},\n},\n")
	}
	path := "bench/internal/limits/loops_gen_" + targets[0].Arch
	files[path+".s"] = assemblyFile(functions.text.String())
	files[path+".go"] = fmt.Sprintf("%spackage limits\n\nvar assembly = map[string]loops{\n%s}\n%s", constraint, &table, &functions.declarations)
}

// multiplyAdd runs fused multiply-adds on count independent sums, so that none waits for another's result.
func multiplyAdd(count int) func(builder) {
	return func(b builder) {
		sums, x, y := b.Zeros(count), b.constant(1.0/3), b.constant(1.0/7)
		b.Consume(b.IntArg("steps"), 1, func() {
			for _, sum := range sums {
				b.Do(asm.MulAdd, sum, x, y)
			}
		})
	}
}

// read loads n elements from each of several streams, which start stride elements apart, and discards them.
func read(streams int) func(builder) {
	return func(b builder) {
		n, stride, pointers := b.IntArg("n"), b.strideArg("stride"), []asm.Reg{b.IntArg("x")}
		for i := 1; i < streams; i++ {
			pointers = append(pointers, b.Reg())
			b.AddInt(pointers[i], pointers[i-1], stride)
		}
		b.sweep(n, cacheLine/b.Width, pointers, func(s step) {
			for _, p := range pointers {
				s.prefetch(p, 4*cacheLine)
				s.Scope(func() { s.load(p) })
			}
		})
	}
}
