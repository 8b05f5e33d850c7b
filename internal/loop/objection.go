package loop

import "strings"

// objection is one reason why a claim cannot stand.
type objection struct {
	why string
	// check is the command whose failure that states, if it states one.
	check string
	// unavailable means that something could not be asked, which is no fault of the agent's.
	unavailable bool
}

// failureOf is the objection of a check that did not pass.
func failureOf(c Check) objection {
	return objection{why: c.Problem(), check: c.Command, unavailable: c.Result == Unavailable}
}

// noticeOf gives some objections as the detail of a notice.
func noticeOf(kind Kind, objections ...objection) Notice {
	n := Notice{Kind: kind}
	var whys []string
	for _, o := range objections {
		if whys = append(whys, o.why); o.check != "" {
			n.Failed = append(n.Failed, o.check)
		}
	}
	n.Detail = strings.Join(whys, "; ")
	return n
}

func (e Evidence) rejection() objection { return objection{why: e.Rejected, check: e.rejectedFor} }
