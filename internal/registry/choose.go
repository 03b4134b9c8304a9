package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/native"
)

// The kinds of problem. Package backend documents them.
var (
	ErrUnknown         = errors.New("unknown backend")
	ErrUnavailable     = errors.New("backend unavailable")
	ErrProbeFailed     = errors.New("backend failed its probe")
	ErrAlreadySelected = errors.New("a backend is already selected")
	ErrBadThreads      = errors.New("bad thread count")
)

// bestGo is the choice that means the first Go backend that works.
const bestGo = "go"

// candidate has a family or a library, or else says why it is missing.
type candidate struct {
	name    string
	family  *kernel.Family
	library *native.Library
	missing string
}

func (c candidate) probe() error {
	if c.library != nil {
		return c.library.Probe()
	}
	return c.family.Probe()
}

// compiledIn lists the candidates, best first.
func compiledIn() []candidate {
	netlib := candidate{name: "netlib"}
	netlib.library, netlib.missing = native.Linked()
	all := []candidate{netlib}
	for _, set := range kernel.InstructionSets() {
		all = append(all, candidate{name: set.Name, family: set.Family, missing: set.Missing})
	}
	return all
}

// choose takes the first of the choices that works, and otherwise the first candidate that does.
// The last candidate is taken even if it fails, since a caller must have something to run.
func choose(all []candidate, requested, fromEnvironment string) *Selection {
	s := &Selection{requested: requested}
	goBackends := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.name == "netlib" })
	firstWorking := func(list []candidate) candidate {
		for _, c := range list {
			if s.accepts(c, false) {
				return c
			}
		}
		return list[len(list)-1]
	}
	pick := func() candidate {
		for _, name := range []string{requested, fromEnvironment} {
			switch i := slices.IndexFunc(all, func(c candidate) bool { return c.name == name }); {
			case name == "":
			case name == bestGo:
				return firstWorking(goBackends)
			case i < 0:
				s.reject(name, ErrUnknown, "the choices are "+choices(all))
			case s.accepts(all[i], true):
				return all[i]
			}
		}
		return firstWorking(all)
	}
	chosen := pick()
	s.Name, s.Native = chosen.name, chosen.library
	if chosen.library != nil {
		chosen = firstWorking(goBackends)
	}
	s.Kernels, s.Family, s.sparing = chosen.name, chosen.family, chosen.family.Sparing()
	return s
}

func choices(all []candidate) string {
	names := []string{bestGo}
	for _, c := range all {
		names = append(names, c.name)
	}
	return strings.Join(names, ", ")
}

// accepts reports whether c works, and notes why if not. A missing candidate is an error only if it was asked for.
func (s *Selection) accepts(c candidate, asked bool) bool {
	switch {
	case s.hasSkipped(c.name):
	case c.missing != "" && asked:
		s.reject(c.name, ErrUnavailable, c.missing)
	case c.missing != "":
		s.Skipped = append(s.Skipped, Skip{c.name, c.missing})
	default:
		err := c.probe()
		if err == nil {
			return true
		}
		s.reject(c.name, ErrProbeFailed, err.Error())
	}
	return false
}

func (s *Selection) hasSkipped(name string) bool {
	return slices.ContainsFunc(s.Skipped, func(skip Skip) bool { return skip.Name == name })
}

func (s *Selection) reject(name string, kind error, reason string) {
	if !s.hasSkipped(name) {
		s.Skipped = append(s.Skipped, Skip{name, fmt.Sprintf("%v: %s", kind, reason)})
		s.Err = errors.Join(s.Err, fmt.Errorf("backend: %q: %w: %s", name, kind, reason))
	}
}
