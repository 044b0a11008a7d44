package server

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/testkit"
	"github.com/proofassay/assay/internal/usage"
)

func TestPromisedRoutes(t *testing.T) {
	testkit.Promised(t, "routes", slices.Collect(maps.Keys((&server{cfg: configs.Default()}).routes())))
}

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for _, address := range []string{"0.0.0.0:0", ":0", "[::]:0", "example.invalid:0"} {
		_, err := listen(configs.Serve{Listen: address})
		assert.True(t, usage.Is(err))
		assert.ErrorContains(t, err, "needs a bearer token", address)
	}
	_, err := listen(configs.Serve{Listen: "localhost"})
	require.ErrorContains(t, err, "HOST:PORT")
	for _, address := range []string{"0", "localhost:0"} {
		listener, err := listen(configs.Serve{Listen: address})
		require.NoError(t, err)
		assert.Contains(t, listener.Addr().String(), "127.0.0.1:")
		require.NoError(t, listener.Close())
	}
}

func TestToken(t *testing.T) {
	served := start(t, func(cfg *configs.Config) { cfg.Serve.Token = "s3cret" })
	for path := range (&server{}).posts() {
		assert.Equal(t, http.StatusUnauthorized, served.post(path, "{}").status, path)
	}
	for header, status := range map[string]int{"": 401, "Bearer ": 401, "Bearer s3cre": 401, "Bearer s3cret": 200, "s3cret": 200} {
		assert.Equal(t, status, served.post("/v1/score", batch(item("1")), "Authorization", header, "Host", "node7").status, header)
		assert.Equal(t, status, served.get("/metrics", "Authorization", header).status, header)
	}
	assert.Equal(t, "ok", served.get("/health").body["status"])
}

func TestWebPagesAreRefused(t *testing.T) {
	served := start(t, nil)
	for path := range (&server{}).posts() {
		assert.Equal(t, http.StatusForbidden, served.post(path, "{}", "Origin", "https://site.example").status)
		assert.Equal(t, http.StatusForbidden, served.post(path, "{}", "Origin", "null").status)
		assert.Equal(t, http.StatusForbidden, served.post(path, "{}", "Host", "localhost.site.example:8700").status)
		for _, kind := range []string{"", "text/plain", "application/x-www-form-urlencoded", "text/plain; application/json"} {
			assert.Equal(t, http.StatusUnsupportedMediaType, served.post(path, "{}", "Content-Type", kind).status, kind)
		}
	}
	assert.Equal(t, http.StatusOK, served.post("/seed_session", "{}", "Host", "localhost:1", "Content-Type", "application/json; charset=utf-8").status)
}

func TestAFullQueueRefusesUntilAClientLeaves(t *testing.T) {
	scorer, release := held()
	served := start(t, func(cfg *configs.Config) { cfg.Serve.MaxQueue = 300 }, scorer)
	ctx, leave := context.WithCancel(t.Context())
	go served.send(ctx, http.MethodPost, "/v1/score", forHeld(299))
	served.awaitMetric("assay_queue_items 299")

	full := served.post("/v1/score", forHeld(2))
	assert.Equal(t, http.StatusTooManyRequests, full.status)
	assert.Equal(t, "1", full.header.Get("Retry-After"))
	assert.Equal(t, true, served.post("/v1/score", batch(item("1"))).results()[0]["accepted"], "another scorer has its own line")

	leave()
	served.awaitMetric(`assay_items_total{route="/v1/score",outcome="cancelled"} 299`)
	served.awaitMetric("assay_queue_items 0")
	close(release)
	assert.Len(t, served.post("/v1/score", forHeld(300)).results(), 300)
}

func TestDrain(t *testing.T) {
	for name, drainS := range map[string]float64{"in time": 600, "too late": 0} {
		t.Run(name, func(t *testing.T) {
			scorer, release := held()
			served := start(t, func(cfg *configs.Config) { cfg.Serve.DrainS = drainS }, scorer)
			answers := make(chan answer)
			go func() { answers <- served.post("/v1/score", forHeld(1)) }()
			served.awaitMetric("assay_queue_items 1")
			served.stop()
			require.Eventually(t, func() bool { return served.get("/health").status == 0 }, time.Minute, 5*time.Millisecond)
			if drainS > 0 {
				close(release)
				assert.Equal(t, true, (<-answers).results()[0]["accepted"])
			} else {
				assert.Equal(t, []object{{"unscored": "the server is stopping"}}, (<-answers).results())
			}
			served.wait()
		})
	}
}
