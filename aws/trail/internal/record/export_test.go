package record

import "testing"

const MaxServiceCalls = maxServiceCalls

// BreakDecoders makes two kinds of record panic while they are decoded, since no input is known to:
// a service's event that has no name, and a row whose identity is not an object.
func BreakDecoders(t *testing.T) {
	forEvents, forRows := mishap, principalARN
	mishap, principalARN = nil, nil
	t.Cleanup(func() { mishap, principalARN = forEvents, forRows })
}
