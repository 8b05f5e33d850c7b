// Package judge takes a finished pass from its evidence to its record. It gathers the facts, has the rules in
// package loop decide, and carries the decision out.
package judge

import (
	"context"
	"sync"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/timeline"
	"ralph-loop/internal/work"
	"ralph-loop/state"
)

// Pass is a finished pass, from its judgement to its record.
type Pass struct {
	*loop.Judgement
	Store *state.Store
	// began is the loop as the pass found it.
	began loop.State
	input Input
	// project opens the project's repository, once.
	project func() (*work.Repo, error)
	// pins has the new hashes of the protected files that were not the agent's to answer for.
	pins map[string]string
	// private reads the project's secrets, once.
	private func() work.Private
}

func newPass(store *state.Store, s loop.State, input Input) *Pass {
	open := func() (*work.Repo, error) { return work.Open(store.Checkout().Root) }
	private := sync.OnceValue(func() work.Private { return timeline.Private(store, s) })
	return &Pass{Store: store, began: s, input: input, project: sync.OnceValues(open), private: private}
}

// prover gathers one kind of proof, if the loop asks for it. An error stops the run.
type prover struct {
	wanted bool
	prove  func(context.Context, loop.Claim) (loop.Proof, error)
}

// provers are in the order in which they are asked, the cheapest first.
func (p *Pass) provers() []prover {
	return []prover{
		{p.began.Checks().HeldToOriginal(), p.recheck},
		{p.began.Checks().Any(), p.showWork},
		{p.began.Terms.Review != nil, p.secondOpinion},
	}
}

// Run assesses the pass that has just ended, and holds its claim to each proof for as long as it stands. It holds
// no lock, and can take as long as the checks do. It gives up with ErrOvertaken, or with the cause of ctx's end;
// the pass then has the evidence so far.
func Run(ctx context.Context, store *state.Store, s loop.State, input Input) (*Pass, error) {
	p, evidence := newPass(store, s, input), input.Evidence
	if !s.WatchesTree() {
		p.assess(evidence)
		return p, nil
	}
	ctx, stop := watchPass(ctx, store, s)
	defer stop()
	p.gather(Metering(ctx, &evidence.CheckTime), &evidence)
	p.assess(evidence)
	ctx = Metering(ctx, &p.Evidence.CheckTime)
	for place, prover := range p.provers() {
		if !prover.wanted || ctx.Err() != nil {
			continue
		}
		if claim := p.Claim(); claim.Stands() {
			proof, err := p.prove(ctx, place, claim)
			if err != nil {
				return p, err
			}
			p.Object(proof)
		}
	}
	return p, context.Cause(ctx)
}

func (p *Pass) assess(evidence loop.Evidence) {
	evidence.Now = time.Now()
	p.Judgement = loop.Assess(p.began, evidence)
}
