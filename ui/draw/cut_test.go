package draw

import (
	"strings"
	"testing"
)

func TestNamesThatBeginAlikeAreCutInTheMiddle(t *testing.T) {
	for names, want := range map[string]string{
		"nightly-ledger-worker-1|nightly-ledger-worker-2|web":               "✖ night…worker-1|✖ night…worker-2|✖ web",
		"nightly-ledger-eu-worker (Boto3)|nightly-ledger-us-worker (Boto3)": "✖ night…r-eu-wo…|✖ night…r-us-wo…",
		"nightly-ledger-worker|nightly-ledger-worker-2":                     "✖ night…worker|✖ night…worker-2",
		"nightly-ledger-worker|nightly-ledger-worker":                       "✖ nightly-ledge…|✖ nightly-ledge…",
		"nightly-ledger-worker|hourly-ledger-worker":                        "✖ nightly-ledge…|✖ hourly-ledger…",
		"steady, growing by 1/s|steady, growing by 2/s":                     "✖ steady, growi…|✖ steady, growi…",
		"監視監視監視監視監視監視甲|監視監視監視監視監視監視乙":                                       "✖ 監視…視監視甲|✖ 監視…視監視乙",
	} {
		columns := []Column[string]{{Squeeze: 5, Text: func(name string) Line { return Text(Bad, "✖ ").Add(Plain, name) }}}
		_, rows := Table(columns, strings.Split(names, "|"), 16)
		var got []string
		for _, row := range rows {
			if got = append(got, strings.TrimSpace(row.String())); row.Width() != 16 {
				t.Errorf("%q is %d cells wide", row, row.Width())
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
