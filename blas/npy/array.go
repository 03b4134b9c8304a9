package npy

import (
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/internal/memory"
)

// array is one whose header has been read. Its elements come next in r.
type array struct {
	header
	r io.Reader
	// held is the bytes that follow the header, or unknown. isHeld says that they are surely there, and not only claimed.
	held   int64
	isHeld bool
	// whole is r if that can be read in any order, and otherwise nil. Its last held bytes follow the header.
	whole *io.SectionReader
	// mustEnd says that nothing may follow the elements.
	mustEnd bool

	raw []uint64 // an aligned buffer for elements that need converting
}

const unknown = -1

// chunkBytes is how much is converted at a time. It stays in a core's cache.
const chunkBytes = 128 << 10

// begin checks the array's size against the input's, and returns its dimensions as a matrix.
func (a *array) begin(e element) (rows, cols int, err error) {
	if rows, cols, err = a.dims(); err != nil {
		return 0, 0, err
	}
	const mostElements = 1 << 56 // so that no count of bytes overflows
	if rows > 0 && int64(cols) > mostElements/int64(rows) {
		return 0, 0, fmt.Errorf("%w: its header claims the shape %s", ErrTooLarge, tuple(a.shape))
	}
	switch bytes := int64(rows) * int64(cols) * int64(e.size); {
	case a.held == unknown:
	case a.held < bytes:
		return 0, 0, fmt.Errorf("%w: it is cut short: the shape %s takes %d bytes, but only %d follow the header", io.ErrUnexpectedEOF, tuple(a.shape), bytes, a.held)
	case a.held > bytes && a.mustEnd:
		return 0, 0, errTrailing
	}
	return rows, cols, nil
}

var errTrailing = fmt.Errorf("%w: more bytes follow the array; if they are further arrays, open the file and call Read for each", ErrFormat)

// end follows the last element. It makes an archive check its sum.
func (a *array) end() error {
	if !a.mustEnd {
		return nil
	}
	n, err := io.ReadFull(a.r, make([]byte, 1))
	if n > 0 {
		return errTrailing
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// fill reads dst from r, which is the array's own or a part of it.
func (d *decoder[E]) fill(a *array, r io.Reader, dst []E) error {
	if d.isVerbatim {
		return readFull(r, memory.BytesOf(dst))
	}
	for len(dst) > 0 {
		count := min(len(dst), chunkBytes/d.from.size)
		if bytes := count * d.from.size; 8*len(a.raw) < bytes {
			a.raw = make([]uint64, (bytes+7)/8)
		}
		raw := memory.BytesOf(a.raw)[:count*d.from.size]
		if err := readFull(r, raw); err != nil {
			return err
		}
		if err := d.decode(dst[:count], raw); err != nil {
			return err
		}
		dst = dst[count:]
	}
	return nil
}

// next returns the array's next rows×cols elements. Unless they are surely there, it takes memory only as they arrive: in steps that
// grow fourfold and end at the right size, so the peak is a third over that.
func (d *decoder[E]) next(a *array, rows, cols int) ([]E, error) {
	const growth = 4
	total := int64(rows) * int64(cols)
	var all []E
	for int64(len(all)) < total {
		length := total
		for !a.isHeld && length > chunkBytes/8 && length/growth > int64(len(all)) {
			length /= growth
		}
		grown, err := allocate[E](length)
		if err != nil {
			return nil, err
		}
		if err := memory.Fill(memory.BytesOf(grown), func() error { return d.fillNext(a, grown[copy(grown, all):]) }); err != nil {
			return nil, err
		}
		all = grown
	}
	return all, nil
}

// fillNext is fill from the array's own reader. Threads share a long copy from the page cache.
func (d *decoder[E]) fillNext(a *array, dst []E) error {
	bytes := memory.BytesOf(dst)
	if a.whole == nil || !d.isVerbatim || len(bytes) <= sharedBytes {
		return d.fill(a, a.r, dst)
	}
	end, err := a.whole.Seek(int64(len(bytes)), io.SeekCurrent)
	if err != nil {
		return err
	}
	var pieces errgroup.Group
	pieces.SetLimit(backend.Current().Threads)
	for from := 0; from < len(bytes); from += sharedBytes {
		piece := bytes[from:][:min(sharedBytes, len(bytes)-from)]
		pieces.Go(func() error {
			return readFull(io.NewSectionReader(a.whole, end-int64(len(bytes)-from), int64(len(piece))), piece)
		})
	}
	return pieces.Wait()
}

// sharedBytes is one thread's piece. It is long enough for a disk to spend little time seeking.
const sharedBytes = 32 << 20

// allocate turns a size that the platform cannot give into an error.
func allocate[E any](length int64) ([]E, error) {
	const addressable = min(math.MaxInt, 1<<47)
	size := int64(len(memory.BytesOf(make([]E, 1))))
	if length > addressable/size {
		return nil, fmt.Errorf("%w: %d elements do not fit in this platform's address space", ErrTooLarge, length)
	}
	if err := memory.Probe(length * size); err != nil {
		return nil, fmt.Errorf("%w: %d bytes: %w", ErrTooLarge, length*size, err)
	}
	return make([]E, length), nil
}

// all returns every element, in the file's order.
func (d *decoder[E]) all(a *array) (elements []E, err error) {
	rows, cols, err := a.begin(d.from)
	if err == nil {
		elements, err = d.next(a, rows, cols)
	}
	if err == nil {
		err = a.end()
	}
	if err != nil {
		return nil, err
	}
	return elements, nil
}

// isByColumns reports whether the order of the elements differs from a row-major matrix's.
func (a *array) isByColumns() bool {
	return a.isFortran && len(a.shape) == 2 && min(a.shape[0], a.shape[1]) > 1
}
