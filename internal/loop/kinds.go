package loop

// Kind is what a notice is about. It is stored, so a kind keeps its name.
type Kind string

// Kinds about checks.
const (
	Flaky          Kind = "flaky"
	KeyWithheld    Kind = "keyWithheld"
	NotInstalled   Kind = "notInstalled"
	Tampered       Kind = "tampered"
	ChecksWritten  Kind = "checksWritten"
	ChecksChanged  Kind = "checksChanged"
	ChangeAccepted Kind = "changeAccepted"
	Unjudged       Kind = "unjudged"
	UsersChecks    Kind = "usersChecks"
	LeftBroken     Kind = "leftBroken"
	FailsAnyway    Kind = "failsAnyway"
	KnownFailures  Kind = "knownFailures"
)

// Kinds about a claim, and about how the agent is doing.
const (
	NotAccepted    Kind = "notAccepted"
	PromiseRefused Kind = "promiseRefused"
	NotTaken       Kind = "notTaken"
	OpenDoubts     Kind = "openDoubts"
	DoubtAccepted  Kind = "doubtAccepted"
	OpenFindings   Kind = "openFindings"
	NearMiss       Kind = "nearMiss"
	NothingChanged Kind = "nothingChanged"
	NoPromise      Kind = "noPromise"
	NoHypothesis   Kind = "noHypothesis"
	LastChance     Kind = "lastChance"
	Repeating      Kind = "repeating"
	NewMessage     Kind = "newMessage"
	NeverDelivered Kind = "neverDelivered"
	NotDelivered   Kind = "notDelivered"
	StillWaiting   Kind = "stillWaiting"
	BackgroundNews Kind = "backgroundNews"
	Outlasted      Kind = "outlasted"
)

// Kinds of doubt.
const (
	ChecksUnknown    Kind = "checksUnknown"
	OldChecksUntried Kind = "oldChecksUntried"
	OldChecksFail    Kind = "oldChecksFail"
	ChangeDefended   Kind = "changeDefended"
	CommitsUntried   Kind = "commitsUntried"
	IdleTask         Kind = "idleTask"
	IdleItem         Kind = "idleItem"
	CriteriaDropped  Kind = "criteriaDropped"
	TickedAsUndone   Kind = "tickedAsUndone"
)

// Kinds about the queue.
const (
	QueueUnreadable Kind = "queueUnreadable"
	Reopened        Kind = "reopened"
	GivenUp         Kind = "givenUp"
	UndoneTwice     Kind = "undoneTwice"
	Skipped         Kind = "skipped"
	Vanished        Kind = "vanished"
	ItemsAdded      Kind = "itemsAdded"
	StepByStep      Kind = "stepByStep"
	LeftToUser      Kind = "leftToUser"
	CriteriaLost    Kind = "criteriaLost"
	Unmarked        Kind = "unmarked"
	PlanMoved       Kind = "planMoved"
	NeverApproved   Kind = "neverApproved"
)

// Kinds about files and commits.
const (
	NoRepository     Kind = "noRepository"
	NoCheckpoint     Kind = "noCheckpoint"
	PlanEditsLost    Kind = "planEditsLost"
	UsersWorkLost    Kind = "usersWorkLost"
	Stashed          Kind = "stashed"
	ResumedWithout   Kind = "resumedWithout"
	RolledBack       Kind = "rolledBack"
	PassUndone       Kind = "passUndone"
	NothingToUndo    Kind = "nothingToUndo"
	RollbackCutShort Kind = "rollbackCutShort"
	NotRestored      Kind = "notRestored"
	Deleted          Kind = "deleted"
	UserRestored     Kind = "userRestored"
	UserUndidItem    Kind = "userUndidItem"
	Mixed            Kind = "mixed"
	Swept            Kind = "swept"
	Withdrawn        Kind = "withdrawn"
	SecretCommitted  Kind = "secretCommitted"
	SecretWithheld   Kind = "secretWithheld"
	SecretKept       Kind = "secretKept"
	CommitRefused    Kind = "commitRefused"
	CommitsFail      Kind = "commitsFail"
	WorkInNested     Kind = "workInNested"
	SetAside         Kind = "setAside"
	WorktreeLost     Kind = "worktreeLost"
	OwnWorktree      Kind = "ownWorktree"
	Carried          Kind = "carried"
	StepsCarried     Kind = "stepsCarried"
	Afresh           Kind = "afresh"
)

// Other kinds. A Problem is worded by the reader, host or command that had it. Said and Told came as sentences
// from a conversion.
const (
	AgentStopped Kind = "agentStopped"
	Unapproved   Kind = "unapproved"
	LoopQueued   Kind = "loopQueued"
	MoreInLog    Kind = "moreInLog"
	Problem      Kind = "problem"
	Said         Kind = "said"
	Told         Kind = "told"
)
