package agent

import "testing"

// Add puts one more entry in the table until the test ends.
func Add(t *testing.T, a Agent) {
	before := table
	table = append(All(), a)
	t.Cleanup(func() { table = before })
}
