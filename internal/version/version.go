// Package version says which build of Assay this is.
package version

import (
	"regexp"
	"runtime/debug"
	"slices"
)

// Release is also the version of the Python package.
const Release = "0.1.0"

const module = "github.com/proofassay/assay"

// commit is set by the Makefile.
var commit string

// String returns the release with the start of the commit, if that is known: 0.1.0+1a2b3c4d5e6f.
func String() string {
	if commit != "" {
		return Release + "+" + commit
	}
	info, _ := debug.ReadBuildInfo()
	return describe(info)
}

// pseudoVersion is the version of a module that was fetched at a commit with no tag.
var pseudoVersion = regexp.MustCompile(`[-.]\d{14}-([0-9a-f]{12})$`)

func describe(info *debug.BuildInfo) string {
	if info == nil {
		return Release
	}
	stamps := map[string]string{}
	for _, setting := range info.Settings {
		stamps[setting.Key] = setting.Value
	}
	// In a program that only imports Assay, the stamps are that program's.
	if revision := stamps["vcs.revision"]; revision != "" && info.Main.Path == module {
		text := Release + "+" + revision[:min(12, len(revision))]
		if stamps["vcs.modified"] == "true" {
			text += ".modified"
		}
		return text
	}
	for _, built := range append(slices.Clone(info.Deps), &info.Main) {
		if match := pseudoVersion.FindStringSubmatch(built.Version); match != nil && built.Path == module && built.Replace == nil {
			return Release + "+" + match[1]
		}
	}
	return Release
}
