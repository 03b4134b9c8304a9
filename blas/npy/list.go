package npy

import "io"

// Info describes an array, as its header does.
type Info struct {
	// Name is empty for a .npy file.
	Name string
	// Type is NumPy's code, such as "<f8"; or "structured".
	Type  string
	Shape []int
	// ByColumns says that it is in Fortran order, and has several rows and columns.
	ByColumns bool
}

// List describes the arrays in r, which holds a .npy file or an .npz archive, without reading their elements.
// A sparse matrix shows as its parts, among them "format", "shape" and "data".
func List(r io.Reader, options ...Option) ([]Info, error) { return list(fromReader(r, options)) }

// ListFile is [List] on the file at path.
func ListFile(path string, options ...Option) ([]Info, error) { return list(fromPath(path, options)) }

func list(in input) (all []Info, err error) {
	err = in(func(s *source) error {
		a, z, err := s.open()
		if err != nil {
			return err
		}
		if z == nil {
			all = []Info{{"", a.descr, a.shape, a.isByColumns()}}
			return nil
		}
		for _, name := range z.names {
			if err := z.withMember(name, func(a *array) error { all = append(all, Info{name, a.descr, a.shape, a.isByColumns()}); return nil }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
