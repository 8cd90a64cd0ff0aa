package mcp

import (
	"encoding/json"
	"errors"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"brimline/app/report"
	"brimline/assets/schemas"
)

// instructions name the tools, because some clients show the model nothing else at first.
const instructions = `Brimline reports how much of each AI coding subscription is used, at once from a local cache.
Call which_plan_has_room before long, expensive or parallel work, and before starting subagents. On WATCH or STOP, tell the user and name the plan that has room.
Plans: usage_status, lane_detail. One provider's accounts: best_account, list_accounts, get_usage. Where it went: limit_breakdown, recent_activity, spend_summary (API value, not a bill).
Percentages mean used. Say when a reading is stale.`

func (s *Server) laneTools() []tool {
	type laneArguments struct {
		Provider string `json:"provider"`
	}
	return []tool{
		{
			name:        "usage_status",
			title:       "Usage of every plan",
			description: "Every plan's percent used, pace against the clock, reset time, forecast and reading age, with the verdict for your own plan.",
			output:      schemas.Status,
			call:        plain(func(v report.View) (answer, error) { return v.Status(), nil }),
		},
		{
			name:  "which_plan_has_room",
			title: "Which plan has room",
			description: "Call before long or parallel work. Gives the verdict for your own plan (GO, WATCH, STOP or CHECK), " +
				"the plan that the next job should go to with the command that starts it, and every usable plan, least used first.",
			inputs: []protocol.ToolOption{
				protocol.WithString("provider", protocol.Description("Only this provider's plans.")),
				protocol.WithString(
					"model",
					protocol.Description("Only plans with room for this model, such as opus."),
				),
			},
			output: schemas.Room,
			call: func(v report.View, arguments json.RawMessage) (answer, error) {
				// Unknown arguments pass, since some clients add a placeholder to a call that has none.
				var query report.RoomQuery
				if err := json.Unmarshal(arguments, &query); arguments != nil && err != nil {
					return nil, argumentError(err)
				}
				v, err := v.For(query)
				return v.Room(), err
			},
		},
		{
			name: "lane_detail", title: "One plan in detail",
			description: "Every window of one plan: 5-hour, daily, weekly, monthly, and those of single models.",
			inputs: []protocol.ToolOption{protocol.WithString("provider", protocol.Required(),
				protocol.Description("A provider ("+s.providerNames()+"), or a lane id such as claude:work."))},
			output: schemas.Lane,
			call: taking(func(v report.View, a laneArguments) (answer, error) {
				if a.Provider == "" {
					return nil, errors.New("name a provider: " + s.providerNames())
				}
				account, err := v.Find(a.Provider)
				if err != nil {
					return nil, err
				}
				return v.Detail(account), nil
			}),
		},
	}
}

func (s *Server) providerNames() string { return strings.Join(s.Catalog.IDs(), ", ") }
