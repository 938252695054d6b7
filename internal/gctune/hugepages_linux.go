package gctune

import (
	"runtime"
	"syscall"
)

// askForHugePages marks the addresses that the heap will grow into. Many systems give huge pages only to those who ask,
// and a short run otherwise spends a fifth of its time on page faults. What is never touched takes no memory.
func askForHugePages() {
	const room = 128 << 20
	_ = syscall.Madvise(make([]byte, room), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()                                                   // the heap takes the addresses back
}
