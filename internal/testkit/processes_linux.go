package testkit

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
)

// Processes lists the living processes for which wanted holds.
func Processes(wanted func(pid int) bool) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && wanted(pid) && Alive(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Children lists the living children of some processes.
func Children(parents ...int) []int {
	return Processes(func(pid int) bool {
		_, parent := stateOf(pid)
		return slices.Contains(parents, parent)
	})
}

// Descendants lists the living processes under pid, each before its own.
func Descendants(pid int) (found []int) {
	for _, child := range Children(pid) {
		found = append(append(found, child), Descendants(child)...)
	}
	return found
}

// Alive reports whether a process has yet to end.
func Alive(pid int) bool {
	state, _ := stateOf(pid)
	return state != "Z"
}

// stateOf returns the state and parent of a process. One that is gone is a zombie with no parent.
func stateOf(pid int) (state string, parent int) {
	state = "Z"
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent)
	return state, parent
}
