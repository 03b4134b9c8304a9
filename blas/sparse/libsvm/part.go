package libsvm

import (
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/textfile"
)

// PartRows is [FileRows] for one of several readers, such as the ranks of a job, which between them get every row once.
// part counts from 0.
//
// A reader takes the lines that start in its equal share of the bytes, and reads no others unless it must number a bad
// line. Compressed and UTF-16 files cannot be read from the middle: each reader parses all of one, and the rows are
// dealt out in turn. A pipe is an error. Rows are checked for having a qid only against others that their reader parses.
func PartRows[T blas.Float](path string, part, parts int, options ...Option) iter.Seq2[Row[T], error] {
	return routinesFor[T]().partRows(path, part, parts, options)
}

func partRows[T blas.Float](path string, part, parts int, options []Option) iter.Seq2[Row[T], error] {
	if part == 0 && parts == 1 {
		return fileRows[T](path, options)
	}
	return func(yield func(Row[T], error) bool) {
		if err := eachRowOfPart(path, part, parts, options, yield); err != nil {
			yield(Row[T]{}, err)
		}
	}
}

func eachRowOfPart[T blas.Float](path string, part, parts int, options []Option, yield func(Row[T], error) bool) error {
	c, err := newConfig(options)
	if err != nil {
		return err
	}
	if part < 0 || part >= parts {
		return fmt.Errorf("libsvm: there is no part %d of %d, counting from 0", part, parts)
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() { // opening a pipe could wait for ever
		return fmt.Errorf("%s: libsvm: %w: only a regular file can be read in parts", path, errors.ErrUnsupported)
	}
	_, err = textfile.Load(path, func(file *os.File) (none struct{}, _ error) {
		switch plain, err := textfile.IsPlain(file); {
		case err != nil:
			return none, err
		case !plain:
			dealt := -1
			return none, eachRow(file, options, func(row Row[T], err error) bool {
				dealt = (dealt + 1) % parts
				return dealt != part || yield(row, err)
			})
		}
		own, err := c.text.Cut(file, info.Size(), part, parts)
		if err != nil {
			return none, err
		}
		return none, renumber(eachRow(own.Reader(), options, yield), own)
	})
	return err
}

// renumber converts the line number in a [*ParseError] from one within the reader's own part to one within the file.
func renumber(fault error, own textfile.Part) error {
	parse, ok := errors.AsType[*ParseError](fault)
	if !ok {
		return fault
	}
	line, err := own.LineInFile(parse.Line)
	if err != nil {
		return fmt.Errorf("libsvm: %w; its line could not be numbered: %w", parse.Err, err)
	}
	return &ParseError{Line: line, Err: parse.Err}
}
