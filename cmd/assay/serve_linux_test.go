package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
)

var loadFor = flag.Duration("load", 4*time.Second, "length of TestServeUnderLoad; from a minute on, it also holds memory flat")

// loadClient sends proofs that no cache has seen, and counts what becomes of them.
type loadClient struct {
	t                               *testing.T
	url                             string
	web                             http.Client
	serial, right, unscored, turned atomic.Int64
}

func (c *loadClient) ask() {
	var items []object
	var expected []bool
	for range 2 {
		n := c.serial.Add(1)
		statement := fmt.Sprintf("theorem t (a b : Nat) (h : a + b = %d) : b + a = %[1]d := by\n", n%16)
		sum := n + n%16 + n/16%2
		proof := fmt.Sprintf("  have : a + b + %d = %d := by omega\n  omega", n, sum)
		items = append(items, object{"problem": object{"formal_statement": statement}, "completion": "```lean4\n" + statement + proof + "\n```"})
		expected = append(expected, sum == n+n%16)
	}
	body, _ := json.Marshal(object{"items": items})
	response, err := c.web.Post(c.url+"/v1/score", "application/json", bytes.NewReader(body))
	if !assert.NoError(c.t, err) {
		return
	}
	defer response.Body.Close()
	var answer struct {
		Results []struct {
			Unscored string
			Accepted bool
			Reasons  []string
		}
	}
	assert.NoError(c.t, json.NewDecoder(response.Body).Decode(&answer))
	if response.StatusCode == http.StatusTooManyRequests {
		c.turned.Add(1)
		time.Sleep(time.Second)
		return
	}
	assert.Len(c.t, answer.Results, len(items), response.Status)
	for i, result := range answer.Results {
		if result.Unscored != "" {
			c.unscored.Add(1)
		} else if assert.Equal(c.t, expected[i], result.Accepted, result) && (result.Accepted || assert.Equal(c.t, []string{"compile_error"}, result.Reasons)) {
			c.right.Add(1)
		}
	}
}

func TestServeUnderLoad(t *testing.T) {
	testkit.Lean(t)
	server := program(t, "serve", "--json", "--listen=0", "--workers=2", "--lean.cache=false", "--serve.max_queue=256", "--scorer=lean")
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	var address struct{ URL string }
	require.NoError(t, json.NewDecoder(stdout).Decode(&address))
	const clients = 256
	client := &loadClient{t: t, url: address.URL, web: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	client.ask()

	ctx, cancel := context.WithTimeout(t.Context(), *loadFor)
	defer cancel()
	var all sync.WaitGroup
	for range clients {
		all.Go(func() {
			for ctx.Err() == nil && !t.Failed() {
				client.ask()
			}
		})
	}
	var memory []int
	kills, dice := 0, rand.New(rand.NewPCG(1, 2))
	for ctx.Err() == nil {
		time.Sleep(time.Duration(dice.IntN(500)) * time.Millisecond)
		// The first generation imports, and the second checks. One kill in twenty costs an import.
		importers := testkit.Children(server.Process.Pid)
		victims := testkit.Children(importers...)
		memory = append(memory, anonymousMB(slices.Concat([]int{server.Process.Pid}, importers, victims)))
		if dice.IntN(20) == 0 {
			victims = importers
		}
		if len(victims) > 0 && syscall.Kill(victims[dice.IntN(len(victims))], syscall.SIGKILL) == nil {
			kills++
		}
	}
	all.Wait()

	before := client.right.Load()
	client.ask()
	assert.Equal(t, before+2, client.right.Load(), "the server recovers")
	assert.Positive(t, kills)
	quarter := len(memory) / 4
	early, late := slices.Max(memory[quarter:2*quarter+1]), slices.Max(memory[3*quarter:])
	t.Logf("%d kills: %d right verdicts, %d unscored, %d requests turned away; peak memory %d MB in the second quarter, %d MB in the last",
		kills, client.right.Load(), client.unscored.Load(), client.turned.Load(), early, late)
	if *loadFor >= time.Minute {
		assert.Less(t, late, early*5/4)
	}

	client.web.CloseIdleConnections()
	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, server.Wait())
}

var anonymousShare = regexp.MustCompile(`Pss_Anon:\s+(\d+) kB`)

// anonymousMB is the memory of some processes that no file backs. A page that several share counts once.
func anonymousMB(pids []int) int {
	total := 0
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		if match := anonymousShare.FindSubmatch(rollup); match != nil {
			kB, _ := strconv.Atoi(string(match[1]))
			total += kB
		}
	}
	return total >> 10
}
