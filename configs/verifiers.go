package configs

// Verifiers names an environment of the verifiers library, which brings its own problems, rollouts
// and rubric.
type Verifiers struct {
	Env           string   `yaml:"env" flag:"verifiers" arg:"ID" help:"id of an installed verifiers environment, to run in place of --problems"`
	Args          string   `yaml:"args" local:"true" help:"JSON object of the environment's arguments"`
	Python        string   `yaml:"python" default:"python3" local:"true" resume:"free" help:"the Python in which it is installed"`
	Secrets       []string `yaml:"secrets" local:"true" resume:"free" help:"variable with a key that it may read, such as its judge's; the others are hidden from it"`
	PassThreshold float64  `yaml:"pass_threshold" default:"0.5" min:"0" resume:"scoring" help:"least reward that counts as a pass (0: any above zero)"`
}
