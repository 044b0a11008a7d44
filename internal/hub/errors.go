package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"go.uber.org/zap"

	"github.com/proofassay/assay/internal/redact"
	"github.com/proofassay/assay/internal/usage"
)

// networkError is a failure to get a whole reply.
type networkError struct{ error }

func (e *networkError) Unwrap() error { return e.error }

// statusError is a refusal by a server.
type statusError struct {
	status        int
	code, message string
	// wait is how long the server asks us to stay away.
	wait time.Duration
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status))
	if e.message != "" {
		text += fmt.Sprintf(": %.200q", e.message)
	}
	return text
}

var secondsToReset = regexp.MustCompile(`\bt=(\d+)`)

func newStatusError(resp *http.Response, secrets redact.Secrets) error {
	var body struct{ Error string }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(&body) // the body only adds detail
	e := &statusError{status: resp.StatusCode, code: resp.Header.Get("X-Error-Code"), message: cmp.Or(resp.Header.Get("X-Error-Message"), body.Error)}
	e.message = secrets.Hide(e.message)
	wait := resp.Header.Get("Retry-After")
	if match := secondsToReset.FindStringSubmatch(resp.Header.Get("RateLimit")); match != nil && e.status == http.StatusTooManyRequests {
		wait = match[1]
	}
	if seconds, err := strconv.ParseUint(wait, 10, 31); err == nil {
		e.wait = time.Duration(seconds) * time.Second
	}
	return e
}

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.status == status
}

// isOutage reports whether trying again later may help.
func isOutage(err error) bool {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.status >= http.StatusInternalServerError || e.status == http.StatusTooManyRequests || e.status == http.StatusRequestTimeout
	}
	return errors.As(err, new(*networkError))
}

const (
	maxRetries  = 4
	longestWait = 30 * time.Second
)

// retry rides out short outages. An attempt that made progress starts the count again.
func (c *Client) retry(ctx context.Context, attempt func() (progress bool, err error)) error {
	for retries := 0; ; retries++ {
		progress, err := attempt()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if progress {
			retries = 0
		}
		wait := c.pause << retries
		if e, ok := errors.AsType[*statusError](err); ok {
			wait = max(wait, e.wait)
		}
		if !isOutage(err) || retries == maxRetries || wait > longestWait {
			return err
		}
		if wait > time.Second {
			c.log.Info("trying again", zap.Duration("in", wait), zap.String("after", err.Error()))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

// explain says what the user can do about an error from the Hub.
func (c *Client) explain(ref Ref, err error) error {
	e, refused := errors.AsType[*statusError](err)
	access := "set HF_TOKEN to a token that has access"
	if c.token != "" {
		access = "check that HF_TOKEN is valid and has access"
	}
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*networkError)):
		return fmt.Errorf("%s: %w; with no network, give --problems a copy of the file", ref, err)
	case !refused:
		return fmt.Errorf("%s: %w", ref, err)
	case e.code == "GatedRepo":
		return usage.Errorf("%s is gated: accept its terms at %s/datasets/%s, and %s", ref, redact.URL(c.endpoint), ref.Repo, access)
	case e.code == "RevisionNotFound":
		return usage.Errorf("%s: there is no revision %q", ref, ref.Revision)
	case e.code == "EntryNotFound":
		return usage.Errorf("%s: a file is missing: %w", ref, err)
	case e.status == http.StatusTooManyRequests:
		return fmt.Errorf("%s: rate-limited by the Hub: try again in %v (the limit is higher with HF_TOKEN set)", ref, cmp.Or(e.wait, time.Minute))
	case e.status == http.StatusUnauthorized, e.status == http.StatusForbidden, e.status == http.StatusNotFound:
		return usage.Errorf("%s was not found, or is private or gated: check the name, or %s (%w)", ref, access, err)
	}
	return fmt.Errorf("%s: %w", ref, err)
}
