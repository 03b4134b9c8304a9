//go:build scaling

package pool

const canTrace = true
