package configs

// Serve says where the reward server listens, and how much it takes on.
type Serve struct {
	Listen    string  `yaml:"listen" flag:"listen" local:"true" default:"127.0.0.1:8700" arg:"HOST:PORT" help:"HOST:PORT to listen on; any host but loopback needs a token"`
	Token     string  `yaml:"token" flag:"token" secret:"true" arg:"TOKEN" help:"bearer token that requests must carry (default: $ASSAY_TOKEN)"`
	MaxBodyMB int     `yaml:"max_body_mb" default:"64" min:"1" max:"2047" help:"size of one request"`
	MaxBatch  int     `yaml:"max_batch" default:"4096" min:"1" max:"1000000" help:"items in one request"`
	MaxQueue  int     `yaml:"max_queue" default:"16384" min:"1" max:"1000000" help:"items waiting or at work, past which a request gets 429"`
	DrainS    float64 `yaml:"drain_s" default:"60" min:"0" max:"1000000" help:"seconds that requests get to finish after SIGTERM"`
}
