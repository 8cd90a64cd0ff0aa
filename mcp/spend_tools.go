package mcp

import (
	"brimline/app/report"

	"brimline/app/report/spending"
)

func (s *Server) spendTools() []tool {
	return []tool{
		{
			name:  "spend_summary",
			title: "API value of each plan",
			description: "What each plan's tokens would cost at API prices today and in the last 7 and 30 days, " +
				"the plan's price, and the ratio of the two. A subscription does not bill this value: say so when " +
				"quoting it.",
			call: withoutArguments(func(v report.View) (answer, error) { return s.Spend(v, spending.RowQuery{}) }),
		},
		{
			name:  "recent_activity",
			title: "Recent agent sessions",
			description: "The agent sessions active today or in the last 5 hours: tool, project name, model, " +
				"tokens, API value and burn rate, its share of its limit, and the one that is burning most now.",
			call: withoutArguments(func(v report.View) (answer, error) { return s.Activity(v) }),
		},
	}
}
