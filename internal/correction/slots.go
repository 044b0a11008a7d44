package correction

import (
	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/rundir"
)

// Next returns the slots that follow a round, if all of it is scored and rejected.
func Next(cfg configs.Correction, p *rundir.Problem, round []rundir.Slot) []rundir.Slot {
	if !p.Formal {
		return nil
	}
	var next []rundir.Slot
	for _, slot := range round {
		s, stored := p.At(slot)
		if !stored || !s.Scored() || s.Accepted {
			return nil
		}
		// Only NeMo's form corrects a rejection that has no error of Lean's to show.
		if s.HasFeedback || cfg.Form == "nemo" {
			for branch := range int32(cfg.Samples) {
				next = append(next, rundir.Slot{Round: slot.Round + 1, Idx: slot.Idx*int32(cfg.Samples) + branch})
			}
		}
	}
	return next
}

// Corrected returns the slot of the sample that a correction follows.
func Corrected(cfg configs.Correction, slot rundir.Slot) rundir.Slot {
	return rundir.Slot{Round: slot.Round - 1, Idx: slot.Idx / int32(cfg.Samples)}
}
