// Package httpclient makes every HTTP client, so that there is one rule for redirects: keys and
// bodies go only to the origin that the user named. Another scheme or port is another origin.
package httpclient

import (
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const mostRedirects = 10

// New returns a client that follows a redirect only within the origin, and only if the method stays.
// It returns any other as the response. It sets the transport's proxy.
func New(transport *http.Transport) *http.Client {
	transport.Proxy = proxy
	return &http.Client{Transport: transport, CheckRedirect: stayHome}
}

// ForDownloads returns a client that also follows a GET or a HEAD to another origin, with none of the
// headers that could hold a key.
func ForDownloads() *http.Client {
	client := New(http.DefaultTransport.(*http.Transport).Clone())
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if method := via[0].Method; method != http.MethodGet && method != http.MethodHead {
			return stayHome(next, via)
		}
		if len(via) >= mostRedirects {
			return errors.New("too many redirects")
		}
		if !SameOrigin(next.URL, via[0].URL) {
			// Among the others is Referer, which has the query of the address before.
			harmless := []string{"Accept", "Accept-Encoding", "If-None-Match", "If-Range", "Range", "User-Agent"}
			maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return !slices.Contains(harmless, name) })
		}
		return nil
	}
	return client
}

func stayHome(next *http.Request, via []*http.Request) error {
	if first := via[0]; len(via) >= mostRedirects || next.Method != first.Method || !SameOrigin(next.URL, first.URL) {
		return http.ErrUseLastResponse
	}
	return nil
}

// SameOrigin reports whether two addresses have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// proxy follows the environment, except for this machine, which servers also announce as 0.0.0.0.
func proxy(req *http.Request) (*url.URL, error) {
	host := strings.ToLower(req.URL.Hostname())
	if ip := net.ParseIP(host); host == "localhost" || ip.IsLoopback() || ip.IsUnspecified() {
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}
