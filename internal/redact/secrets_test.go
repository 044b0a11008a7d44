package redact

import (
	"slices"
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
}

func TestOnlyIssuedKeysAreUnguessable(t *testing.T) {
	issued := Secrets{"sk-proj-Qm7vT2xLp9RkW4zNc8Hd", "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", "3f9a1c7e-5b2d-4e86-a0c4-9d17b6e2f853"}
	standIns := Secrets{
		"EMPTY", "token-abc123", "test", "password", "sk-xxx", "sk-no-key-required", "31415926535897932384626", "not-needed-for-a-local-server",
		"sk-1234567890abcdefghij", "sk-XXXXXXXXXXXXXXXXXXXXXXXX", "Your_OpenAI_API_Key_Goes_In", "The answer is 42, I think",
	}
	assert.Equal(t, issued, append(standIns, issued...).Unguessable())
	assert.Empty(t, InURL("https://host/v1?api-version=2024-02-15-preview&model=meta-llama/Llama-3.1-8B"))
}

func TestObject(t *testing.T) {
	type object = map[string]any
	schema := object{"properties": object{"password": object{"type": "string"}}}
	extras := object{"api_key": "a", "headers": []any{object{"Authorization": "Bearer b"}}, "eos_token": "</s>", "guided_json": schema}
	assert.ElementsMatch(t, Secrets{"a", "b"}, InObject(extras))
	assert.Equal(t, object{"headers": []any{object{}}, "eos_token": "</s>", "guided_json": schema}, Object(extras))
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
		`{"flags": ["--judge.api_key", "a", "--model", "b"]}`:                {"a"},
		`sh -c "serve --api-key a"`:                                          {"a"},
		`curl -H 'Authorization: Bearer a' http://host/v1?key=b`:             {"a", "b"},
		`{"judge": {"api_key": "a"}, "answer_key": "gold"}`:                  {"a"},
		`serve --tokenizer a --max-num-batched-tokens 9 --eos-token b`:       nil,
		`MAX_TOKENS=4096 EOS_TOKEN=done ANSWER_KEY=gold grade`:               nil,
		`KEY=$KEY grep key file --answer-key final_answer_text`:              nil,
	} {
		assert.ElementsMatch(t, want, InCommand(command), command)
	}
}

func TestEnviron(t *testing.T) {
	dropped := []string{"OPENAI_API_KEY=x", "HF_TOKEN=hf_QmvTxLpRkWzNcHdBsYgF", "ALIAS=Bearer hf_QmvTxLpRkWzNcHdBsYgF", "OTHER=from-a-flag-0123",
		"OPENAI_BASE_URL=http://a/v1,http://me:pw@b/v1", "STORE=https://a/?sig=1", "ASSAY_SECRET_FLAGS=[]"}
	kept := []string{"JUDGE_KEY=asked-for-0123", "TOKENIZERS_PARALLELISM=false", "HF_TOKEN_PATH=/token", "GIT_CONFIG_KEY_9=a.b",
		"ftp_proxy=http://me:pw@proxy", "HF_ENDPOINT=https://hub", "MAX_TOKENS=4096", "TOKEN_LIMIT=9", "EOS_TOKEN=<|end_of_text|>",
		"ANSWER_KEY=final_answer", "JUDGE_URL=https://a/?api-version=1", "MODE=test"}
	for _, variable := range append(kept, dropped...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	environ := Secrets{"from-a-flag-0123", "test"}.Environ("JUDGE_KEY")
	for _, variable := range append(kept, dropped...) {
		assert.Equal(t, slices.Contains(kept, variable), slices.Contains(environ, variable), variable)
	}
}
