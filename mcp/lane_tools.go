package mcp

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/usage"
	"brimline/assets/schemas"
)

// instructions name the tools, because some clients show the model nothing else at first.
const instructions = "Brimline reports how much of each AI coding subscription is used, at once from a local cache.\n" +
	"Call which_plan_has_room before long, expensive or parallel work, and before starting subagents. " +
	"Do what its advice says.\n" +
	"Plans: usage_status, lane_detail. One provider's accounts: best_account, list_accounts, get_usage. " +
	"Where it went: limit_breakdown, recent_activity, spend_summary (API value, not a bill).\n" +
	"Percentages mean used, and ~ marks an estimate. Say when a reading is old."

func (s *Server) laneTools() []tool {
	type laneArguments struct {
		Provider string `json:"provider"`
	}
	return []tool{
		{
			name:  "usage_status",
			title: "Usage of every plan",
			description: "Every plan's percent used, pace against the clock, reset time, forecast and reading age, " +
				"with the verdict for your own plan.",
			output: schemas.Status,
			call:   withoutArguments(func(v report.View) (answer, error) { return limits.Of(v).Status(), nil }),
		},
		{
			name:  "which_plan_has_room",
			title: "Which plan has room",
			description: "Call before long or parallel work. Gives the points left in your own plan's short and long " +
				"window, and one thing to do: go on, keep it small, wait until a time, or hand over to a named plan.",
			inputs: []protocol.ToolOption{
				protocol.WithNumber("need", protocol.Description("The job's size, in points of a 5-hour window.")),
				protocol.WithString("provider", protocol.Description("Only this provider's plans.")),
				protocol.WithString("model",
					protocol.Description("Only plans with room for this model, such as opus.")),
			},
			output: schemas.Room,
			call:   whichPlanHasRoom,
		},
		{
			name: "lane_detail", title: "One plan in detail",
			description: "Every window of one plan: 5-hour, daily, weekly, monthly, and those of single models.",
			inputs: []protocol.ToolOption{protocol.WithString("provider", protocol.Required(),
				protocol.Description("A provider ("+s.providerNames()+"), or a lane id such as claude:work."))},
			output: schemas.Lane,
			call: withArguments(func(v report.View, a laneArguments) (answer, error) {
				if a.Provider == "" {
					return nil, errors.New("name a provider: " + s.providerNames())
				}
				account, err := v.Find(a.Provider)
				if err != nil {
					return nil, err
				}
				return limits.Of(v).Detail(account), nil
			}),
		},
	}
}

// whichPlanHasRoom lets unknown arguments pass, since some clients add a placeholder to a call that has none.
func whichPlanHasRoom(v report.View, raw json.RawMessage) (answer, error) {
	var arguments struct {
		Provider string          `json:"provider"`
		Model    string          `json:"model"`
		Need     json.RawMessage `json:"need"`
	}
	err := json.Unmarshal(raw, &arguments)
	if raw != nil && err != nil {
		return nil, argumentError(err)
	}
	query := report.RoomQuery{Provider: arguments.Provider, Model: arguments.Model}
	// Models also write the size as "20%", and fill in null or 0 for none.
	need := strings.Trim(string(arguments.Need), `"`)
	if !slices.Contains([]string{"", "null", "0"}, need) {
		query.Need, err = usage.ParsePoints("need", need)
		if err != nil {
			return nil, err
		}
	}
	v, err = v.For(query)
	return limits.Of(v).Room(), err
}

func (s *Server) providerNames() string { return strings.Join(s.Catalog.IDs(), ", ") }
