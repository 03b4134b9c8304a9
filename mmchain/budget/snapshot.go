package budget

const noParent = -1

type account struct {
	parent            int
	limit, used       int64
	priority, waiting int
}

// snapshot is a whole tree, indexed by Budget.id. It never changes once it is published.
type snapshot struct {
	accounts []account
	ceiling  int64 // on the root's limit: what the machine allows
}

func (s *snapshot) limit(id int) int64 {
	if s.accounts[id].parent == noParent {
		return min(s.accounts[id].limit, s.ceiling)
	}
	return s.accounts[id].limit
}

func (s *snapshot) headroom(id int) int64 {
	room := Unlimited
	for ; id != noParent; id = s.accounts[id].parent {
		room = min(room, s.limit(id)-s.accounts[id].used)
	}
	return max(room, 0)
}

// add changes an account and those above it.
func (s *snapshot) add(id int, bytes int64, waiting int) {
	for ; id != noParent; id = s.accounts[id].parent {
		s.accounts[id].used += bytes
		s.accounts[id].waiting += waiting
	}
}

// outranks reports whether a request in budget a goes before an earlier one in budget b.
func (s *snapshot) outranks(a, b int) bool {
	x, y := &s.accounts[a], &s.accounts[b]
	return x.priority > y.priority || x.priority == y.priority && x.used < y.used
}
