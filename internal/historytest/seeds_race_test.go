//go:build race

package historytest

// The race detector makes a history about ten times as slow.
const seeds = 15
