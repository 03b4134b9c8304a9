// Package libsvm reads and writes the text format of LIBSVM, LIBLINEAR and SVMlight. Each line is one row:
//
//	label [qid:id] index:value index:value ... [# comment]
//
// Fields are separated by spaces or tabs. Indices start at 1 unless [ZeroBased] is given, and may come in
// any order but not repeat. Labels and values are finite numbers in the syntax of [strconv.ParseFloat].
// A qid is an int64, and is on every row or on none. A line with only a label is an empty row,
// and a line with only space or a comment is no row.
//
// The text is UTF-8, or UTF-16 with a byte-order mark, and may be compressed by gzip or bzip2. A line ends in LF, CRLF,
// CR or the end of the input. Reading uses all of Ballast's threads, whose number changes no result and no error.
package libsvm
