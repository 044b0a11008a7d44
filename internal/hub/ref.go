package hub

import (
	"cmp"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/proofassay/assay/internal/usage"
)

// Scheme starts the name of a dataset on the Hub.
const Scheme = "hf://"

// Ref names a dataset at a branch, tag or commit, and perhaps a file, folder or glob in it.
type Ref struct{ Repo, Revision, Path string }

var refSyntax = regexp.MustCompile(`^hf://(?:datasets/)?(\w[\w.-]*/\w[\w.-]*)(?:@(refs/(?:convert|pr)/[^/]+|[^/]+))?(?:/(.*))?$`)

// ParseRef reads hf://owner/name[@revision][/path].
func ParseRef(text string) (Ref, error) {
	if match := refSyntax.FindStringSubmatch(text); match != nil {
		revision, err := url.PathUnescape(cmp.Or(match[2], "main"))
		if err == nil && filepath.IsLocal(revision) && filepath.Clean(revision) != "." {
			return Ref{Repo: match[1], Revision: revision, Path: strings.Trim(match[3], "/")}, nil
		}
	}
	return Ref{}, usage.Errorf("%q must be hf://owner/name, then @revision and /path if you need them", text)
}

func (r Ref) String() string { return Scheme + r.Repo }

// api returns the address of an action on the revision.
func (c *Client) api(ref Ref, action string) string {
	return c.endpoint + "/api/datasets/" + ref.Repo + "/" + action + "/" + url.PathEscape(ref.Revision)
}

// folder returns a place in the dataset's part of the cache.
func (c *Client) folder(ref Ref, parts ...string) string {
	return filepath.Join(c.cache, folderName(ref), filepath.Join(parts...))
}

func folderName(ref Ref) string { return "datasets--" + strings.ReplaceAll(ref.Repo, "/", "--") }
