package httpclient

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysAndBodiesStayWithTheirOrigin(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		dump, _ := httputil.DumpRequest(r, true)
		_, _ = w.Write(dump)
	})
	home, other := httptest.NewServer(handler), httptest.NewServer(handler)
	defer home.Close()
	defer other.Close()
	ask := func(client *http.Client, method, to string) string {
		defer client.CloseIdleConnections()
		request, err := http.NewRequestWithContext(t.Context(), method, home.URL+"?key=hush&to="+to, strings.NewReader(""))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"hush"}, "X-Signature": {"hush"}, "Range": {"bytes=1-"}}
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		seen, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return fmt.Sprint(response.StatusCode, " ", string(seen))
	}
	plain := New(&http.Transport{})
	for _, client := range []*http.Client{plain, ForDownloads()} {
		assert.Contains(t, ask(client, http.MethodPost, "/near"), "Authorization: hush")
		assert.Equal(t, "307 ", ask(client, http.MethodPost, other.URL))
	}
	assert.Regexp(t, "^307 ", ask(plain, http.MethodGet, other.URL))
	followed := ask(ForDownloads(), http.MethodGet, other.URL)
	assert.Contains(t, followed, "Range: bytes=1-")
	assert.NotContains(t, followed, "hush")
	assert.False(t, SameOrigin(&url.URL{Scheme: "https", Host: "a"}, &url.URL{Scheme: "http", Host: "a"}))
}
