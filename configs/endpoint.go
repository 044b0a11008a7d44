package configs

// Endpoint says how to reach an OpenAI-compatible server.
type Endpoint struct {
	BaseURL      []string `yaml:"base_url" flag:"base-url" arg:"URL" help:"address of a server, such as http://localhost:8000/v1; several share the load (default: $OPENAI_BASE_URL)"`
	APIKey       string   `yaml:"api_key" secret:"true" help:"API key (default: $OPENAI_API_KEY)"`
	Concurrency  int      `yaml:"concurrency" flag:"concurrency" default:"64" min:"1" max:"65536" help:"most requests in flight, over all servers"`
	IdleTimeoutS float64  `yaml:"idle_timeout_s" default:"120" min:"0.01" help:"seconds of silence after which a request is tried again"`
	PatienceS    float64  `yaml:"patience_s" default:"180" min:"0" help:"seconds to wait for a server that is down"`
}

// Sampling says how replies are drawn.
type Sampling struct {
	API         string   `yaml:"api" default:"chat" choices:"chat,completions" help:"chat applies the model's chat template; completions sends the prompt as it is"`
	Temperature float64  `yaml:"temperature" flag:"temperature" default:"1" min:"0" arg:"T" help:"sampling temperature"`
	TopP        float64  `yaml:"top_p" flag:"top-p" default:"1" min:"0" max:"1" arg:"P" help:"nucleus sampling mass"`
	MaxTokens   int      `yaml:"max_tokens" flag:"max-tokens" default:"8192" min:"0" max:"100000000" help:"most tokens in a reply, or 0 for as many as the context allows"`
	Stop        []string `yaml:"stop" help:"text that ends a reply"`
	// Extra holds every other sampling key. They go into the request unchanged.
	Extra map[string]any `yaml:",inline" help:"any other key, such as top_k, goes into the request as it is"`
}
