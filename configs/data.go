package configs

// Data says which problems a run covers. The selection applies in the order of the fields.
type Data struct {
	Problems []string `yaml:"problems" flag:"problems" arg:"SRC" help:"where the problems are: a file, glob, folder, https:// file or hf://owner/name[@revision]"`
	Config   string   `yaml:"config" help:"configuration of a Hub dataset that has several"`
	SHA256   string   `yaml:"sha256" help:"refuse a source whose file does not have this SHA-256"`
	Split    string   `yaml:"split" flag:"split" arg:"NAME" help:"keep only this split"`
	Where    string   `yaml:"where" flag:"where" arg:"EXPR" help:"keep only rows for which this holds, such as \"level >= 4 and subject in ['Algebra']\""`
	Shuffle  bool     `yaml:"shuffle" flag:"shuffle" help:"put the problems in a random order, fixed by data.seed"`
	Seed     int      `yaml:"seed" help:"seed of the shuffle"`
	Offset   int      `yaml:"offset" flag:"offset" min:"0" help:"skip this many problems"`
	Limit    int      `yaml:"limit" flag:"limit" min:"0" help:"keep at most this many problems (0: all)"`
	Shard    string   `yaml:"shard" flag:"shard" arg:"I/N" help:"keep shard I/N, chosen by a hash of the id; I counts from 0"`
}

// Columns names the parts of a row whose shape is not recognised. Each is a dotted path.
type Columns struct {
	ID              string `yaml:"id" help:"column with the problem's id"`
	Prompt          string `yaml:"prompt" help:"column with the question or the messages"`
	Answer          string `yaml:"answer" help:"column with the gold answer"`
	Header          string `yaml:"header" help:"column with the Lean text that comes before the statement"`
	FormalStatement string `yaml:"formal_statement" help:"column with the Lean statement"`
}

// Prompt says how a problem is put to the model.
type Prompt struct {
	Template     string `yaml:"template" help:"Jinja template for the user message"`
	TemplateFile string `yaml:"template_file" help:"file with the template; it wins over prompt.template"`
	System       string `yaml:"system" help:"system prompt"`
	Examples     string `yaml:"examples" help:"file of solved problems to show first, as earlier turns"`
	Shots        int    `yaml:"shots" min:"0" help:"how many of the examples to show (0: all)"`
	Override     bool   `yaml:"override" help:"use the template even for rows that carry their own messages"`
}
