package blas

import "github.com/ballast/ballast/internal/dense"

// square is a level 2 operand of which one triangle is stored: in full, as a band or packed.
type square struct {
	dense.Shape
	// short is the message for a slice that is too short, or empty.
	short string
}

func fullSquare(ul Uplo, n, length, lda int) square {
	checkUplo(ul)
	require(n >= 0, nLT0)
	require(lda >= max(1, n), badLdA)
	return square{dense.Triangle(ul == Upper, n, lda), unless(fits(n, n, lda, length), shortA)}
}

func bandSquare(ul Uplo, n, k, length, lda int) square {
	checkUplo(ul)
	require(n >= 0, nLT0)
	require(k >= 0, kLT0)
	require(lda > k, badLdA)
	return square{dense.BandTriangle(ul == Upper, n, k, lda), unless(fits(n, k+1, lda, length), shortA)}
}

func packedSquare(ul Uplo, n, length int) square {
	checkUplo(ul)
	require(n >= 0, nLT0)
	return square{dense.Packed(ul == Upper, n), unless(packedFits(n, length), shortAP)}
}

func unless(ok bool, message string) string {
	if ok {
		return ""
	}
	return message
}

// checkPair finishes the checks of a call with two vectors, and reports whether it has elements.
func (s *square) checkPair(lenX, incX, lenY, incY int) bool {
	checkIncrements(incX, incY)
	require(s.short == "", s.short)
	return checkPair(s.Rows, lenX, incX, lenY, incY)
}

// checkSingle finishes the checks of a call with one vector, and reports whether it has elements.
func (s *square) checkSingle(lenX, incX int) bool { return s.checkPair(lenX, incX, maxInt, 1) }

// checkTriangular is checkSingle with the flags of a triangular matrix.
func (s *square) checkTriangular(t Transpose, d Diag, lenX, incX int) bool {
	checkTranspose(t)
	checkDiag(d)
	return s.checkSingle(lenX, incX)
}
