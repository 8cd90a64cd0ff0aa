// Clocked is Brimline on a clock that a test sets, by the modification time of ~/clock.
package main

import (
	"log"
	"os"
	"path/filepath"
	"time"

	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
)

func main() {
	machine, err := host.System()
	if err != nil {
		log.Fatal(err)
	}
	machine.Now = func() time.Time {
		clock, err := os.Stat(filepath.Join(machine.Home, "clock"))
		if err != nil {
			log.Fatal(err)
		}
		return clock.ModTime()
	}
	streams := cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	os.Exit(cli.New(machine, providers.All, streams).Execute(os.Args[1:]))
}
