package sandbox

import (
	"os"
	"syscall"

	"github.com/proofassay/assay/internal/scratch"
)

// openHost runs programs with no isolation.
type openHost struct{}

func (openHost) scratch(int64) (string, func() error, error) {
	dir, err := scratch.New("")
	if err != nil {
		return "", nil, err
	}
	return dir.Path, dir.Remove, nil
}

func (openHost) full() bool                       { return false }
func (openHost) give(*os.File) error              { return nil }
func (openHost) attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// The kernel's limit would count all of the user's processes.
func (openHost) processLimit(int) string { return ":" }

func (openHost) members(shell int) []int { return []int{shell} }
