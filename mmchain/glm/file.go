package glm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/diskfile"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/mmchain/plan"
)

// MarshalJSON implements [json.Marshaler], in the format of docs/models.md. Every number is exact.
func (m Model[T]) MarshalJSON() ([]byte, error) { return routinesFor[T]().encode(&m) }

// UnmarshalJSON implements [json.Unmarshaler]. A float32 model can be read as float64, but not the reverse, which would round.
// Its errors match [ErrModel], and leave m as it was.
func (m *Model[T]) UnmarshalJSON(text []byte) error { return routinesFor[T]().decode(m, text) }

// Save writes the model's JSON to path. Whatever happens, the file is either as it was, or the whole new one.
func (m *Model[T]) Save(path string) error { return routinesFor[T]().save(m, path) }

// Load reads a file that Save wrote.
func Load[T blas.Float](path string) (*Model[T], error) { return routinesFor[T]().load(path) }

const formatName, formatVersion = "ballast-glm", 1

// heading is the part of a stored model that every version has.
type heading struct {
	Format  string       `json:"format"`
	Version int          `json:"version"`
	Element plan.Element `json:"element"`
}

// stored is version 1.
type stored[T blas.Float] struct {
	heading
	Family     Family  `json:"family"`
	Lambda     float64 `json:"lambda"`
	Classes    []T     `json:"classes,omitempty"`
	Intercepts []T     `json:"intercepts"`
	// Coefficients has a list for each intercept, with a number for each column of X.
	Coefficients [][]T `json:"coefficients"`
}

func encode[T blas.Float](m *Model[T]) (_ []byte, err error) {
	defer nameError(&err)
	if err := checkModel(m); err != nil {
		return nil, err
	}
	s := stored[T]{heading{formatName, formatVersion, operand.Element[T]()}, m.Family, m.Lambda, m.Classes, m.Intercepts, nil}
	for c := range m.Intercepts {
		list := make([]T, m.Coefficients.Rows)
		for j := range list {
			list[j] = m.Coefficients.Row(j)[c]
		}
		s.Coefficients = append(s.Coefficients, list)
	}
	text, err := json.Marshal(s)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotFinite, err)
	}
	return text, nil
}

func decode[T blas.Float](m *Model[T], text []byte) (err error) {
	defer nameError(&err)
	return decodeInto(m, text)
}

func decodeInto[T blas.Float](m *Model[T], text []byte) (err error) {
	var h heading
	var read *Model[T]
	switch err = json.Unmarshal(text, &h); {
	case err != nil:
	case h.Format != formatName:
		err = fmt.Errorf("its format is %q, and not %q", h.Format, formatName)
	case h.Version != formatVersion:
		err = fmt.Errorf("its version is %d, and this Ballast reads version %d", h.Version, formatVersion)
	case bytes.Contains(text, []byte("null")): // which package json would take for a zero
		err = errors.New("it has a null")
	case h.Element == plan.Float32:
		read, err = decodeAs[float32, T](text)
	case h.Element == operand.Element[T]():
		read, err = decodeAs[T, T](text)
	default:
		err = fmt.Errorf("it holds %q, which cannot be read as %s", string(h.Element), operand.Element[T]())
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrModel, err)
	}
	if err := checkModel(read); err != nil {
		return err
	}
	*m = *read
	return nil
}

// decodeAs reads the numbers in the type that they were written in, which T holds exactly.
func decodeAs[Written, T blas.Float](text []byte) (*Model[T], error) {
	var s stored[Written]
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, err
	}
	width := len(s.Coefficients)
	if width == 0 || slices.ContainsFunc(s.Coefficients, func(list []Written) bool { return len(list) != len(s.Coefficients[0]) }) {
		return nil, fmt.Errorf("its %d lists of coefficients are missing or differ in length", width)
	}
	convert := func(from []Written) (to []T) {
		for _, value := range from {
			to = append(to, T(value))
		}
		return to
	}
	n := len(s.Coefficients[0])
	w := inside.Compact(n, width, make([]T, n*width))
	for c, list := range s.Coefficients {
		for j, value := range list {
			w.Row(j)[c] = T(value)
		}
	}
	return &Model[T]{s.Family, s.Lambda, convert(s.Classes), w, convert(s.Intercepts)}, nil
}

func save[T blas.Float](m *Model[T], path string) error {
	text, err := encode(m)
	if err != nil {
		return err
	}
	if err := diskfile.Replace(path, func(w io.Writer) error {
		_, err := w.Write(append(text, '\n'))
		return err
	}); err != nil {
		return fmt.Errorf("glm: saving %s: %w", path, err)
	}
	return nil
}

func load[T blas.Float](path string) (_ *Model[T], err error) {
	defer nameError(&err)
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	// An editor or a shell may have saved it again with a byte order mark, or as UTF-16.
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	m := new(Model[T])
	if err == nil {
		err = decodeInto(m, text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}
