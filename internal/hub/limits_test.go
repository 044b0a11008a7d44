package hub

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/proofassay/assay/internal/testkit"
)

func TestAHubThatNeverStops(t *testing.T) {
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for block, err := strings.Repeat(" ", 1<<16), error(nil); err == nil; {
			_, err = io.WriteString(w, block)
		}
	}
	for _, c := range []struct {
		route  string
		answer http.HandlerFunc
		want   string
	}{
		{"/tree/", endless, "it is larger than 64 MiB"},
		{"/resolve/", endless, "x.jsonl: the server sent more than the 2 bytes that the Hub lists"},
		{"/tree/", func(w http.ResponseWriter, r *http.Request) {
			page, _ := strconv.Atoi(r.FormValue("page"))
			w.Header().Set("Link", fmt.Sprintf(`<%s?page=%d>; rel="next"`, r.URL.Path, page+1))
			_, _ = io.WriteString(w, "[]")
		}, "hf://a/b: the list of its files goes on past"},
	} {
		t.Run(c.want, func(t *testing.T) {
			server := testkit.NewHub(t)
			server.Put("a/b", map[string]string{"x.jsonl": "{}"})
			server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				taken := strings.Contains(r.URL.Path, c.route)
				if taken {
					c.answer(w, r)
				}
				return taken
			})
			_, err := get(t, "hf://a/b", "x.jsonl")
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestACardIsHeldToTheLimitsOfYAML(t *testing.T) {
	_, err := Card("---\nconfigs: &a [*a]\n---\n").Configs()
	assert.ErrorContains(t, err, "the front matter of README.md: line 1: nested more")
}
