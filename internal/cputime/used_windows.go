package cputime

import (
	"syscall"
	"time"
)

// used is how long this process has run on any core.
func used() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	return ticks(kernel) + ticks(user)
}

func ticks(count syscall.Filetime) time.Duration {
	return time.Duration(int64(count.HighDateTime)<<32|int64(count.LowDateTime)) * 100 * time.Nanosecond
}
