//go:build !race

package historytest

const seeds = fullRun
