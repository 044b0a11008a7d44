package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"":                                  "",
		"http://[::1]:8000/v1/":             "http://[::1]:8000/v1/",
		"https://host/pkg@1.0/a%20b.jsonl":  "https://host/pkg@1.0/a%20b.jsonl",
		"http://me:pw@host:8000/v1?key=k#f": "http://host:8000/v1",
		" HTTP://token@host":                " HTTP://host",
		"https://host?user=a@b&key=k":       "https://host",
		"me:pw@host:8000/v1":                "host:8000/v1",
		"host:8000/v1?key=k":                "host:8000/v1",
		"http://me:p%w @ d@host/v1":         "http://host/v1",
		"http://me:12/34@host/v1":           "http://" + hidden,
		"http://me:p?w@host/v1":             "http://" + hidden,
		"http://me:p#w@host/v1":             "http://" + hidden,
		"http://me:p@w/d@host/v1":           "http://" + hidden,
		"http://me:pw@host?user=a@b&key=k":  "http://" + hidden,
		"http:/me:pw@host":                  hidden,
		"me:p://w@host":                     hidden,
	} {
		assert.Equal(t, want, URL(address), address)
		assert.Equal(t, want, URL(want), "a second time")
	}
}
