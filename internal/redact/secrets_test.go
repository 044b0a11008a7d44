package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHide(t *testing.T) {
	secrets := Secrets{"", "x", "hush", "hush-hush", ` a/b"c+d `}
	for text, want := range map[string]string{
		"x marks hush-hush, and hush": "x marks ***, and ***",
		`a/b"c+d`:                     "***",
		`{"key":"a/b\"c+d"}`:          `{"key":"***"}`,
		`{"key":"a\/b\"c+d"}`:         `{"key":"***"}`,
		"?key=a%2Fb%22c%2Bd":          "?key=***",
	} {
		assert.Equal(t, want, secrets.Hide(text))
		assert.Equal(t, want, string(secrets.HideBytes([]byte(text))))
	}
	assert.Equal(t, "EMPTY ***", Secrets{"EMPTY", "sk-0123456789"}.Long().Hide("EMPTY sk-0123456789"))
}

func TestWriterHidesASecretHoweverItIsCut(t *testing.T) {
	const text = "hu hush-hush abcabcab hush, hushush hus"
	secrets := Secrets{"hush", "hush-hush", "abcab"}
	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		w := secrets.Writer(&out)
		for start := 0; start < len(text); start += size {
			_, err := w.Write([]byte(text[start:min(start+size, len(text))]))
			require.NoError(t, err)
		}
		require.NoError(t, w.Close())
		assert.Equal(t, secrets.Hide(text), out.String(), "in writes of %d", size)
	}
}

func TestInCommand(t *testing.T) {
	for command, want := range map[string]Secrets{
		`HF_TOKEN=a MY_KEY='b c' serve --api-key d --hf-token="e" --token f`: {"a", "b c", "d", "e", "f"},
		`serve --enforce-eager --api_key a --openai-key sk-0123456789`:       {"a", "sk-0123456789"},
		`sh -c "serve --api-key a"`:                                          {"a"},
		`curl -H 'Authorization: Bearer a' http://host/v1?key=b`:             {"a", "b"},
		`{"judge": {"api_key": "a"}, "answer_key": "gold"}`:                  {"a"},
		`serve --tokenizer a --max-num-batched-tokens 9 --eos-token b`:       nil,
		`KEY=$KEY grep key file --answer-key final_answer_text`:              nil,
	} {
		assert.ElementsMatch(t, want, InCommand(command), command)
	}
}

func TestEnviron(t *testing.T) {
	dropped := []string{"OPENAI_API_KEY=x", "HF_TOKEN=hf_0123456789", "ALIAS=Bearer hf_0123456789", "OTHER=from-a-flag-0123",
		"OPENAI_BASE_URL=http://a/v1,http://me:pw@b/v1", "STORE=https://a/?sig=1", "ASSAY_SECRET_FLAGS=[]"}
	kept := []string{"JUDGE_KEY=asked-for-0123", "TOKENIZERS_PARALLELISM=false", "HF_TOKEN_PATH=/token", "GIT_CONFIG_KEY_9=a.b",
		"ftp_proxy=http://me:pw@proxy", "HF_ENDPOINT=https://hub"}
	for _, variable := range append(kept, dropped...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	environ := Secrets{"from-a-flag-0123"}.Environ("JUDGE_KEY")
	assert.Subset(t, environ, kept)
	for _, variable := range dropped {
		assert.NotContains(t, environ, variable)
	}
}
