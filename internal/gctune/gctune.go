// Package gctune fits the heap to short runs. It does so as it is initialised, which is before the large libraries are,
// since most runs are over in the time of a few collections.
package gctune

import (
	"runtime"
	"runtime/debug"
)

// The collector's percentage is early while the heap is small.
const early, later = 700, 170

func init() {
	debug.SetGCPercent(early)
	// A second core has nothing else to do while the libraries are initialised.
	go func() {
		askForHugePages()
		runtime.AddCleanup(new([64]byte), collectSooner, 0) // the next collection frees this
	}()
}

// collectSooner leaves alone the percentage that a worker has set by then.
func collectSooner(int) {
	if set := debug.SetGCPercent(later); set != early {
		debug.SetGCPercent(set)
	}
}
