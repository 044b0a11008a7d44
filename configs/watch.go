package configs

// Watch says which checkpoints `assay watch` evaluates, and how it ranks them.
type Watch struct {
	Every       int     `yaml:"every" flag:"every" default:"1" min:"1" help:"evaluate only the steps that are a multiple of this"`
	NewestFirst bool    `yaml:"newest_first" flag:"newest-first" help:"when several checkpoints wait, take the newest first"`
	PollS       float64 `yaml:"poll_s" flag:"poll-s" default:"10" min:"0.01" max:"86400" arg:"SECONDS" help:"seconds between looks for new checkpoints"`
	Metric      string  `yaml:"metric" flag:"metric" default:"pass@1" arg:"NAME" help:"metric whose highest value names the best checkpoint"`
	Slurm       bool    `yaml:"slurm" flag:"slurm" help:"evaluate each checkpoint in a Slurm job of its own"`
}

// Track says where else the metrics go. A tracker's failure never fails a run.
type Track struct {
	TensorBoard string `yaml:"tensorboard" flag:"tensorboard" arg:"DIR" help:"folder in which to write the metrics for TensorBoard"`
	WandB       string `yaml:"wandb" flag:"wandb" arg:"PROJECT" help:"Weights & Biases project, or ENTITY/PROJECT, to which your own wandb logs the metrics"`
	Step        int    `yaml:"step" flag:"step" min:"0" help:"training step at which the trackers show this run"`
}
