package routines

// family is a generic function of package blas, and the methods that it serves.
// In params and result, T is the element type and R its real type.
type family struct {
	function string
	methods  string // for float32, float64, complex64 and complex128; "-" where there is none
	params   string
	result   string
	doc      string // follows the method's name
}

const (
	x         = "x []T, incX int"
	xy        = x + ", y []T, incY int"
	xBetaY    = x + ", beta T, y []T, incY int"
	a         = "a []T, lda int"
	ab        = a + ", b []T, ldb int"
	c         = "c []T, ldc int"
	triangle  = "ul Uplo, tA Transpose, d Diag, "
	hermitian = "{symmetric~Hermitian}"
	size      = "{|x[i]|~|re x[i]| + |im x[i]|}"
)

var families = []family{
	{"dot", "Sdot Ddot Cdotu Zdotu", "n int, " + xy, "T", "returns Σ x[i]·y[i]"},
	{"dotc", "- - Cdotc Zdotc", "n int, " + xy, "T", "returns Σ conj(x[i])·y[i]"},
	{"nrm2", "Snrm2 Dnrm2 Scnrm2 Dznrm2", "n int, " + x, "R", "returns √Σ|x[i]|², or 0 if incX is negative"},
	{"asum", "Sasum Dasum Scasum Dzasum", "n int, " + x, "R", "returns Σ " + size + ", or 0 if incX is negative"},
	{
		"iamax", "Isamax Idamax Icamax Izamax", "n int, " + x, "int",
		"returns the first i with the greatest " + size + ", or −1 if n is 0 or incX is negative",
	},
	{"swap", "Sswap Dswap Cswap Zswap", "n int, " + xy, "", "exchanges x and y"},
	{"copyVector", "Scopy Dcopy Ccopy Zcopy", "n int, " + xy, "", "sets y = x"},
	{"axpy", "Saxpy Daxpy Caxpy Zaxpy", "n int, alpha T, " + xy, "", "sets y += alpha·x"},
	{"scal", "Sscal Dscal Cscal Zscal", "n int, alpha T, " + x, "", "sets x = alpha·x, unless incX is negative"},
	{"scalReal", "- - Csscal Zdscal", "n int, alpha R, " + x, "", "sets x = alpha·x, unless incX is negative"},
	{"rot", "Srot Drot - -", "n int, " + xy + ", c, s T", "", "sets x, y = c·x + s·y, c·y − s·x"},

	{
		"gemv", "Sgemv Dgemv Cgemv Zgemv", "tA Transpose, m, n int, alpha T, " + a + ", " + xBetaY, "",
		"sets y = alpha·op(A)·x + beta·y, for an m×n A",
	},
	{
		"gbmv", "Sgbmv Dgbmv Cgbmv Zgbmv", "tA Transpose, m, n, kL, kU int, alpha T, " + a + ", " + xBetaY, "",
		"sets y = alpha·op(A)·x + beta·y, for an m×n band A with kL sub- and kU superdiagonals",
	},
	{
		"hemv", "Ssymv Dsymv Chemv Zhemv", "ul Uplo, n int, alpha T, " + a + ", " + xBetaY, "",
		"sets y = alpha·A·x + beta·y, for a " + hermitian + " A",
	},
	{
		"hbmv", "Ssbmv Dsbmv Chbmv Zhbmv", "ul Uplo, n, k int, alpha T, " + a + ", " + xBetaY, "",
		"sets y = alpha·A·x + beta·y, for a " + hermitian + " band A with k off-diagonals on each side",
	},
	{
		"hpmv", "Sspmv Dspmv Chpmv Zhpmv", "ul Uplo, n int, alpha T, ap []T, " + xBetaY, "",
		"sets y = alpha·A·x + beta·y, for a packed " + hermitian + " A",
	},
	{"trmv", "Strmv Dtrmv Ctrmv Ztrmv", triangle + "n int, " + a + ", " + x, "", "sets x = op(A)·x, for a triangular A"},
	{
		"tbmv", "Stbmv Dtbmv Ctbmv Ztbmv", triangle + "n, k int, " + a + ", " + x, "",
		"sets x = op(A)·x, for a triangular band A with k off-diagonals",
	},
	{"tpmv", "Stpmv Dtpmv Ctpmv Ztpmv", triangle + "n int, ap []T, " + x, "", "sets x = op(A)·x, for a packed triangular A"},
	{"trsv", "Strsv Dtrsv Ctrsv Ztrsv", triangle + "n int, " + a + ", " + x, "", "sets x = op(A)⁻¹·x, for a triangular A"},
	{
		"tbsv", "Stbsv Dtbsv Ctbsv Ztbsv", triangle + "n, k int, " + a + ", " + x, "",
		"sets x = op(A)⁻¹·x, for a triangular band A with k off-diagonals",
	},
	{"tpsv", "Stpsv Dtpsv Ctpsv Ztpsv", triangle + "n int, ap []T, " + x, "", "sets x = op(A)⁻¹·x, for a packed triangular A"},
	{"ger", "Sger Dger Cgeru Zgeru", "m, n int, alpha T, " + xy + ", " + a, "", "sets A += alpha·x·yᵀ, for an m×n A"},
	{"gerc", "- - Cgerc Zgerc", "m, n int, alpha T, " + xy + ", " + a, "", "sets A += alpha·x·yᴴ, for an m×n A"},
	{
		"her", "Ssyr Dsyr Cher Zher", "ul Uplo, n int, alpha R, " + x + ", " + a, "",
		"sets A += alpha·x·x{ᵀ~ᴴ}, for a " + hermitian + " A",
	},
	{
		"hpr", "Sspr Dspr Chpr Zhpr", "ul Uplo, n int, alpha R, " + x + ", ap []T", "",
		"sets A += alpha·x·x{ᵀ~ᴴ}, for a packed " + hermitian + " A",
	},
	{
		"her2", "Ssyr2 Dsyr2 Cher2 Zher2", "ul Uplo, n int, alpha T, " + xy + ", " + a, "",
		"sets A += {alpha·x·yᵀ + alpha·y·xᵀ~alpha·x·yᴴ + conj(alpha)·y·xᴴ}, for a " + hermitian + " A",
	},
	{
		"hpr2", "Sspr2 Dspr2 Chpr2 Zhpr2", "ul Uplo, n int, alpha T, " + xy + ", ap []T", "",
		"sets A += {alpha·x·yᵀ + alpha·y·xᵀ~alpha·x·yᴴ + conj(alpha)·y·xᴴ}, for a packed " + hermitian + " A",
	},

	{
		"gemm", "Sgemm Dgemm Cgemm Zgemm", "tA, tB Transpose, m, n, k int, alpha T, " + ab + ", beta T, " + c, "",
		"sets C = alpha·op(A)·op(B) + beta·C, for an m×k op(A) and a k×n op(B)",
	},
	{
		"symm", "Ssymm Dsymm Csymm Zsymm", "s Side, ul Uplo, m, n int, alpha T, " + ab + ", beta T, " + c, "",
		"sets the m×n C = alpha·A·B + beta·C (Left) or alpha·B·A + beta·C (Right), for a symmetric A",
	},
	{
		"hemm", "- - Chemm Zhemm", "s Side, ul Uplo, m, n int, alpha T, " + ab + ", beta T, " + c, "",
		"sets the m×n C = alpha·A·B + beta·C (Left) or alpha·B·A + beta·C (Right), for a Hermitian A",
	},
	{
		"syrk", "Ssyrk Dsyrk Csyrk Zsyrk", "ul Uplo, t Transpose, n, k int, alpha T, " + a + ", beta T, " + c, "",
		"sets one triangle of C = alpha·op(A)·op(A)ᵀ + beta·C, for an n×k op(A)",
	},
	{
		"herk", "- - Cherk Zherk", "ul Uplo, t Transpose, n, k int, alpha R, " + a + ", beta R, " + c, "",
		"sets one triangle of C = alpha·op(A)·op(A)ᴴ + beta·C, for an n×k op(A)",
	},
	{
		"syr2k", "Ssyr2k Dsyr2k Csyr2k Zsyr2k", "ul Uplo, t Transpose, n, k int, alpha T, " + ab + ", beta T, " + c, "",
		"sets one triangle of C = alpha·op(A)·op(B)ᵀ + alpha·op(B)·op(A)ᵀ + beta·C, for n×k op(A) and op(B)",
	},
	{
		"her2k", "- - Cher2k Zher2k", "ul Uplo, t Transpose, n, k int, alpha T, " + ab + ", beta R, " + c, "",
		"sets one triangle of C = alpha·op(A)·op(B)ᴴ + conj(alpha)·op(B)·op(A)ᴴ + beta·C, for n×k op(A) and op(B)",
	},
	{
		"trmm", "Strmm Dtrmm Ctrmm Ztrmm", "s Side, " + triangle + "m, n int, alpha T, " + ab, "",
		"sets the m×n B = alpha·op(A)·B (Left) or alpha·B·op(A) (Right), for a triangular A",
	},
	{
		"trsm", "Strsm Dtrsm Ctrsm Ztrsm", "s Side, " + triangle + "m, n int, alpha T, " + ab, "",
		"sets the m×n B = alpha·op(A)⁻¹·B (Left) or alpha·B·op(A)⁻¹ (Right), for a triangular A",
	},
}

// neverNative are the families that run in Go under netlib too. Package blas says why.
var neverNative = map[string]bool{"nrm2": true, "iamax": true}

// shortcuts are the level 1 families' calls for short, contiguous vectors, and what else they require.
var shortcuts = map[string]struct{ call, condition string }{
	"dot":        {"k.Dot(x[:n], y)", ""},
	"dotc":       {"k.DotConj(x[:n], y)", ""},
	"nrm2":       {"dense.Nrm2From(k.SumSquares(x[:n]), n, x, 1)", ""},
	"asum":       {"k.SumAbs(x[:n])", ""},
	"iamax":      {"k.IndexOfMax(x[:n])", " && n <= tuning.SearchLength && x[0] == x[0]"},
	"swap":       {"k.Swap(x[:n], y)", ""},
	"copyVector": {"copy(y[:n], x[:n])", ""},
	"axpy":       {"k.Axpy(alpha, x[:n], y)", " && alpha != 0"},
	"scal":       {"k.Scal(alpha, x[:n])", " && {alpha != 0 && alpha != 1~imag(alpha) != 0}"},
	"scalReal":   {"k.ScalReal(complex(alpha, 0), x[:n])", " && alpha != 0 && alpha != 1"},
	"rot":        {"k.Rotate(x[:n], y, c, s, -s, c)", ""},
}
