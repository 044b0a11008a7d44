package configs

// Slurm says what `assay submit` and `assay watch --slurm` ask of the cluster. What is left empty is
// the cluster's default.
type Slurm struct {
	Shards    int      `yaml:"shards" flag:"shards" default:"1" min:"1" max:"100000" help:"jobs that share the problems"`
	AtOnce    int      `yaml:"at_once" flag:"at-once" min:"0" help:"most jobs to run at the same time (0: no limit)"`
	Partition string   `yaml:"partition" flag:"partition" arg:"NAME" help:"Slurm partition"`
	Account   string   `yaml:"account" flag:"account" arg:"NAME" help:"Slurm account"`
	Time      string   `yaml:"time" flag:"time" arg:"TIME" help:"time limit of a job, such as 4:00:00; a job that reaches it is requeued"`
	GPUs      int      `yaml:"gpus" flag:"gpus" min:"0" max:"1024" help:"GPUs for a job"`
	CPUs      int      `yaml:"cpus" flag:"cpus" min:"0" help:"cores for a job"`
	Mem       string   `yaml:"mem" flag:"mem" arg:"SIZE" help:"memory for a job, such as 64G"`
	Sbatch    []string `yaml:"sbatch" flag:"sbatch" local:"true" arg:"OPTION" help:"any other option of sbatch, such as qos=high"`
	Requeues  int      `yaml:"requeues" flag:"requeues" default:"5" min:"0" help:"times that a job requeues itself after an outage or its time limit"`

	ScorePartition string   `yaml:"score_partition" flag:"score-partition" arg:"NAME" help:"score and merge in jobs of their own on this partition, so that the GPU jobs only sample"`
	ScoreCPUs      int      `yaml:"score_cpus" flag:"score-cpus" min:"0" help:"cores for a scoring job (default: --cpus)"`
	ScoreMem       string   `yaml:"score_mem" flag:"score-mem" arg:"SIZE" help:"memory for a scoring job (default: --mem)"`
	ScoreSbatch    []string `yaml:"score_sbatch" flag:"score-sbatch" local:"true" arg:"OPTION" help:"options of sbatch for scoring and merging (default: those of --sbatch that are not about GPUs)"`
}
