package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

var analyzer = &analysis.Analyzer{
	Name:     "fusion",
	Doc:      "report arithmetic whose result depends on whether the compiler fuses a·b + c",
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

// exact lists, by package, the functions whose every bit is defined by IEEE 754.
var exact = map[string][]string{
	"math": {
		"Abs", "Ceil", "Copysign", "FMA", "Float32bits", "Float32frombits", "Float64bits", "Float64frombits", "Floor", "Frexp",
		"Ilogb", "Inf", "IsInf", "IsNaN", "Ldexp", "Logb", "Max", "Min", "Mod", "Modf", "NaN", "Nextafter", "Nextafter32",
		"Remainder", "Round", "RoundToEven", "Signbit", "Sqrt", "Trunc",
	},
	"math/cmplx": {"Conj", "Inf", "IsInf", "IsNaN", "NaN"},
}

func run(pass *analysis.Pass) (any, error) {
	for file := range pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root().Children() {
		if strings.HasSuffix(pass.Fset.File(file.Node().Pos()).Name(), "_test.go") {
			continue
		}
		c := checker{Pass: pass, excused: excusedLines(pass.Fset, file.Node().(*ast.File))}
		for at := range file.Preorder((*ast.BinaryExpr)(nil), (*ast.AssignStmt)(nil), (*ast.Ident)(nil)) {
			c.check(at)
		}
	}
	return nil, nil
}

func excusedLines(files *token.FileSet, file *ast.File) (lines []int) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "// fusion: ") {
				lines = append(lines, files.Position(comment.Pos()).Line)
			}
		}
	}
	return lines
}

// checker checks one file.
type checker struct {
	*analysis.Pass
	excused   []int
	following []*types.Var // the variables through which a product has come so far
}

func (c checker) check(at inspector.Cursor) {
	switch node := at.Node().(type) {
	case *ast.Ident:
		if f, ok := c.TypesInfo.Uses[node].(*types.Func); ok && f.Pkg() != nil {
			if names, listed := exact[f.Pkg().Path()]; listed && !slices.Contains(names, f.Name()) {
				c.report(node, f.FullName()+" is not exact, and differs between CPUs")
			}
		}
	case *ast.AssignStmt:
		op := map[token.Token]token.Token{token.MUL_ASSIGN: token.MUL, token.QUO_ASSIGN: token.QUO}[node.Tok]
		if c.isRealProduct(node, op, node.Lhs[0], node.Rhs[0]) && !c.isNeverSummed(at, node.Lhs[0]) {
			c.report(node, "the product may be fused with a later sum: write x = T(x * y)")
		}
	case *ast.BinaryExpr:
		isConstant := c.TypesInfo.Types[node].Value != nil
		if !isConstant && c.isRealProduct(node, node.Op, node, node.Y) && !c.isRounded(at) {
			name := types.TypeString(c.TypesInfo.TypeOf(node), types.RelativeTo(c.Pkg))
			c.report(node, "the product may be fused with a sum: write "+name+"(…) around it", analysis.SuggestedFix{
				Message: "Round the product",
				TextEdits: []analysis.TextEdit{
					{Pos: node.Pos(), End: node.Pos(), NewText: []byte(name + "(")},
					{Pos: node.End(), End: node.End(), NewText: []byte(")")},
				},
			})
		}
	}
}

// isRealProduct reports whether an operation is one. A complex product or quotient is a fault wherever it stands, so
// it reports those itself.
func (c checker) isRealProduct(node ast.Node, op token.Token, result, right ast.Expr) bool {
	if op != token.MUL && op != token.QUO {
		return false
	}
	kinds := kindsOf(c.TypesInfo.TypeOf(result))
	if kinds&types.IsComplex != 0 {
		c.report(node, "the complex operator "+op.String()+" hides sums of products: use scalar.Mul or scalar.Div")
		return false
	}
	return kinds&types.IsFloat != 0 && (op == token.MUL || isPowerOfTwo(c.TypesInfo.Types[right].Value))
}

// isRounded reports whether a product's value is rounded before any sum can see it.
func (c checker) isRounded(product inspector.Cursor) bool {
	switch user := product.Parent().Node().(type) {
	case *ast.ParenExpr:
		return c.isRounded(product.Parent())
	case *ast.UnaryExpr:
		return user.Op != token.AND && c.isRounded(product.Parent())
	case *ast.BinaryExpr:
		return user.Op != token.ADD && user.Op != token.SUB
	case *ast.AssignStmt:
		switch i := slices.Index(user.Rhs, product.Node().(ast.Expr)); user.Tok {
		case token.DEFINE, token.ASSIGN:
			return i < 0 || c.isNeverSummed(product, user.Lhs[i])
		default:
			return user.Tok == token.MUL_ASSIGN || user.Tok == token.QUO_ASSIGN
		}
	case *ast.CallExpr:
		switch callee := typeutil.Callee(c.TypesInfo, user).(type) {
		case *types.Builtin:
			return callee.Name() == "min" || callee.Name() == "max"
		case *types.Func:
			return callee.Pkg() != nil && callee.Pkg().Path() == "math"
		}
		target := c.TypesInfo.Types[user.Fun]
		return target.IsType() && kindsOf(target.Type)&types.IsNumeric != 0
	}
	return false
}

// isNeverSummed reports whether the target of an assignment is a local variable that no sum can see.
func (c checker) isNeverSummed(at inspector.Cursor, target ast.Expr) bool {
	name, _ := target.(*ast.Ident)
	variable, _ := c.TypesInfo.ObjectOf(name).(*types.Var)
	if variable == nil || variable.Kind() != types.LocalVar && variable.Kind() != types.ParamVar || slices.Contains(c.following, variable) {
		return false
	}
	c.following = append(c.following, variable)
	for file := range at.Enclosing((*ast.File)(nil)) {
		for use := range file.Preorder((*ast.Ident)(nil)) {
			if c.TypesInfo.Uses[use.Node().(*ast.Ident)] == variable && !c.isRounded(use) {
				return false
			}
		}
	}
	return true
}

func (c checker) report(node ast.Node, message string, fixes ...analysis.SuggestedFix) {
	if !slices.Contains(c.excused, c.Fset.Position(node.Pos()).Line) {
		c.Report(analysis.Diagnostic{Pos: node.Pos(), End: node.End(), Message: message, SuggestedFixes: fixes})
	}
}

// kindsOf returns the properties of a basic type, or those of all the types that a type parameter allows.
func kindsOf(t types.Type) (kinds types.BasicInfo) {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			kinds |= kindsOf(embedded)
		}
	case *types.Union:
		for term := range t.Terms() {
			kinds |= kindsOf(term.Type())
		}
	}
	return kinds
}

func isPowerOfTwo(value constant.Value) bool {
	if value == nil {
		return false
	}
	number, _ := constant.Float64Val(constant.ToFloat(value))
	fraction, _ := math.Frexp(number)
	return math.Abs(fraction) == 0.5
}
