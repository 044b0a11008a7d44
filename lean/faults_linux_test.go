package lean

import (
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
)

// settledWorker waits until one process has been the newest under this one for a while.
func settledWorker(done <-chan struct{}, spared []int) (pid int, found bool) {
	for streak := 0; streak < 10; {
		select {
		case <-done:
			return 0, false
		case <-time.After(20 * time.Millisecond):
		}
		workers := slices.DeleteFunc(testkit.Descendants(os.Getpid()), func(pid int) bool { return slices.Contains(spared, pid) })
		if len(workers) == 0 || workers[len(workers)-1] != pid {
			streak = 0
		}
		if len(workers) > 0 {
			pid, streak = workers[len(workers)-1], streak+1
		}
	}
	return pid, true
}

func TestAProofWhoseEveryWorkerIsKilledHasNoVerdict(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"fork": syscall.SIGKILL, "plain": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			cfg := settings()
			cfg.Backend, cfg.Workers, cfg.BudgetS = name, 1, 1000
			checker := open(t, cfg)
			require.NoError(t, checker.Validate(t.Context(), usual))
			workers := testkit.Descendants(os.Getpid())
			importers := workers[:len(workers)-1]

			done := make(chan struct{})
			var verdict Verdict
			var err error
			go func() {
				defer close(done)
				verdict, err = checker.Check(t.Context(), usual, endless)
			}()
			// Both tries are killed. Any later worker would be a self-test, which must get to pass.
			for range 2 {
				if pid, found := settledWorker(done, importers); found {
					require.NoError(t, syscall.Kill(pid, signal))
					importers = append(importers, pid)
				}
			}
			<-done
			assert.ErrorContains(t, err, "ended from outside", "%+v", verdict)
			assert.True(t, check(t, checker, usual, "omega").Accepted)
		})
	}
}
