// Package guest tests that all of Ballast together behaves inside a busy Go process. It has only tests.
// The flag -soak sets how long the crowd of callers runs.
package guest
