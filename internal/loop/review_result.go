package loop

// Reviewer gives the second opinion: a host with an optional model, or a shell command.
type Reviewer struct {
	Host    string `json:"host,omitempty"`
	Model   string `json:"model,omitempty"`
	Command string `json:"command,omitempty"`
}

// Finding is one reason why a reviewer failed a claim. File and Line may be unknown.
type Finding struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Review is how one review came out.
type Review struct {
	// Result is Unavailable after a crash, a timeout or a reply with no verdict. Cause then says which.
	Result Result `json:"result,omitempty"`
	Cause  string `json:"cause,omitempty"`
	// Lasting means that the cause is not one that another pass could outlast.
	Lasting bool `json:"-"`
	// Findings belong to a fail, which has at least one.
	Findings []Finding `json:"findings,omitempty"`
	// Evidence is the reviewer's word on each criterion, where it gave one.
	Evidence []Tick `json:"evidence,omitempty"`
	// ChecksAccepted means that it was asked about changed check files, and passed the claim.
	ChecksAccepted bool `json:"checksAccepted,omitempty"`
	// Resolved counts the earlier findings that are resolved, by its own account.
	Resolved int   `json:"resolved,omitempty"`
	Used     Usage `json:"used,omitzero"`
}
