package ledger

const (
	rootID   = 0
	noParent = -1
	// pageSize is how many budgets' figures a write copies to change one of them.
	pageSize = 64
)

// figures are one budget's. The last three include the budgets under it.
type figures struct {
	parent, priority int
	limit            int64
	used             int64
	cached           int64 // the part of used that its holders would give back
	waiting          int
}

// snapshot is a whole tree. It never changes once it is published, so it can share pages with the next.
type snapshot struct {
	pages   [][]figures // by Budget.id
	room    room
	version int64 // counts the writes
}

func (s *snapshot) of(id int) *figures { return &s.pages[id/pageSize][id%pageSize] }

// limit returns a budget's own limit. ceiling, one of the figures of s.room, is a further one on the root.
func (s *snapshot) limit(id int, ceiling int64) int64 {
	if id == rootID {
		return min(s.of(id).limit, ceiling)
	}
	return s.of(id).limit
}

// headroom returns the most that a budget and all those above it have room for.
func (s *snapshot) headroom(id int, ceiling int64) int64 {
	free := Unlimited
	for ; id != noParent; id = s.of(id).parent {
		free = min(free, s.limit(id, ceiling)-s.of(id).used)
	}
	return max(free, 0)
}

// isWithin reports whether budget id is the given one, or under it.
func (s *snapshot) isWithin(id, ancestor int) bool {
	for id != noParent && id != ancestor {
		id = s.of(id).parent
	}
	return id == ancestor
}
