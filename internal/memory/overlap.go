package memory

import "unsafe"

// Region is the bytes of a strided matrix on the heap. The zero Region is empty.
type Region struct{ start, rows, width, stride uintptr }

// RegionOf returns the elements of a rows×cols matrix, without the padding between its rows.
func RegionOf[T any](data []T, rows, cols, stride int) Region {
	if rows == 0 || cols == 0 {
		return Region{}
	}
	if rows == 1 || stride == cols {
		rows, cols, stride = 1, rows*cols, rows*cols
	}
	size := unsafe.Sizeof(data[0])
	return Region{uintptr(unsafe.Pointer(&data[0])), uintptr(rows), uintptr(cols) * size, uintptr(stride) * size}
}

func (r Region) end() uintptr { return r.start + (r.rows-1)*r.stride + r.width }

// Overlaps reports whether r and other share a byte. Two sets of columns of one matrix do not.
func (r Region) Overlaps(other Region) bool {
	if r.rows == 0 || other.rows == 0 || r.end() <= other.start || other.end() <= r.start {
		return false
	}
	for i := range r.rows {
		from := r.start + i*r.stride
		// The only row of other to try is the first that ends after from.
		row := uintptr(0)
		if from >= other.start+other.width {
			row = (from-other.start-other.width)/other.stride + 1
		}
		if row < other.rows && other.start+row*other.stride < from+r.width {
			return true
		}
	}
	return false
}

// Intersect reports whether two non-empty slices share an element.
func Intersect[T any](x, y []T) bool {
	address := func(element *T) uintptr { return uintptr(unsafe.Pointer(element)) }
	return address(&x[0]) <= address(&y[len(y)-1]) && address(&y[0]) <= address(&x[len(x)-1])
}
