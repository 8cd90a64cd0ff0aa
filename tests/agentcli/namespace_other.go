//go:build !linux

package agentcli

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("only Linux has them")

func startWithoutNetwork(*exec.Cmd) error { return errNotLinux }

func raiseLoopback() error { return errNotLinux }
