// Brimline shows how much of each AI coding subscription is used: in the menu
// bar, on the command line, and to agents over MCP.
package main

import (
	"fmt"
	"os"

	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) (code int) {
	direct := cli.CalledByAgent(args)
	if direct != nil {
		// An agent takes exit code 2, which a panic gives, as an order to refuse its tool call.
		// A status line that fails must say so, since its shell line then runs the user's own.
		defer func() {
			fault := recover()
			if fault != nil {
				fmt.Fprintln(os.Stderr, "brimline:", fault)
				code = cli.ExitFailure
			}
			if args[0] == "hook" {
				code = 0
			}
		}()
	}
	machine, err := host.System()
	if err != nil {
		fmt.Fprintln(os.Stderr, "brimline:", err)
		return cli.ExitFailure
	}
	app := cli.New(machine, providers.All, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	if direct == nil {
		return app.Execute(args)
	}
	direct(app, args[1:])
	return 0
}
