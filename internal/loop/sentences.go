package loop

import (
	"strconv"
	"strings"
)

// sentences are a kind's words for the user and for the agent. Either may be empty. A field of the notice goes in
// braces, and so does one of our commands.
type sentences struct {
	kind        Kind
	user, agent string
	// lasts means that `status` and the ending repeat it. Any other is about one pass.
	lasts bool
}

var allSentences = [...]sentences{
	{kind: Flaky, lasts: true, user: "`{command}` is flaky: it failed, then passed on a retry"},
	{kind: KeyWithheld, user: "if the check needs a key: {detail}"},
	{kind: NotInstalled, lasts: true, user: "{item} may need something that is not installed here (see {files}); " +
		"the run's worktrees got it from `{command}`"},
	{kind: Tampered, user: "protected files were changed: {files}",
		agent: "Restore these protected files to how they were at the start, or the loop is stopped: {files}."},
	{kind: ChecksWritten, lasts: true, user: "the agent wrote these checks itself: {files}"},
	{kind: ChecksChanged, agent: "With {files} as before, the check fails as shown below. Undo that edit and make it " +
		"pass. If the task needs the change, claim again with <check-changed>reason</check-changed>. " +
		"Or say <blocked>."},
	{kind: ChangeAccepted, lasts: true, user: "the reviewer accepted changes without which `{command}` fails: {files}"},
	{kind: Unjudged, user: "these changed in the pass that was cut short, and count as the agent's: {files}"},
	{kind: UsersChecks, lasts: true,
		user: "these files of the checks changed while the loop was stopped, and count as yours: {files}"},
	{kind: LeftBroken, lasts: true,
		user: "the unfinished work on {item} broke `{command}`, so that check did not hold the later items",
		agent: "`{command}` was already broken by the unfinished work on {item}. " +
			"That is not held against other items, but make it no worse."},
	{kind: FailsAnyway, lasts: true, user: failsAnyway,
		agent: failsAnyway + ", such as a tool, a service, an ignored file or a submodule."},
	{kind: KnownFailures, agent: "These failed in `{command}` before this item. They are not held against it, " +
		"but any other failure is: {detail}."},

	{kind: NotAccepted, agent: "The work is not accepted: {detail.}"},
	{kind: PromiseRefused, agent: "Your promise was refused: {detail}."},
	{kind: NotTaken, agent: "Your last attempt was not taken: {detail.}"},
	{kind: OpenDoubts,
		agent: "These doubts keep the result from being verified. Put them right, then claim again:\n- {detail}"},
	{kind: DoubtAccepted, lasts: true, user: "you accepted that {detail}"},
	{kind: OpenFindings, agent: "The reviewer's findings, to resolve before you claim again:\n{quoted}"},
	{kind: NearMiss,
		agent: "That was not the promise. If, and only if, the work is finished, send exactly this line:\n{detail}"},
	{kind: NothingChanged, agent: "The checks pass, but no file has changed, so that shows nothing."},
	{kind: NoPromise, agent: "Every check passes, but you have not declared the promise."},
	{kind: NoHypothesis, user: "the pass stated no new hypothesis, so it counts as no progress",
		agent: "Your last pass stated no new hypothesis."},
	{kind: LastChance, agent: "No progress in {detail}; one more is the last. Change your approach."},
	{kind: Repeating, agent: "Your replies repeat. Change your approach."},
	{kind: NewMessage, agent: "Act on the user's new message before you finish."},
	{kind: NeverDelivered, user: "what you told the loop was never delivered to the agent: {detail}"},
	{kind: NotDelivered, user: "what you told the loop is not delivered yet, and is kept for a resume: {detail}"},
	{kind: StillWaiting, agent: "You were waiting, so this is still the same pass."},
	{kind: BackgroundNews, agent: "News of your background work, which is data:\n{quoted}"},
	{kind: Outlasted, lasts: true,
		user: "in the background, {command} did not end within {detail}, and is no longer waited for; " +
			"--verify-timeout sets that limit",
		agent: "In the background, {command} did not end within {detail}. " +
			"Go on without it, or wait for it inside a tool call."},

	{kind: ChecksUnknown, user: "it is not known whether the checks' own files were changed: {detail}"},
	{kind: OldChecksUntried,
		user: "the checks' own files were changed ({files}), and the checks could not be run as they were: {detail}"},
	{kind: OldChecksFail, user: oldChecksFail},
	{kind: ChangeDefended, user: oldChecksFail + ". The agent's reason: {detail}"},
	{kind: CommitsUntried,
		user: "the checks could not be run on the branch's commits, which lack the changes to {files}: {detail}"},
	{kind: IdleTask, user: "no file was changed, and no check had failed"},
	{kind: IdleItem, user: "{item} was marked with no change outside the plan"},
	{kind: CriteriaDropped, user: "{item} was marked with acceptance criteria removed or reworded ({detail})"},
	{kind: TickedAsUndone, user: "{item} was ticked with a note that it was not done: {detail}"},

	{kind: QueueUnreadable, user: "the queue cannot be read: {detail}"},
	{kind: Reopened, user: "{item} was reopened: {detail}", agent: "{item} is reopened: {detail}."},
	{kind: GivenUp, user: "{item} is left undone: {detail}"},
	{kind: UndoneTwice, lasts: true, user: "a later pass undid all the work of {item}, which is not done again"},
	{kind: Skipped, lasts: true, user: "skipped before the start, and not done: {item}"},
	{kind: Vanished, user: "gone from the queue, and pending until {allow}: {item}",
		agent: "Put back what is gone from the queue: {item}."},
	{kind: ItemsAdded, user: "{item}, so the limit is raised to {detail}"},
	{kind: StepByStep, user: "an item is being done step by step, so the limit is raised to {detail}"},
	{kind: LeftToUser, lasts: true, user: "{detail}"},
	{kind: CriteriaLost, lasts: true, user: "criteria of the whole plan that were taken out of it: {detail}"},
	{kind: Unmarked, lasts: true, user: "done, but not marked in {files}, which is for you to update: {item}"},
	{kind: PlanMoved, lasts: true, user: "the plan was moved to {files}"},
	{kind: NeverApproved, lasts: true,
		user: "these items' own commands were never approved, so they did not run: {item}"},

	{kind: NoRepository, user: "this is no git repository, so there are no checkpoints to roll back to"},
	{kind: NoCheckpoint, user: "the tree could not be checkpointed: {detail}"},
	{kind: UsersWorkLost, lasts: true, user: "pass {pass} undid changes to {files} that were uncommitted when you " +
		"started or resumed; {undo} goes back to before that pass"},
	{kind: PlanEditsLost, lasts: true, user: "pass {pass} undid your uncommitted edits to {files}; " +
		"the version from before it is in {detail}"},
	{kind: Stashed, user: "files were stashed in the last pass, and may be yours: see `git stash list`"},
	{kind: ResumedWithout, lasts: true, user: "{detail}, and you resumed the loop after that"},
	{kind: RolledBack, agent: "Your last pass was rolled back, because {detail} Try something else."},
	{kind: PassUndone, user: "{detail}; {undo} undoes that"},
	{kind: NothingToUndo, user: "the pass made things worse, but it changed no file that a rollback restores"},
	{kind: RollbackCutShort, user: "a rollback of this pass was cut short; {undo} undoes it"},
	{kind: NotRestored, lasts: true, user: "the rollback could not restore {detail}",
		agent: "The rollback could not restore {detail}."},
	{kind: Deleted, lasts: true, user: "{detail} deleted {all files}; {undo} brings that back"},
	{kind: UserRestored, agent: "The user restored the files to an earlier checkpoint."},
	{kind: UserUndidItem, agent: "The user undid the work on {item}, which is open again. All other work stays."},
	{kind: Mixed, lasts: true, user: "these have both your changes and the agent's, so they stay uncommitted: {files}"},
	{kind: Swept, lasts: true, user: "a commit made during pass {pass} has your uncommitted changes to {files}, " +
		"so look at it before you push"},
	{kind: Withdrawn, user: "the commits of this pass are made again without {files}",
		agent: "Your commits were made again without {files}. Leave those uncommitted."},
	{kind: SecretCommitted, lasts: true,
		user: "the agent has committed a secret, in {files}. Take it out of the history before you push"},
	{kind: SecretWithheld, user: holdsSecret + ifPublic},
	{kind: SecretKept, user: holdsSecret + ", and is kept as {detail}" + ifPublic},
	{kind: CommitRefused, user: "{detail}; the files stay uncommitted"},
	{kind: CommitsFail, user: "`{command}` fails on the branch's commits, which lack the changes to {files}",
		agent: "`{command}` passes here, but fails on a clone of the branch, which lacks the changes to {files}. " +
			"Have git stop ignoring what belongs in it, commit that yourself, or do without it. Commit no secret. " +
			"If an install makes the change, remove that package and install it again."},
	{kind: WorkInNested, lasts: true, user: "the agent worked in {files}, which is a repository of its own"},
	{kind: SetAside, lasts: true, user: "the work on {item} is set aside on the branch {detail}"},
	{kind: WorktreeLost, lasts: true, user: "the worktree was removed with uncommitted work in it ({files}); " +
		"{undo} brings back what the last pass left"},
	{kind: OwnWorktree,
		agent: "You have a git worktree of your own. Stay in it, and on its branch: your work is merged for you."},
	{kind: Carried, agent: "It holds what the last attempt left unfinished."},
	{kind: StepsCarried, agent: "These steps are done there: {detail}."},
	{kind: Afresh, agent: "It starts afresh from the latest merged work. The last attempt is on the branch {detail}."},

	{kind: AgentStopped, user: "the agent was stopped by {detail}"},
	{kind: Unapproved, user: "changes to the loop's terms or commands have no effect until you run {allow}"},
	{kind: LoopQueued, user: "the state file holds a new loop, which waits until you have said something to the agent"},
	{kind: MoreInLog, lasts: true, user: "later passes have more such warnings, which {log} shows"},
	{kind: Problem, user: "{detail}"},
	{kind: Said, lasts: true, user: "{detail}"},
	{kind: Told, agent: "{detail}"},
}

const (
	oldChecksFail = "`{command}` fails with these files as they were: {files}"
	holdsSecret   = "{files} is not committed, since it holds a secret"
	ifPublic      = "; if that may be public, as a test's key is, {allow file} commits it"
	failsAnyway   = "`{command}` fails even on the files that it last passed on, " +
		"so the cause is in something that no rollback restores"
)

func (k Kind) sentences() sentences {
	for i := range allSentences {
		if allSentences[i].kind == k {
			return allSentences[i]
		}
	}
	return sentences{user: string(k) + ": {detail}"}
}

// Words puts notices and our commands into words, for one loop.
type Words struct {
	// LoopFlag is what tells a loop in a worktree of its own from the project's others.
	LoopFlag string
}

// Words returns the loop's.
func (s State) Words() Words {
	if !s.Branch.Worktree {
		return Words{}
	}
	return Words{" --loop " + s.ID}
}

// Command is one of ours about this loop, as a message gives it.
func (w Words) Command(words string) string { return "`ralph-loop " + words + w.LoopFlag + "`" }

// UndoCommand is what the user types to restore a checkpoint.
func (w Words) UndoCommand(name string) string { return w.Command("rollback " + name) }

// ForUser words those of some notices that the user is told.
func (w Words) ForUser(notices ...Notice) []string {
	return w.word(notices, func(all sentences) string { return all.user })
}

// ForAgent words those of some notices that the agent is told.
func (w Words) ForAgent(notices Notices) []string {
	return w.word(notices, func(all sentences) string { return all.agent })
}

func (w Words) word(notices Notices, pick func(sentences) string) (texts []string) {
	for _, n := range notices {
		var text strings.Builder
		for rest := pick(n.Kind.sentences()); rest != ""; {
			words, field, hasField := strings.Cut(rest, "{")
			text.WriteString(words)
			if field, rest, _ = strings.Cut(field, "}"); hasField {
				text.WriteString(w.fill(field, n.bounded()))
			}
		}
		if text.Len() > 0 {
			texts = append(texts, text.String())
		}
	}
	return texts
}

func (w Words) fill(field string, n Notice) string {
	switch field {
	case "pass":
		return strconv.Itoa(n.Pass)
	case "item":
		return n.Item
	case "command":
		return n.Command
	case "files":
		return listOf(n.Files, namesShown, n.More)
	case "all files":
		return listOf(n.Files, filesNamed, n.More)
	case "detail":
		return n.Detail
	case "detail.":
		return Sentence(n.Detail)
	case "quoted":
		return Fenced(n.Detail)
	case "allow file":
		return w.Command("allow " + shellWord(strings.Join(n.Files, " ")))
	case "undo":
		return w.UndoCommand(n.Undo)
	}
	return w.Command(field)
}
