package kernels

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ballast/ballast/internal/gen/asm"
)

// family generates one kernel.Family: the kernels of one instruction set, for all four types. The variant for Intel's
// cores has its own copy of a kernel only where the prefetches differ.
type family struct {
	asm.Target
	intel bool
}

func (f family) name() string {
	if f.intel {
		return f.Name + "Intel"
	}
	return f.Name
}

// narrow returns the family from which f takes kernels that gain nothing from 512 bits: avx2 for avx512, and otherwise
// f.
func (f family) narrow() family {
	if f.Name == asm.AVX512.Name {
		f.Target = asm.AVX2
	}
	return f
}

// uncached returns the family that f takes for vectors in main memory, unless package kernel gives a core another.
func (f family) uncached() family {
	switch {
	case f.Arch == asm.NEON.Arch:
		return family{Target: asm.NEON128}
	case f.intel:
		return family{asm.AVX128, true}
	}
	return family{Target: asm.AVX256}
}

func isUncached(t asm.Target) bool {
	return t.Name == asm.AVX128.Name || t.Name == asm.AVX256.Name || t.Name == asm.NEON128.Name
}

// listing collects assembly functions and their Go declarations.
type listing struct{ text, declarations strings.Builder }

func (l *listing) add(name, signature string, f *asm.Func) {
	l.text.WriteString(f.Text(name))
	fmt.Fprintf(&l.declarations, "\nfunc %s%s\n", name, signature)
}

func (f family) assemble(e element, signature string, emit func(builder)) *asm.Func {
	b := builder{Func: asm.NewFunc(f.Target, signature, e.lane), element: e, intel: f.intel}
	emit(b)
	b.Return()
	return b.Func
}

func (f family) write(files map[string]string) {
	var functions listing
	var table strings.Builder
	for _, e := range elements {
		fmt.Fprintf(&table, "%s: Table[%s]{\n", e.field, e.name)
		f.writeSizes(e, &table)
		f.writeKernels(e, &table, &functions)
		table.WriteString("},\n")
	}
	path := fmt.Sprintf("internal/kernel/%s_gen_%s", strings.ToLower(f.name()), f.Arch)
	files[path+".s"] = assemblyFile(f.Preamble + functions.text.String())
	files[path+".go"] = fmt.Sprintf("%spackage kernel\n\nvar %s = Family{\n%s}\n%s", constraint, f.name(), &table, &functions.declarations)
}

func (f family) writeSizes(e element, table *strings.Builder) {
	shape, ok := tiles[f.Name]
	if !ok {
		return
	}
	fmt.Fprintf(table, "TileRows: %d,\nTileCols: %d,\nvectorBytes: %d,\ntransposeSide: %d,\ndotColumns: %d,\nisAssembly: true,\n",
		shape.rows/e.parts, shape.vectors*f.Width/e.size(), f.Width, f.narrow().Width/e.size(), dotColumns(f.Target))
	fmt.Fprintf(table, "uncached: &%s.%s,\n", f.uncached().name(), e.field)
	if f.intel {
		table.WriteString("WideBlocks: true,\n")
	}
}

var elementType = regexp.MustCompile(`\bT\b`)

func (f family) writeKernels(e element, table *strings.Builder, functions *listing) {
	for _, k := range catalog(f.Target, e) {
		signature := elementType.ReplaceAllString(k.signature, e.name)
		define := func(variant int, suffix string, emit func(builder)) string {
			owner := f
			if variant < k.narrow {
				owner = f.narrow()
			}
			owner.intel = owner.intel && owner.changes(e, signature, emit)
			name := owner.name() + e.field + strings.ToUpper(k.field[:1]) + k.field[1:] + suffix
			if owner.name() == f.name() {
				functions.add(name, signature, f.assemble(e, signature, emit))
			}
			return name
		}
		if k.emit != nil {
			fmt.Fprintf(table, "%s: %s,\n", k.field, define(0, "", k.emit))
			continue
		}
		fmt.Fprintf(table, "%s: []func%s{\n", k.field, signature)
		for i, emit := range k.variants {
			fmt.Fprintf(table, "%s,\n", define(i, fmt.Sprint(i), emit))
		}
		table.WriteString("},\n")
	}
}

var prefetches = regexp.MustCompile(`\tPREFETCH.*\n`)

// changes reports whether f has its own version of a kernel. Only the prefetches may differ, since one backend must
// give the same bits on every CPU.
func (f family) changes(e element, signature string, emit func(builder)) bool {
	own, usual := f.assemble(e, signature, emit).Text(""), family{Target: f.Target}.assemble(e, signature, emit).Text("")
	if own != usual && prefetches.ReplaceAllString(own, "") != prefetches.ReplaceAllString(usual, "") {
		panic(f.name() + " changes more than the prefetches of a kernel " + signature)
	}
	return own != usual
}
