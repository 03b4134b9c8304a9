// Package project tests the repository itself: the README's programs, the links in the manual, and the direction of
// imports. It has only tests.
package project
