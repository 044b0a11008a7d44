package configs

// Filter says which problems `assay filter` keeps.
type Filter struct {
	Min       float64 `yaml:"min" flag:"min" default:"0.1" arg:"RATE" help:"keep problems whose rate is above this"`
	Max       float64 `yaml:"max" flag:"max" default:"0.9" arg:"RATE" help:"keep problems whose rate is below this"`
	By        string  `yaml:"by" flag:"by" default:"accepted" choices:"accepted,reward" help:"the rate is the share accepted, or the mean reward"`
	EarlyStop string  `yaml:"early_stop" flag:"early-stop" default:"off" arg:"off|exact|RISK" help:"off draws every sample; exact stops a problem once its fate is certain; a number such as 0.02 is the risk of another fate at which to stop"`
	// Stopping early by reward needs to know what the remaining samples could add.
	LeastReward float64 `yaml:"least_reward" help:"smallest possible reward, for stopping early by reward"`
	MostReward  float64 `yaml:"most_reward" default:"1" help:"largest possible reward, for stopping early by reward"`
	// The names of the columns are open-r1's.
	WithGenerations bool `yaml:"with_generations" flag:"with-generations" help:"add the columns pass_rate_generations and pass_rate_rewards"`
}
