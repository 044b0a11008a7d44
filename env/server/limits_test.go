package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABodyThatWouldFillTheMemoryIsNotDecoded(t *testing.T) {
	server := start(t, nil)
	for body, want := range map[string]string{
		`{"items":[` + strings.Repeat("{},", 2_000_000) + "{}]}": "more than 20 million values",
		`{"items":` + strings.Repeat("[", 1000):                  "nested more than 100 deep",
	} {
		got := server.post("/v1/score", body)
		assert.Equal(t, http.StatusRequestEntityTooLarge, got.status)
		assert.Contains(t, got.body["detail"], want)
	}
}
