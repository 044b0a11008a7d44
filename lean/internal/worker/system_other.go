//go:build !linux

package worker

import (
	"syscall"
	"time"
)

// CanFork says whether this system has fork servers.
const CanFork = false

func compilerAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// idleShare cannot tell waiting from working here, so it takes a twentyfold load to trip the backstop.
func idleShare(_ int, interval time.Duration) time.Duration { return interval / 20 }

func sandboxFilter() []int { return nil }
