package guard

// Version 0.1.0 watched two limits only, and stored a pause's reason without their names.
var limitsOfReason = map[Reason][]string{
	ReasonFiveHour: {"5h"},
	ReasonWeekly:   {"week"},
	ReasonBoth:     {"5h", "week"},
}

// NameLimits fills in the limits of the pauses that were stored without them.
func (p *Pauses) NameLimits() {
	for i, pause := range p.Pauses {
		if len(pause.Limits) == 0 {
			p.Pauses[i].Limits = limitsOfReason[pause.Reason]
		}
	}
}

// NameLimits fills in the limits of the paused entries that were stored without them.
func (c *Control) NameLimits() {
	for i, e := range c.Accounts {
		if e.PauseReason != nil && len(e.PauseLimits) == 0 {
			c.Accounts[i].PauseLimits = limitsOfReason[*e.PauseReason]
		}
	}
}
