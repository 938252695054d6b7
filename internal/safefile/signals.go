package safefile

import (
	"os"
	"os/signal"
	"syscall"
)

// Hold keeps the signals that would end the program from doing so in the middle of a write.
type Hold struct{ signals chan os.Signal }

// HoldSignals starts a hold, which lasts until Release.
func HoldSignals() Hold {
	hold := Hold{make(chan os.Signal, 1)}
	for _, ending := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(ending) { // as under nohup
			signal.Notify(hold.signals, ending)
		}
	}
	return hold
}

// Interrupted reports whether a signal has come during the hold.
func (h Hold) Interrupted() bool { return len(h.signals) > 0 }

// Release lets signals end the program again.
func (h Hold) Release() { signal.Stop(h.signals) }
