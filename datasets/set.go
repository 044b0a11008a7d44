// Package datasets reads problems from files, folders and the Hugging Face Hub.
//
// [Load] reads the sources once, to check every row and to settle the ids and the selection. It
// keeps a few bytes for each row; the problems themselves are streamed.
package datasets

import (
	"context"
	"iter"
	"maps"

	"go.uber.org/zap"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/corpus"
	"github.com/proofassay/assay/internal/corpus/shape"
)

// Set is the selected problems of some sources. It is safe for concurrent use, and holds nothing open.
type Set struct {
	corpus   *corpus.Corpus
	shuffled bool
	log      *zap.Logger
}

// Load finds the sources that data names, downloads those that are remote, and selects problems
// from them. It is an error if the selection is empty before it is sharded. The log may be nil.
func Load(ctx context.Context, data configs.Data, columns configs.Columns, log *zap.Logger) (*Set, error) {
	if log == nil {
		log = zap.NewNop()
	}
	c, err := corpus.Open(ctx, data, columns, log)
	if err != nil {
		return nil, err
	}
	return &Set{corpus: c, shuffled: data.Shuffle, log: log}, nil
}

// Len returns the number of selected problems.
func (s *Set) Len() int { return s.corpus.Len() }

// Counts describes the sources of a [Set] before any selection.
type Counts struct {
	Rows int `json:"rows"`
	// Copies are the rows that repeat an earlier one, and so are not problems of their own.
	Copies int `json:"copies"`
	// SharedIDs are the different rows that share an id, and are told apart as id#1, id#2.
	SharedIDs int `json:"shared_ids"`
}

// Counts says what the sources held.
func (s *Set) Counts() (c Counts) {
	c.Rows, c.Copies, c.SharedIDs = s.corpus.Counts()
	return c
}

// Pins returns the version of each remote source: a Hub commit, or a file's SHA-256.
func (s *Set) Pins() map[string]string { return maps.Clone(s.corpus.Pins) }

// Problems streams the selected problems, and stops after an error. Each call reads the sources
// again. The caller owns each problem.
func (s *Set) Problems(ctx context.Context) iter.Seq2[*Problem, error] {
	walk := s.inFileOrder
	if s.shuffled {
		walk = s.inShuffledOrder
	}
	return func(yield func(*Problem, error) bool) {
		if err := walk(ctx, func(p *Problem) bool { return yield(p, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (s *Set) inFileOrder(ctx context.Context, yield func(*Problem) bool) error {
	for row, err := range s.corpus.Rows(ctx) {
		if err != nil {
			return err
		}
		if p, err := newProblem(row); err != nil || !yield(p) {
			return err
		}
	}
	return nil
}

func newProblem(row corpus.Row) (*Problem, error) {
	parts, err := row.Parts()
	if err != nil {
		return nil, err
	}
	p := problemOf(parts, row.Values)
	p.ID, p.Origin = row.ID(parts), row.Origin()
	return p, nil
}

// FromRow returns the problem in one row of decoded JSON, whose numbers should be json.Number. It
// tells the parts apart as [Load] does, and takes the map as the problem's Row.
func FromRow(row map[string]any, columns configs.Columns) (*Problem, error) {
	parts, err := shape.Of(row, columns)
	if err != nil {
		return nil, err
	}
	p := problemOf(parts, row)
	p.ID = parts.ID()
	return p, nil
}

func problemOf(parts shape.Parts, row map[string]any) *Problem {
	p := &Problem{
		Prompt: parts.Prompt, Answer: parts.Answer, Header: parts.Header, FormalStatement: parts.FormalStatement,
		Row: row, Invalid: parts.Invalid, Shape: parts.Name, Verbatim: parts.Messages != nil,
	}
	if parts.Name == "" {
		p.Invalid = "the row has no question, answer or formal statement"
	}
	if len(parts.Messages) > 1 {
		for _, message := range parts.Messages {
			p.Messages = append(p.Messages, Message{Role: message.Role, Content: message.Content})
		}
	}
	return p
}
