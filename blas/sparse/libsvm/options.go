package libsvm

// An Option changes how a file is read.
type Option func(*config)

type config struct {
	firstIndex   int64 // the index that means column 0
	maxLineBytes int   // bounds the memory spent on input that has no line ends
}

func newConfig(options []Option) config {
	c := config{firstIndex: 1, maxLineBytes: 256 << 20}
	for _, option := range options {
		option(&c)
	}
	return c
}

// ZeroBased says that the file's indices start at 0, as scikit-learn writes them by default.
// The base is never guessed, because a zero-based file need not use its first column.
func ZeroBased() Option {
	return func(c *config) { c.firstIndex = 0 }
}
