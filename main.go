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

func main() {
	machine, err := host.System()
	if err != nil {
		fmt.Fprintln(os.Stderr, "brimline:", err)
		os.Exit(cli.ExitFailure)
	}
	app := cli.New(machine, providers.All, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	os.Exit(app.Execute(os.Args[1:]))
}
