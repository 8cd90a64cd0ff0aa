package mcp

import (
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"brimline/app/report"
	"brimline/app/report/breakdown"
)

// sharesListed bounds what a model has to read.
const sharesListed = 10

func (s *Server) shareTools() []tool {
	return []tool{
		{
			name:  "limit_breakdown",
			title: "Where a limit went",
			description: "Each session's share of the running window in percent, your own session's share, " +
				"use elsewhere, and avoidable causes.",
			inputs: []protocol.ToolOption{
				protocol.WithString("provider", protocol.Description("A provider or lane id. Default: your own plan.")),
				protocol.WithString("window", protocol.Description("5h (default) or week.")),
				protocol.WithString("by",
					protocol.Description(strings.Join(breakdown.ShareKeyNames(), ", ")+". Default: session.")),
			},
			call: withArguments(func(v report.View, query breakdown.Query) (answer, error) {
				query.Most = sharesListed
				return s.Breakdown(v, query)
			}),
		},
	}
}
