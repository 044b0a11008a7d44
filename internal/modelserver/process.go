package modelserver

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/proofassay/assay/internal/redact"
)

// guardScript reads a process group's id, waits for its input to end, and then stops the group. The
// input ends when Assay closes it or dies, so an orderly stop and a SIGKILL take the same path.
const guardScript = `trap '' HUP INT TERM USR1
read -r group || exit 0
read -r _
for signal in TERM KILL; do
	kill -s $signal -- "-$group" || exit 0
	tenths=0
	while [ $((tenths += 1)) -le 150 ]; do
		sleep 0.1
		kill -s 0 -- "-$group" || exit 0
	done
done`

// process is a server with its guard.
type process struct {
	guard     *exec.Cmd
	lifeline  io.Closer
	group     int
	exited    chan struct{}
	exitState string
}

// start runs a server in a process group of its own. The guard keeps the held files open until the
// group is gone. The log gets the server's output without the secrets, and is closed after it.
func start(words []string, log *os.File, secrets redact.Secrets, held []*os.File) (_ *process, err error) {
	defer func() {
		if err != nil {
			_ = log.Close()
		}
	}()
	guard := exec.Command("/bin/sh", "-c", guardScript, "assay-server-guard")
	guard.SysProcAttr, guard.ExtraFiles = &syscall.SysProcAttr{Setpgid: true}, held
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, err
	}
	output := secrets.Writer(log)
	server := exec.Command(words[0], words[1:]...)
	server.WaitDelay = time.Second // its children may hold the output open
	server.SysProcAttr, server.Stdout, server.Stderr = &syscall.SysProcAttr{Setpgid: true}, output, output
	if err := server.Start(); err != nil {
		_ = lifeline.Close()
		_ = guard.Wait()
		return nil, err
	}
	_, _ = fmt.Fprintln(lifeline, server.Process.Pid) // stop copes with a guard that is gone
	p := &process{guard: guard, lifeline: lifeline, group: server.Process.Pid, exited: make(chan struct{})}
	go func() {
		_ = server.Wait()
		_ = output.Close()
		_ = log.Close()
		p.exitState = server.ProcessState.String()
		close(p.exited)
	}()
	return p, nil
}

// stop returns once the server and its children are gone.
func (p *process) stop() {
	_ = p.lifeline.Close()
	if p.guard.Wait() != nil {
		_ = syscall.Kill(-p.group, syscall.SIGKILL)
	}
	<-p.exited
}
