package runner

import (
	"context"
	"slices"
	"time"

	"ralph-loop/internal/agent"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
	"ralph-loop/internal/judge"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/review"
	"ralph-loop/internal/text"
)

// Installed returns the agents that can be started, in their order. With none, the error is the first one's.
func (o Options) Installed() ([]agent.Program, error) {
	found := slices.DeleteFunc(o.Programs(), func(p agent.Program) bool { return p.Check() != nil })
	if len(found) == 0 {
		return nil, o.Check()
	}
	return found, nil
}

// LeastTraits are those of the agent that reports least, since a budget must be measurable on all of them.
func (o Options) LeastTraits() host.Traits {
	for _, program := range o.Programs() {
		if traits := program.Traits(); !traits.Cost {
			return traits
		}
	}
	return o.Traits()
}

// openAgents prepares every agent, so that what is wrong with one is said now and not in the night.
func (r *Run) openAgents(terms loop.Terms) error {
	if _, err := r.Installed(); err != nil {
		return err
	}
	if r.ACP != "" && reviewsItself(terms) {
		if err := r.FindReviewer(&terms); err != nil {
			return err
		}
		r.reviewer = terms.Review.Host
		r.Display.Note("Review:   " + r.reviewer)
	}
	for i, program := range r.Programs() {
		if program.Check() != nil {
			r.Display.warn(program.Host + " is not on PATH, so this run goes without it")
			continue
		}
		label := "Agent:    "
		if len(r.order.all) > 0 {
			label = "Then:     "
		}
		if program.Host != "" && (reviewsItself(terms) || terms.Review != nil && terms.Review.Host == program.Host) {
			worker := host.Route{Args: program.Args}
			if err := review.Installed(loop.Reviewer{Host: program.Host}, r.Store.Root, worker); err != nil {
				return err
			}
		}
		opened, err := agent.Open(program, r.Store.Root, terms.Deny)
		if err != nil {
			return err
		}
		r.order.all = append(r.order.all, &candidate{Program: program, agent: opened})
		r.Display.Note(label + program.String())
		if program.ACPAllow {
			r.Display.Note("Requests: granted, by --acp-allow")
		} else if program.ACP != "" {
			r.Display.Note("Requests: refused; --acp-allow grants what the agent asks permission for")
		}
		for _, note := range opened.Notes {
			r.Display.warn(note)
		}
		if spec, _ := hosts.Named(program.Host); i > 0 && len(program.Args) == 0 && !r.Sandbox &&
			spec.Headless.EditArgs != "" {
			r.Display.warn(program.Host + " has no args under [hosts." + program.Host +
				"] in the settings, and may need " + spec.Headless.EditArgs + " to edit files")
		}
	}
	if r.Sandbox {
		r.Display.Note("Sandbox:  the agent writes to the project, caches and temporary files; " +
			"the checks, --setup and git's hooks run outside it")
	}
	return nil
}

// routes are the ways to the model in each of the run's hosts, after a turn in one of them.
func (r *Run) routes(turn agentTurn) map[string]host.Route {
	routes := map[string]host.Route{}
	for _, program := range r.Programs() {
		routes[program.Host] = host.Route{Args: program.Args}
	}
	if turn.Model != "" {
		routes[turn.by.Host] = host.Route{Args: turn.by.Args, Model: turn.Model}
	}
	return routes
}

// reviewsItself is true for a --review that means the host that did the pass.
func reviewsItself(terms loop.Terms) bool {
	return terms.Review != nil && terms.Review.Host+terms.Review.Command == ""
}

// FindReviewer gives a plain --review the first host on PATH that can review, since an ACP agent cannot be confined
// to reading.
func (r *Run) FindReviewer(terms *loop.Terms) error {
	if r.ACP == "" || !reviewsItself(*terms) {
		return nil
	}
	for _, name := range hosts.Names() {
		if reviewer := (loop.Reviewer{Host: name}); review.Installed(reviewer, r.Store.Root, host.Route{}) == nil {
			terms.Review = &reviewer
			return nil
		}
	}
	return text.Error("--review needs a host that can be kept from writing, and none is on PATH",
		"Install "+hosts.Choices()+", or name a reviewer with --review-cmd CMD")
}

func (r *Run) closeAgents() {
	for _, c := range r.order.all {
		// What is left is a few small files in the temporary folder.
		_ = c.agent.Close()
	}
}

// nextAgent returns the first agent that is free. If none is, it waits for one, and adds that time to waited.
func (r *Run) nextAgent(ctx context.Context, order *hostOrder, active *activeJob, role string, waited *time.Duration) (
	*candidate, error,
) {
	next := order.choose(time.Now(), r.MaxWait-*waited)
	if next.obstacle == nil {
		return next.candidate, nil
	}
	if next.wait == 0 {
		return nil, r.giveUp(role+next.Traits().Title, *next.obstacle)
	}
	r.assign(active, next.candidate)
	r.wait(ctx, active, *next.obstacle, next.wait)
	*waited += next.wait
	if ctx.Err() != nil {
		return nil, r.whyCut(ctx)
	}
	// Another worker may have learnt more meanwhile.
	now := order.choose(time.Now(), r.MaxWait-*waited)
	if now.obstacle == nil {
		return now.candidate, nil
	}
	return next.candidate, nil
}

// assign has a job's output name its host, where there are several.
func (r *Run) assign(active *activeJob, c *candidate) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.Fallbacks) > 0 {
		active.Host = c.Host
	}
}

// setHostAside takes a host out of use after a failure that spent no pass, and says who takes over, if one can.
func (r *Run) setHostAside(order *hostOrder, c *candidate, pass agentJob, failure host.Failure, began time.Time) {
	order.failed(c, failure, began, time.Now())
	if next := order.choose(time.Now(), 0); next.obstacle == nil {
		r.Display.handedOver(pass, c.Traits().Title, next.Traits().Title, failure)
	} else if len(order.all) > 1 && !failure.Temporary() {
		// The wait that may follow names only the host that is waited for.
		r.Display.Note(pass.label() + ": " + c.Traits().Title + " met " + failure.String())
	}
}

// patience has a reviewer's rate limit or outage waited out as the agent's is. A review by the loop's own host
// goes to the next in the order, as a pass would.
func (r *Run) patience(s loop.State) judge.Patience {
	order, waited := &hostOrder{}, time.Duration(0)
	if reviewsItself(s.Terms) {
		order = &r.order
	}
	retry := func(ctx context.Context, name string, failure host.Failure) (string, error) {
		cuttable, cut := context.WithCancelCause(ctx)
		defer cut(nil)
		active := r.addJob(agentJob{Pass: s.Pass + 1}, cut)
		defer r.removeJob(active)
		if order.named(name) == nil {
			order = &hostOrder{all: []*candidate{{Program: agent.Program{Host: name}}}}
		}
		r.setHostAside(order, order.named(name), active.agentJob, failure, time.Now())
		next, err := r.nextAgent(cuttable, order, active, "the reviewer ", &waited)
		if err != nil {
			return "", err
		}
		return next.Host, nil
	}
	return judge.Patience{MaxWait: order.ownRetry(r.MaxWait), Retry: retry}
}
