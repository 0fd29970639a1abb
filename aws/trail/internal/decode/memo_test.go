package decode

import "testing"

func TestAMemoKeepsAllUntilItIsFullAndThenStartsAgain(t *testing.T) {
	var squares memo[int]
	ask := func(from, to int) (built int) {
		for n := from; n < to; n++ {
			if got := remember(&squares, n, func() int { built++; return n * n }); got != n*n {
				t.Fatalf("%d gives %d", n, got)
			}
		}
		return built
	}
	for _, step := range []struct{ from, to, built, held int }{
		{0, maxRemembered, maxRemembered, maxRemembered},
		{0, maxRemembered, 0, maxRemembered},
		{maxRemembered, maxRemembered + 1, 1, 1},
		{0, 10, 10, 11},
	} {
		if built := ask(step.from, step.to); built != step.built || squares.used != step.held {
			t.Errorf("%+v: built %d and holds %d", step, built, squares.used)
		}
	}
}
