// Package cputime limits work by the processor time that it gets, so that a busy machine gives the same results as an idle one.
package cputime

import "time"

// AfterFunc calls a function once the process has had the processor for so long, unless stop is called first.
// It also lets that time pass on the clock, because on many cores the two differ.
func AfterFunc(limit time.Duration, call func()) (stop func()) {
	start, stopped := used(), make(chan struct{})
	go func() {
		for left := limit; left > 0; left = limit - (used() - start) {
			select {
			case <-stopped:
				return
			case <-time.After(left):
			}
		}
		call()
	}()
	return func() { close(stopped) }
}
