package loop

// Branch is what a loop with Terms.Branch remembers of it.
type Branch struct {
	// From is the branch that it was entered from, and Base the commit that the loop began at.
	From string `json:"from,omitempty"`
	Base string `json:"base,omitempty"`
}
