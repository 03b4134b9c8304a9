package memory

import "unsafe"

// Distance returns how many bytes after x's start y starts, which may be negative.
func Distance[T any](x, y []T) int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(y))) - uintptr(unsafe.Pointer(unsafe.SliceData(x))))
}

// Intersect reports whether two slices share an element, or an empty one lies within the other.
func Intersect[T any](x, y []T) bool {
	distance, size := uintptr(Distance(x, y)), unsafe.Sizeof(x[0])
	return distance < uintptr(len(x))*size || -distance < uintptr(len(y))*size
}

// InOtherColumns reports whether two blocks of one matrix with the given stride, which start at x and at y, have no
// column in common.
func InOtherColumns[T any](x []T, xCols int, y []T, yCols, stride int) bool {
	column := Distance(x, y) / int(unsafe.Sizeof(x[0])) // of y, counted from x's first
	if stride > 0 && max(column, -column) >= stride {
		column %= stride
	}
	if column < 0 {
		column += stride
	}
	return column >= xCols && stride-column >= yCols
}

// Region is the elements of a strided matrix, or of one of its triangles. The zero Region is empty.
type Region struct {
	start               unsafe.Pointer // not an integer, so that it follows a stack that moves
	rows, width, stride int            // the last two in bytes
	// A triangle's row i starts, if slope is positive, or ends, if it is negative, at byte corner + i·|slope|.
	corner, slope int
}

// RegionOf returns the elements of a rows×cols matrix that fits in data, without the padding between its rows.
func RegionOf[T any](data []T, rows, cols, stride int) Region {
	if rows == 0 || cols == 0 {
		return Region{}
	}
	if rows == 1 {
		stride = cols // any stride is allowed then, even one that overflows in bytes
	}
	size := int(unsafe.Sizeof(data[0]))
	return Region{start: unsafe.Pointer(&data[0]), rows: rows, width: cols * size, stride: stride * size}
}

// Triangle returns the upper or lower half of a square region, with or without its diagonal.
func (r Region) Triangle(upper, withDiagonal bool) Region {
	if r.rows == 0 {
		return r
	}
	size := r.width / r.rows
	if upper != withDiagonal {
		r.corner = size
	}
	if r.slope = size; !upper {
		r.slope = -size
	}
	return r
}

func (r *Region) extent() int { return (r.rows-1)*r.stride + r.width }

// row returns the bytes [from, to) of row i, counted from the region's start.
func (r *Region) row(i int) (from, to int) {
	from, to = 0, r.width
	switch {
	case r.slope > 0:
		from = r.corner + i*r.slope
	case r.slope < 0:
		to = r.corner - i*r.slope
	}
	return i*r.stride + from, i*r.stride + to
}

// Overlaps reports whether r and other share a byte. Two sets of columns of one matrix do not.
func (r Region) Overlaps(other Region) bool {
	if r.rows == 0 || other.rows == 0 {
		return false
	}
	first, second := &r, &other
	distance := uintptr(other.start) - uintptr(r.start)
	if uintptr(other.start) < uintptr(r.start) {
		first, second, distance = second, first, -distance
	}
	if distance >= uintptr(first.extent()) {
		return false
	}
	return rowsMeet(first, second, int(distance))
}

// rowsMeet walks both regions' rows in the order of their addresses. b starts so many bytes after a.
func rowsMeet(a, b *Region, distance int) bool {
	for i, j := distance/a.stride, 0; i < a.rows && j < b.rows; {
		fromA, toA := a.row(i)
		fromB, toB := b.row(j)
		fromA, toA = fromA-distance, toA-distance
		switch {
		case max(fromA, fromB) < min(toA, toB):
			return true
		case toA < toB:
			i++
		default:
			j++
		}
	}
	return false
}
