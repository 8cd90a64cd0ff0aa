package usage_test

import (
	"time"

	"brimline/app/usage/usagetest"
)

const day = 24 * time.Hour

var (
	now     = usagetest.Now
	limit   = usagetest.Limit
	session = usagetest.Session
	week    = usagetest.Week
	scoped  = usagetest.Scoped
	aged    = usagetest.Aged
	account = usagetest.Account
	named   = usagetest.Named
	blocked = usagetest.Blocked
)
