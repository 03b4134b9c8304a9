package lapack

import (
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/strided"
)

// Implementation is gonum's lapack.Float64, with the same storage, arguments and panics. The methods that are listed here
// are Ballast's, and the embedded value supplies the rest. docs/lapack.md says which those are.
//
// A method with an ok result returns false if its input has a NaN or an infinity, or its result overflows. Ballast brings
// its own working memory, so the least lwork is as fast as any.
type Implementation struct{ gonum.Implementation }

var _ lapack.Float64 = Implementation{}

// Install makes gonum use Ballast's BLAS and LAPACK. It sets gonum's unsynchronised globals, so call it before other
// goroutines use gonum. It does not select a backend.
func Install() {
	blas.Install()
	lapack64.Use(Implementation{})
}

func kernels() *kernel.Set[float64] { return registry.SparingKernels[float64]() }

// gonum's messages, for a caller's mistakes.
const (
	badDiag       = "lapack: bad Diag"
	badEVJob      = "lapack: bad EVJob"
	badLeftEVJob  = "lapack: bad LeftEVJob"
	badRightEVJob = "lapack: bad RightEVJob"
	badSVDJob     = "lapack: bad SVDJob"
	badLdU        = "lapack: bad leading dimension of U"
	badLdVL       = "lapack: bad leading dimension of VL"
	badLdVR       = "lapack: bad leading dimension of VR"
	badLdVT       = "lapack: bad leading dimension of VT"
	badLenWi      = "lapack: bad length of wi"
	badLenWr      = "lapack: bad length of wr"
	noOverwrite   = "dgesvd: not coded for overwrite"
	shortS        = "lapack: insufficient length of s"
	shortU        = "lapack: insufficient length of u"
	shortVL       = "lapack: insufficient length of vl"
	shortVR       = "lapack: insufficient length of vr"
	shortVT       = "lapack: insufficient length of vt"
	shortW        = "lapack: insufficient length of w"
	badNorm       = "lapack: bad Norm"
	badSide       = "lapack: bad Side"
	badTrans      = "lapack: bad Trans"
	badUplo       = "lapack: bad Uplo"
	badJpvt       = "lapack: bad element of jpvt"
	badLWork      = "lapack: insufficient declared workspace length"
	badLdA        = "lapack: bad leading dimension of A"
	badLdB        = "lapack: bad leading dimension of B"
	badLdC        = "lapack: bad leading dimension of C"
	badLenIpiv    = "lapack: bad length of ipiv"
	badLenJpvt    = "lapack: bad length of jpvt"
	badLenTau     = "lapack: bad length of tau"
	kGTM          = "lapack: k > m"
	kGTN          = "lapack: k > n"
	kLT0          = "lapack: k < 0"
	mLT0          = "lapack: m < 0"
	nGTM          = "lapack: n > m"
	nLT0          = "lapack: n < 0"
	nLTM          = "lapack: n < m"
	nrhsLT0       = "lapack: nrhs < 0"
	negANorm      = "lapack: anorm < 0"
	shortA        = "lapack: insufficient length of a"
	shortAB       = "lapack: insufficient length of ab"
	shortB        = "lapack: insufficient length of b"
	shortC        = "lapack: insufficient length of c"
	shortIWork    = "lapack: insufficient length of iwork"
	shortTau      = "lapack: insufficient length of tau"
	shortWork     = "lapack: insufficient length of work"
)

// badIpiv is Ballast's own. gonum fails part of the way through, with an index out of range.
const badIpiv = "lapack: bad element of ipiv"

func require(holds bool, message string) {
	if !holds {
		panic(message)
	}
}

// operand returns an m×n matrix, or panics with the message if a is too short for it.
func operand(m, n int, a []float64, lda int, message string) factor.Block[float64] {
	require(strided.Fits(m, n, lda, len(a)), message)
	return factor.BlockOf(a, lda)
}

func requireDimensions(m, n, lda int) {
	require(m >= 0, mLT0)
	requireOrder(n, lda)
}

func requireOrder(n, lda int) {
	require(n >= 0, nLT0)
	require(lda >= max(1, n), badLdA)
}

// requireSystem checks the dimensions of an A with n columns, and of its right-hand sides.
func requireSystem(n, nrhs, lda, ldb int) {
	require(n >= 0, nLT0)
	require(nrhs >= 0, nrhsLT0)
	require(lda >= max(1, n), badLdA)
	require(ldb >= max(1, nrhs), badLdB)
}

func requireTranspose(t blas.Transpose) {
	require(t == blas.NoTrans || t == blas.Trans || t == blas.ConjTrans, badTrans)
}

func isUpper(uplo blas.Uplo) bool {
	require(uplo == blas.Upper || uplo == blas.Lower, badUplo)
	return uplo == blas.Upper
}

func formOf(uplo blas.Uplo, diag blas.Diag) (form factor.Form) {
	if isUpper(uplo) {
		form = factor.Upper
	}
	if require(diag == blas.Unit || diag == blas.NonUnit, badDiag); diag == blas.Unit {
		form |= factor.Unit
	}
	return form
}

// hasWork checks a workspace that must have the least length, and sets work[0] to the length to ask for. It reports whether
// there is work to do, which there is not for an empty problem, or for a query, with lwork = −1.
func hasWork(work []float64, lwork, least int, isEmpty bool) bool {
	require(lwork >= max(1, least) || lwork == -1, badLWork)
	require(len(work) >= max(1, lwork), shortWork)
	// Callers may take a few rows off the answer, or use it for another routine, so it leaves some room.
	if work[0] = float64(4 * max(1, least)); isEmpty {
		work[0] = float64(max(1, least))
	}
	return !isEmpty && lwork != -1
}
