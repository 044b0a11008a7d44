package script

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/proofassay/assay/internal/httpclient"
	"github.com/proofassay/assay/internal/limit"
	"github.com/proofassay/assay/internal/redact"
	"github.com/proofassay/assay/internal/usage"
)

const (
	// remoteWorkers is the number of requests in flight, unless lean.workers is set.
	remoteWorkers  = 8
	maxOutputBytes = 64 << 20
	attempts       = 5
	firstPause     = 100 * time.Millisecond
	// queueing is how long a server may keep a request waiting.
	queueing = 10 * time.Minute
)

// server takes JSON at one address.
type server struct {
	address *url.URL
	key     string
	secrets redact.Secrets
	client  *http.Client
}

func newServer(address, route, key string) (*server, error) {
	if !strings.ContainsAny(address, "/@?") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, usage.Errorf("lean.url: the address is not of the form http://HOST:PORT")
	}
	parsed.Path = strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), route) + route
	client := httpclient.New(&http.Transport{MaxIdleConnsPerHost: 1024, IdleConnTimeout: time.Second})
	return &server{address: parsed, key: key, secrets: append(redact.InURL(address), key), client: client}, nil
}

func (s *server) close() { s.client.CloseIdleConnections() }

type statusError struct {
	status  int
	body    string
	secrets redact.Secrets
}

func (e *statusError) Error() string {
	return fmt.Sprintf("status %d: %.300s", e.status, e.secrets.Hide(e.body))
}

// post sends a request whose work may take limit. It tries again where the work was not begun.
func (s *server) post(ctx context.Context, limit time.Duration, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	started := time.Now()
	for attempt := 1; ; attempt++ {
		// A server may give the imports and the commands the whole limit each.
		if err = s.send(ctx, 2*limit+queueing, body, reply); err == nil {
			return nil
		}
		err = fmt.Errorf("%s: %w", s.address.Host, err)
		again := attempt < attempts
		if refused, ok := errors.AsType[*statusError](err); ok {
			switch refused.status {
			case http.StatusUnauthorized, http.StatusForbidden:
				return usage.Errorf("%w; set --lean.api_key", err)
			case http.StatusTooManyRequests:
				again = time.Since(started) < queueing
			default:
				again = again && refused.status > http.StatusInternalServerError
			}
		}
		if !again {
			return err
		}
		select {
		case <-time.After(firstPause << min(attempt, attempts)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *server) send(ctx context.Context, patience time.Duration, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	response, err := s.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return s.secrets.HideIn(failed.Err) // without the address, which may hold a password
	}
	defer response.Body.Close()
	answer, err := limit.ReadAll(response.Body, maxOutputBytes)
	if err != nil {
		return err
	}
	if response.StatusCode == http.StatusOK {
		return json.Unmarshal(s.secrets.Unguessable().HideBytes(answer), reply)
	}
	return &statusError{response.StatusCode, string(answer), s.secrets}
}
