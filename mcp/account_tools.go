package mcp

import (
	protocol "github.com/mark3labs/mcp-go/mcp"

	"brimline/app/report"
	"brimline/app/report/limits"
)

func (s *Server) accountTools() []tool {
	type usageArguments struct {
		Provider      string `json:"provider"`
		Account       string `json:"account"`
		IncludeHidden bool   `json:"include_hidden"`
	}
	includeHidden := protocol.WithBoolean("include_hidden", protocol.Description("Include hidden accounts."))
	type listArguments struct {
		IncludeHidden bool `json:"include_hidden"`
	}
	return []tool{
		{
			name: "list_accounts", title: "Accounts",
			description: "Each account's provider, address, organization, plan and state, without numbers.",
			inputs:      []protocol.ToolOption{includeHidden},
			call: withArguments(func(v report.View, a listArguments) (answer, error) {
				accounts, err := limits.Of(v).Select("", a.IncludeHidden)
				return limits.Of(v).ListAccounts(accounts), err
			}),
		},
		{
			name:  "get_usage",
			title: "Limits by account",
			description: "The limits of every account, of one provider's, or of one: percent used, reset time, " +
				"extra usage and the age of the numbers.",
			inputs: []protocol.ToolOption{
				protocol.WithString("provider", protocol.Description("Only this provider.")),
				protocol.WithString("account", protocol.Description("Only this account, by address or id.")),
				includeHidden,
			},
			call: withArguments(func(v report.View, a usageArguments) (answer, error) {
				v, err := v.Only(a.Provider)
				if err != nil {
					return nil, err
				}
				accounts, err := limits.Of(v).Select(a.Account, a.IncludeHidden)
				return limits.Of(v).Usage(accounts), err
			}),
		},
		{
			name:  "best_account",
			title: "Account with the most room",
			description: "Ranks one provider's accounts by the room left on the limit that decides. " +
				"Call it once for each provider to compare. It switches nothing.",
			inputs: []protocol.ToolOption{
				protocol.WithString("provider", protocol.Description("Default: "+s.Catalog[0].ID+".")),
				protocol.WithString("window", protocol.Enum("any", "session", "day", "week", "month", "period"),
					protocol.Description("The limit to rank by. Default: any, for every account-wide limit.")),
				protocol.WithString("model", protocol.Description("Also count this model's own limit, such as opus.")),
			},
			call: withArguments(func(v report.View, q limits.BestQuery) (answer, error) {
				return limits.Of(v).Best(q)
			}),
		},
	}
}
