package awstest

import (
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"
)

// Simulate runs a test on a simulated clock that starts at noon on 1 January 2027, UTC, with the SDK's jitter seeded.
// The test gives its clients a fake as their HTTP client, so the environment's endpoint is never dialled.
func Simulate(t *testing.T, test func(*testing.T)) {
	t.Helper()
	Setenv(t, "http://127.0.0.1:1")
	cryptotest.SetGlobalRandom(t, 1) // the SDK draws from crypto/rand
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)))
		test(t)
	})
}
