//go:build !scaling

package pool

const canTrace = false
