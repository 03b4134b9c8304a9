// Package mtx reads and writes Matrix Market files:
//
//	%%MatrixMarket matrix coordinate real general
//	% comments
//	rows columns entries
//	row column value
//	...
//
// A coordinate file lists entries in any order, with indices from 1, and repeated entries are summed in that order.
// An array file has no count of entries, and lists one value a line, column after column. Values are real, integer
// or pattern, which has none and means 1. A symmetric or skew-symmetric file holds one triangle, and is read as the
// whole matrix. A hermitian file of such values is symmetric. Complex values give [ErrComplex].
//
// Real values have the syntax of [strconv.ParseFloat], which includes infinities and NaN.
// Integer values must be exact in the element type, and below 2⁵³ in magnitude.
//
// The text is UTF-8, or UTF-16 with a byte-order mark, and may be compressed by gzip or bzip2. A line ends in LF, CRLF,
// CR or the end of the input. Reading uses all of Ballast's threads, whose number changes no result and no error.
package mtx
