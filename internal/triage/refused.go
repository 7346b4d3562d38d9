package triage

import (
	"context"
	"errors"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/llm"
)

// refusalLimit is how many errors may be refused for no known reason before the fault
// counts as the request's and not theirs.
const refusalLimit = 3

// Refusal is an error that the model's server will not read, as for its content.
type Refusal struct {
	Task job.Task
	Err  error
}

// chooseAround halves an offer that was refused, so that one stranger's text
// cannot keep every other error from triage.
func (t Triage) chooseAround(ctx context.Context, offer Offer, refused *[]Refusal) (Choice, error) {
	choice, err := t.ask(ctx, offer)
	if problem, ok := errors.AsType[*job.Problem](err); !ok || problem.Kind != job.Lasting || offer.Named {
		return choice, err
	}
	if len(offer.Tasks) == 1 {
		if errors.Is(err, llm.ErrContextFull) {
			return Choice{}, llm.TooSmall(llm.WhyFull(err))
		}
		*refused = append(*refused, Refusal{offer.Tasks[0], err})
		unexplained := slices.DeleteFunc(slices.Clone(*refused), func(one Refusal) bool {
			return errors.Is(one.Err, llm.ErrContent)
		})
		if len(unexplained) == refusalLimit {
			return Choice{}, err
		}
		return Choice{}, nil
	}
	better, worse := offer, offer
	better.Tasks, worse.Tasks = offer.Tasks[:len(offer.Tasks)/2], offer.Tasks[len(offer.Tasks)/2:]
	choice, err = t.chooseAround(ctx, better, refused)
	if err != nil || choice.Task != nil {
		choice.Rest = slices.Concat(choice.Rest, worse.Tasks)
		return choice, err
	}
	return t.chooseAround(ctx, worse, refused)
}
