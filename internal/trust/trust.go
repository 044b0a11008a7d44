// Package trust remembers the servers and Lean projects that the user has named. A run directory may
// be someone else's, so only these are taken from one: a server gets the user's key, and a project's
// lakefile is a program. The marks are in the cache, and without them the user is asked again.
package trust

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/proofassay/assay/internal/cachedir"
	"github.com/proofassay/assay/internal/redact"
)

// Grant notes addresses or absolute paths as the user's own choice.
func Grant(names ...string) {
	for _, name := range names {
		if path, err := mark(name); err == nil && os.MkdirAll(filepath.Dir(path), 0o777) == nil {
			_ = os.WriteFile(path, nil, 0o666)
		}
	}
}

// Granted reports whether the user has named each of them before.
func Granted(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		path, err := mark(name)
		if err == nil {
			_, err = os.Stat(path)
		}
		return err != nil
	})
}

// mark is for each user apart, since several may share a cache.
func mark(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = redact.URL(name)
	}
	return cachedir.Path(fmt.Sprint("trusted-", os.Getuid()), fmt.Sprintf("%x", sha256.Sum256([]byte(name))))
}
