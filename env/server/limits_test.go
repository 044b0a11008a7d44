package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABodyThatWouldFillTheMemoryIsNotDecoded(t *testing.T) {
	got := start(t, nil).post("/v1/score", `{"items":[`+strings.Repeat("{},", 2_000_000)+"{}]}")
	assert.Equal(t, http.StatusRequestEntityTooLarge, got.status)
	assert.Contains(t, got.body["detail"], "more than 20 million values")
}
