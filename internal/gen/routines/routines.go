// Package routines writes the glue between BLAS's one name for each type and Ballast's generic functions:
// the methods of blas.Implementation, and the table of a native library's routines.
package routines

import (
	"fmt"
	"regexp"
	"strings"
)

// instance is the meaning of T and R in a signature.
type instance struct{ element, real string }

var instances = []instance{{"float32", "float32"}, {"float64", "float64"}, {"complex64", "float32"}, {"complex128", "float64"}}

func (in instance) isComplex() bool { return in.element != in.real }

func (in instance) field() string { return strings.ToUpper(in.element[:1]) + in.element[1:] }

var (
	typeName = regexp.MustCompile(`\b[TR]\b`)
	flagType = regexp.MustCompile(`\b(Transpose|Uplo|Diag|Side)\b`)
	choice   = regexp.MustCompile(`\{(.*?)~(.*?)\}`)
)

func (in instance) spell(text string) string {
	return typeName.ReplaceAllStringFunc(text, func(name string) string {
		return map[string]string{"T": in.element, "R": in.real}[name]
	})
}

// choose reads {a~b} as a for real types and b for complex ones.
func (in instance) choose(text string) string {
	return choice.ReplaceAllString(text, map[bool]string{false: "$1", true: "$2"}[in.isComplex()])
}

// arguments passes on the parameters, with those of type R put through the format convert.
func (f family) arguments(in instance, convert string) string {
	var names []string
	for param := range strings.SplitSeq(f.params, ", ") {
		name, typ, _ := strings.Cut(param, " ")
		if typ == "R" && in.isComplex() {
			name = fmt.Sprintf(convert, name)
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// body returns or makes a call, converting a result of type R to the given type.
func (f family) body(in instance, call, realResult string) string {
	switch {
	case f.result == "":
		return call
	case f.result == "R" && in.real == "float32":
		return fmt.Sprintf("return %s(%s)", realResult, call)
	}
	return "return " + call
}

// shortcut is the start of a method that goes straight to the kernel with short vectors.
func (f family) shortcut(in instance) string {
	s, ok := shortcuts[f.function]
	if !ok {
		return ""
	}
	y := map[bool]string{false: "n, 1", true: "len(y), incY"}[strings.Contains(f.params, "y []T")]
	body := f.body(in, strings.Replace(in.choose(s.call), "k.", "kernel.Of["+in.element+"](k).", 1), "float32")
	if f.result == "" {
		body += "\nreturn"
	}
	return fmt.Sprintf("if k := registry.Ready(); k != nil && takesShortcut(n, dense.ShortLength[%s](), len(x), incX, %s)%s {\n%s\n}\n",
		in.element, y, in.choose(s.condition), body)
}

// genericSignature is that of the generic function, which takes a real factor as a T and returns a real as a float64.
func (f family) genericSignature(element string) string {
	params := flagType.ReplaceAllString(instance{element, element}.spell(f.params), "blas.$1")
	return fmt.Sprintf("func(%s) %s", params, instance{element, "float64"}.spell(f.result))
}

func (f family) field() string { return strings.ToUpper(f.function[:1]) + f.function[1:] }

// Files returns the generated Go, by path from the module's root. The methods are not inlined, because another
// package cannot see that a generic function called from inlined code lets no operand escape.
func Files() map[string]string {
	var methods, fields, tables strings.Builder
	for _, f := range families {
		if !neverNative[f.function] {
			fmt.Fprintf(&fields, "%s %s\n", f.field(), f.genericSignature("T"))
		}
	}
	for i, in := range instances {
		fmt.Fprintf(&tables, "%s: Routines[%s]{\n", in.field(), in.element)
		for _, f := range families {
			name := strings.Fields(f.methods)[i]
			if name == "-" {
				continue
			}
			fmt.Fprintf(&methods, "\n// %s %s.\n//\n//go:noinline\nfunc (Implementation) %[1]s(%[3]s) %s {\n%s%s\n}\n", name, in.choose(f.doc),
				in.spell(f.params), in.spell(f.result), f.shortcut(in), f.body(in, f.function+"("+f.arguments(in, "complex(%s, 0)")+")", "float32"))
			if !neverNative[f.function] {
				fmt.Fprintf(&tables, "%s: %s {\n%s\n},\n", f.field(), f.genericSignature(in.element),
					f.body(in, "library."+name+"("+f.arguments(in, "real(%s)")+")", "float64"))
			}
		}
		tables.WriteString("},\n")
	}
	const internal = "\"github.com/ballast/ballast/internal/"
	const imports = "import (\n" + internal + "dense\"\n" + internal + "kernel\"\n" + internal + "registry\"\n" + internal + "tuning\"\n)\n"
	const gonum = "import \"gonum.org/v1/gonum/blas\"\n\n"
	return map[string]string{
		"blas/implementation_gen.go": "package blas\n\n" + imports + methods.String(),
		"internal/native/routines_gen.go": "package native\n\n" + gonum +
			"// Routines is a library's routines for one type. One that BLAS lacks for the type is nil.\n" +
			"type Routines[T any] struct {\n" + fields.String() + "}\n",
		"internal/native/netlib_gen.go": "//go:build netlib && cgo\n\npackage native\n\n" + gonum +
			"var linked = Library{\nReal: library,\n" + tables.String() + "}\n",
	}
}
