package simulation_test

import (
	"testing"

	"brimline/tests/harness"
)

func TestMain(m *testing.M) { harness.SlowPackage(m) }
