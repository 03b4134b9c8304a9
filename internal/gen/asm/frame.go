package asm

import (
	"go/ast"
	"go/parser"
	"go/types"
	"strings"
)

// frame is the place of each argument on the stack of a 64-bit machine.
type frame struct {
	offsets map[string]int
	size    int
}

func layOut(signature string) frame {
	expr, err := parser.ParseExpr("func" + signature)
	if err != nil {
		panic(err)
	}
	fn := expr.(*ast.FuncType)
	fr := frame{offsets: map[string]int{}}
	for _, field := range fn.Params.List {
		for _, name := range field.Names {
			fr.add(name.Name, types.ExprString(field.Type))
		}
	}
	if fn.Results != nil {
		fr.align(8)
		fr.add("ret", types.ExprString(fn.Results.List[0].Type))
	}
	return fr
}

func (fr *frame) add(name, typ string) {
	size := 8
	switch typ {
	case "bool":
		size = 1
	case "float32", "complex64":
		size = 4
	}
	fr.align(size)
	halves := []string{""}
	if strings.HasPrefix(typ, "complex") {
		halves = []string{"_real", "_imag"}
	}
	for _, half := range halves {
		fr.offsets[name+half] = fr.size
		fr.size += size
	}
}

func (fr *frame) align(to int) { fr.size = (fr.size + to - 1) / to * to }
