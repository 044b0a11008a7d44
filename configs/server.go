package configs

// Server says how `assay submit` and `assay watch` start a model server.
type Server struct {
	// Command is secret because servers take their keys as flags.
	Command       string  `yaml:"command" flag:"serve-command" secret:"true" arg:"COMMAND" help:"command that serves the model, such as \"vllm serve {model} --port {port}\"; no shell reads it"`
	StartTimeoutS float64 `yaml:"start_timeout_s" default:"1800" min:"0.01" max:"1000000" help:"seconds to wait for that server to be ready"`
}
