package quotas

import (
	"slices"
	"testing"
)

func find(t *testing.T, buckets []Bucket, id ID) Bucket {
	t.Helper()
	i := slices.IndexFunc(buckets, func(b Bucket) bool { return b.ID == id })
	if i < 0 {
		t.Fatalf("no bucket %s", id)
	}
	return buckets[i]
}

func TestCatalogueHas23BucketsAnd53DistinctActions(t *testing.T) {
	buckets := Rules{}.Buckets("", "us-east-1", nil)
	var actions []string
	for _, b := range buckets {
		actions = append(actions, b.Actions...)
	}
	slices.Sort(actions)
	if len(buckets) != 23 || len(actions) != 53 || len(slices.Compact(actions)) != 53 {
		t.Errorf("%d buckets and %d actions", len(buckets), len(actions))
	}
}

func TestLimitComesFromTheFirstSourceThatHasOne(t *testing.T) {
	applied := Values{"L-6BAD92DD": {300, true}, "L-551A4E9D": {30, true}}
	config := []ScopedLimit{
		{Account: "1", ID: FargateOnDemand, Limit: Limit{500, 50}},
		{Region: "eu-south-2", ID: FargateOnDemand, Limit: Limit{400, 40}},
		{Account: "2", ID: FargateOnDemand, Limit: Limit{1, 1}},
	}
	tests := []struct {
		name, region string
		rules        Rules
		values       Values
		want         Limit
		origin       Origin
		confirm      bool
	}{
		{"listed Region", "us-east-1", Rules{}, nil, Limit{100, 20}, Default, false},
		{"other Region", "eu-south-2", Rules{}, nil, Limit{25, 5}, Default, true},
		{"unknown Region", "", Rules{}, nil, Limit{100, 20}, Default, true},
		{"default from the API", "eu-south-2", Rules{}, Values{"L-6BAD92DD": {100, false}, "L-551A4E9D": {20, false}}, Limit{100, 20}, Default, false},
		{"applied", "eu-south-2", Rules{}, applied, Limit{300, 30}, Applied, false},
		{"narrowest config", "eu-south-2", Rules{Config: config}, applied, Limit{500, 50}, Override, false},
		{"EKS only", "us-east-1", Rules{Config: config, EKSOnly: true}, applied, Limit{20, 20}, Override, false},
		{"one account and Region", "us-east-1", Rules{Config: []ScopedLimit{{"1", "us-east-1", FargateOnDemand, Limit{9, 4}}}, EKSOnly: true},
			applied, Limit{9, 4}, Override, false},
		{"flag", "us-east-1", Rules{Config: config, EKSOnly: true, Flags: map[ID]Limit{FargateOnDemand: {7, 3}}}, applied, Limit{7, 3}, Override, false},
	}
	for _, tt := range tests {
		b := find(t, tt.rules.Buckets("1", tt.region, tt.values), FargateOnDemand)
		if b.Limit != tt.want || b.Origin != tt.origin || b.Confirm != tt.confirm {
			t.Errorf("%s: got %s, %s, confirm %t", tt.name, b.Limit, b.Origin, b.Confirm)
		}
	}
}

func TestSplitQuotaGivesTheLowerHalf(t *testing.T) {
	values := Values{"L-A04BC52C": {400, true}, "L-660A3A36": {300, true}}
	if got := find(t, Rules{}.Buckets("", "", values), "task-protection").Limit; got != (Limit{300, 80}) {
		t.Errorf("got %s", got)
	}
}

func TestActionsMoveWithoutChangingTheCatalogue(t *testing.T) {
	rules := Rules{
		Extra:   []Bucket{{ID: "task-set", Limit: Limit{100, 20}, Actions: []string{"CreateTaskSet"}}},
		Actions: map[string]ID{"ListClusters": "task-set"},
	}
	buckets := rules.Buckets("", "", nil)
	if got := find(t, buckets, "task-set").Actions; !slices.Equal(got, []string{"CreateTaskSet", "ListClusters"}) {
		t.Errorf("the extra bucket has %q", got)
	}
	if got := find(t, buckets, "cluster-read").Actions; !slices.Equal(got, []string{"DescribeClusters"}) {
		t.Errorf("cluster-read has %q", got)
	}
	if got := find(t, Rules{}.Buckets("", "", nil), "cluster-read").Actions; !slices.Equal(got, []string{"DescribeClusters", "ListClusters"}) {
		t.Errorf("the catalogue now has %q", got)
	}
}

func TestParseLimit(t *testing.T) {
	if got, err := ParseLimit(" 200 / 0.5"); err != nil || got.String() != "200/0.5" {
		t.Errorf("got %s, %v", got, err)
	}
	for _, bad := range []string{"", "200", "a/b", "0/1", "10/0", "10/-1", "NaN/1", "1/Inf", "1/2/3"} {
		if _, err := ParseLimit(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
