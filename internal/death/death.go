// Package death tells whether a checker's process ended of its own doing. Only then may its end
// become a verdict.
package death

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"syscall"
)

// ownSignals are those that a process brings on itself. SIGBUS is not among them: it means that a
// mapped file has been cut short, or that its disk has failed.
var ownSignals = []syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGILL, syscall.SIGFPE, syscall.SIGTRAP, syscall.SIGSYS}

// FromOutside reports whether an operator, a scheduler or the kernel ended a process.
func FromOutside(status syscall.WaitStatus) bool {
	return status.Signaled() && !slices.Contains(ownSignals, status.Signal())
}

// OutOfMemoryKills counts the processes that the kernel has killed for their memory, in any cgroup.
// It is 0 where the system does not tell.
func OutOfMemoryKills() (n int) {
	text, _ := os.ReadFile("/proc/vmstat")
	_, rest, _ := bytes.Cut(text, []byte("\noom_kill "))
	_, _ = fmt.Sscan(string(rest), &n)
	return n
}
