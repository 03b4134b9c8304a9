package conformance

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
)

// families describes every routine that has a vector or matrix operand.
var families = []struct {
	names     string
	params    string
	operation *operation
	structure structure // hermitian also marks the routines that conjugate a vector
	geometry  *geometry
}{
	{"Sdot Ddot Dsdot Cdotu Zdotu", "n x incX y incY", dotProduct, general, vectors},
	{"Cdotc Zdotc", "n x incX y incY", dotProduct, hermitian, vectors},
	{"Sdsdot", "n offset x incX y incY", dotProduct, general, vectors},
	{"Snrm2 Dnrm2 Scnrm2 Dznrm2", "n x incX", euclideanNorm, general, vectors},
	{"Sasum Dasum Scasum Dzasum", "n x incX", absoluteSum, general, vectors},
	{"Isamax Idamax Icamax Izamax", "n x incX", firstMaximum, general, vectors},
	{"Sswap Dswap Cswap Zswap", "n x incX y incY", swapping, general, vectors},
	{"Scopy Dcopy Ccopy Zcopy", "n x incX y incY", copying, general, vectors},
	{"Saxpy Daxpy Caxpy Zaxpy", "n alpha x incX y incY", scaledAddition, general, vectors},
	{"Sscal Dscal Cscal Zscal Csscal Zdscal", "n alpha x incX", scaling, general, vectors},
	{"Srot Drot", "n x incX y incY cos sin", rotation, general, vectors},
	{"Srotm Drotm", "n x incX y incY h", modifiedRotation, general, vectors},

	{"Sgemv Dgemv Cgemv Zgemv", "tA m n alpha a lda x incX beta y incY", matrixVector, general, rectangles},
	{"Sgbmv Dgbmv Cgbmv Zgbmv", "tA m n kL kU alpha a lda x incX beta y incY", matrixVector, general, generalBands},
	{"Ssymv Dsymv", "uplo n alpha a lda x incX beta y incY", matrixVector, symmetric, squares},
	{"Chemv Zhemv", "uplo n alpha a lda x incX beta y incY", matrixVector, hermitian, squares},
	{"Ssbmv Dsbmv", "uplo n k alpha a lda x incX beta y incY", matrixVector, symmetric, squareBands},
	{"Chbmv Zhbmv", "uplo n k alpha a lda x incX beta y incY", matrixVector, hermitian, squareBands},
	{"Sspmv Dspmv", "uplo n alpha ap x incX beta y incY", matrixVector, symmetric, squares},
	{"Chpmv Zhpmv", "uplo n alpha ap x incX beta y incY", matrixVector, hermitian, squares},
	{"Strmv Dtrmv Ctrmv Ztrmv", "uplo tA diag n a lda x incX", vectorProduct, triangular, squares},
	{"Stbmv Dtbmv Ctbmv Ztbmv", "uplo tA diag n k a lda x incX", vectorProduct, triangular, squareBands},
	{"Stpmv Dtpmv Ctpmv Ztpmv", "uplo tA diag n ap x incX", vectorProduct, triangular, squares},
	{"Strsv Dtrsv Ctrsv Ztrsv", "uplo tA diag n a lda x incX", vectorSolve, triangular, squares},
	{"Stbsv Dtbsv Ctbsv Ztbsv", "uplo tA diag n k a lda x incX", vectorSolve, triangular, squareBands},
	{"Stpsv Dtpsv Ctpsv Ztpsv", "uplo tA diag n ap x incX", vectorSolve, triangular, squares},
	{"Sger Dger Cgeru Zgeru", "m n alpha x incX y incY a lda", outerProduct, general, rectangles},
	{"Cgerc Zgerc", "m n alpha x incX y incY a lda", outerProduct, hermitian, rectangles},
	{"Ssyr Dsyr", "uplo n alpha x incX a lda", vectorUpdate, symmetric, squares},
	{"Cher Zher", "uplo n alpha x incX a lda", vectorUpdate, hermitian, squares},
	{"Sspr Dspr", "uplo n alpha x incX ap", vectorUpdate, symmetric, squares},
	{"Chpr Zhpr", "uplo n alpha x incX ap", vectorUpdate, hermitian, squares},
	{"Ssyr2 Dsyr2", "uplo n alpha x incX y incY a lda", vectorUpdate, symmetric, squares},
	{"Cher2 Zher2", "uplo n alpha x incX y incY a lda", vectorUpdate, hermitian, squares},
	{"Sspr2 Dspr2", "uplo n alpha x incX y incY ap", vectorUpdate, symmetric, squares},
	{"Chpr2 Zhpr2", "uplo n alpha x incX y incY ap", vectorUpdate, hermitian, squares},

	{"Sgemm Dgemm Cgemm Zgemm", "tA tB m n k alpha a lda b ldb beta c ldc", matrixMatrix, general, products},
	{"Ssymm Dsymm Csymm Zsymm", "side uplo m n alpha a lda b ldb beta c ldc", matrixMatrix, symmetric, sidedProducts},
	{"Chemm Zhemm", "side uplo m n alpha a lda b ldb beta c ldc", matrixMatrix, hermitian, sidedProducts},
	{"Ssyrk Dsyrk Csyrk Zsyrk", "uplo tA n k alpha a lda beta c ldc", matrixUpdate, symmetric, rankUpdates},
	{"Cherk Zherk", "uplo tA n k alpha a lda beta c ldc", matrixUpdate, hermitian, rankUpdates},
	{"Ssyr2k Dsyr2k Csyr2k Zsyr2k", "uplo tA n k alpha a lda b ldb beta c ldc", matrixUpdate, symmetric, rankUpdates},
	{"Cher2k Zher2k", "uplo tA n k alpha a lda b ldb beta c ldc", matrixUpdate, hermitian, rankUpdates},
	{"Strmm Dtrmm Ctrmm Ztrmm", "side uplo tA diag m n alpha a lda b ldb", matrixProduct, triangular, sidedProducts},
	{"Strsm Dtrsm Ctrsm Ztrsm", "side uplo tA diag m n alpha a lda b ldb", matrixSolve, triangular, sidedProducts},
}

// A routine is one method of the implementation, with its family's description.
type routine struct {
	name   string
	method reflect.Method
	params []string
	*operation
	element
	structure structure
	geometry  *geometry
}

var routines = describeRoutines()

func describeRoutines() (all []*routine) {
	for _, f := range families {
		params := strings.Fields(f.params)
		firstSlice := slices.IndexFunc(params, func(param string) bool { _, ok := sliceParams[param]; return ok })
		for name := range strings.FieldsSeq(f.names) {
			method, _ := reflect.TypeOf(impl).MethodByName(name)
			e := elementOf(method.Type.In(1 + firstSlice).Elem())
			all = append(all, &routine{name, method, params, f.operation, e, f.structure, f.geometry})
		}
	}
	return all
}

func routinesWhere(keep func(*routine) bool) []*routine {
	return slices.DeleteFunc(slices.Clone(routines), func(r *routine) bool { return !keep(r) })
}

func routinesOf(o *operation) []*routine {
	return routinesWhere(func(r *routine) bool { return r.operation == o })
}

func (r *routine) takes(param string) bool { return slices.Contains(r.params, param) }

// adjoint returns the transposition in the routine's formula.
func (r *routine) adjoint() blas.Transpose {
	if r.structure == hermitian {
		return blas.ConjTrans
	}
	return blas.Trans
}

// ignoresBackwardVector reports whether a negative increment makes the routine return at once.
func (r *routine) ignoresBackwardVector() bool { return r.geometry == vectors && !r.takes("y") }

func TestEveryMethodIsDescribed(t *testing.T) {
	type complete interface {
		blas.Float32
		blas.Float64
		blas.Complex64
		blas.Complex128
	}
	var want []string
	for method := range reflect.TypeFor[complete]().Methods() {
		want = append(want, method.Name)
	}
	got := slices.Collect(maps.Keys(rotationBuilders))
	for _, r := range routines {
		got = append(got, r.name)
	}
	slices.Sort(got)
	if len(want) != 142 || !slices.Equal(got, want) {
		t.Errorf("the tests describe %d routines:\n%v\nthe interfaces have %d:\n%v", len(got), got, len(want), want)
	}
}
