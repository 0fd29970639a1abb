package privacy

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/model/internal/call"
)

func keyOf(secret string) *Key { return NewKey(func() []byte { return []byte(secret) }) }

var (
	key, otherKey = keyOf("one secret"), keyOf("another")
	exported      = Rule{Key: key}
)

func TestText(t *testing.T) {
	kim, account := key.person("kim"), key.label("acct", "123456789012")
	prod, spaced := key.profile("prod"), key.profile("kim's 123456789012")
	for _, c := range []struct {
		level      Level
		text, want string
	}{
		{ShowPeople, "a\x1b[2Jb\u202e", "a\ufffd[2Jb\ufffd"},
		{ShowPeople, "AKIAABCDEFGHIJKLMNOP", "key-id"},
		{ShowPeople, "https://kim:secret@host/x?X-Amz-Signature=12&n=1", "https://host/x?X-Amz-Signature=hidden&n=1"},
		{ShowPeople, "https://host/x?se=1&sig=ab%2B&hmac=cd&design=2", "https://host/x?se=1&sig=hidden&hmac=hidden&design=2"},
		{ShowPeople, "kim@example.com", "kim@example.com"},
		{MaskPeople, "kim@example.com", key.person("kim@example.com")},
		{MaskPeople, ":assumed-role/AWSReservedSSO_Admin_1/kim.", ":assumed-role/AWSReservedSSO_Admin_1/" + kim + "."},
		{MaskPeople, "123456789012:assumed-role/ci/kim", "123456789012:assumed-role/ci/" + kim},
		{MaskPeople, ":assumed-role/ci/i-0123456789abcdef0 :user/kim", ":assumed-role/ci/i-0123456789abcdef0 :user/kim"},
		{MaskPeople, plainMask("kim") + " was denied", kim + " was denied"},
		{MaskPeople, "--profile prod", "--profile prod"},
		{Redact, "--profile prod --profile prod-eu, in cluster prod", "--profile " + prod + " --profile " + key.profile("prod-eu") + ", in cluster prod"},
		{Redact, `(profile prod) profile=prod profile "prod": pass --profile, or`, "(profile " + prod + ") profile=" + prod + ` profile "` + prod + `": pass --profile, or`},
		{Redact, `profile="kim's 123456789012" --profile 'kim'\''s 123456789012'`, `profile="` + spaced + `" --profile '` + spaced + "'"},
		{Redact, "failed to load assume role r, of profile hub, no", "failed to load assume role r, of profile " + key.profile("hub") + ", no"},
		{Redact, "123456789012:assumed-role/ci/kim", account + ":assumed-role/ci/" + kim},
		{Redact, ":user/ops/kim is denied", ":user/ops/" + kim + " is denied"},
		{Redact, "dial ip-10-1-2-3.ec2.internal, ec2-3-4-5-6.compute.amazonaws.com", "dial ip-address.ec2.internal, ip-address.compute.amazonaws.com"},
		{Redact, "10.0.0.1 1234567890123", "ip-address 1234567890123"},
		{Redact, "11111111-2222-4333-8444-555555555555", "11111111-2222-4333-8444-555555555555"},
	} {
		rule := Rule{c.level, key, NewProfiles([]string{"prod", "", "prod-eu", "kim's 123456789012"})}
		got := rule.Text(c.text)
		if got != c.want || rule.Text(got) != got {
			t.Errorf("level %d, %q: got %q, and then %q", c.level, c.text, got, rule.Text(got))
		}
	}
}

// Masks are compared from run to run, so how they are made is a stored format.
func TestMasksDependOnTheSecretAlone(t *testing.T) {
	const text = "kim@example.com 123456789012 profile \"prod\""
	got := Rule{Level: Redact, Key: key}.Text(text)
	if want := `person-85e3ba7f acct-51c931 profile "profile-cc0972"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for mask := range strings.FieldsSeq(Rule{Level: Redact, Key: otherKey}.Text(text)) {
		if mask != "profile" && strings.Contains(got, mask) {
			t.Errorf("both secrets give %s", mask)
		}
	}
	if got := plainMask("kim"); got != "person-26ae78" {
		t.Errorf("the first release did not write %s", got)
	}
}

func TestAPersonIsOneCallerPlainOrMasked(t *testing.T) {
	people := NewPeople(key, nil)
	const role = "AWSReservedSSO_Admin_0123456789abcdef"
	fromFeed, _ := people.Key(call.Caller{Principal: role, Person: "kim"}, "kim")
	for _, mask := range []string{key.person("kim"), plainMask("kim")} {
		if recorded, _ := people.Key(call.Caller{Principal: role, Person: mask}, mask); recorded != fromFeed {
			t.Errorf("got %v and %v", fromFeed, recorded)
		}
	}
	people.NotePerson("kim")
	people.NoteUser("bob")
	people.NoteUser("kim")
	at := func(level Level) Mask { return Mask{Rule{Level: level, Key: key}, people, level == ShowPeople} }
	for _, c := range []struct {
		mask   Mask
		caller call.Caller
		want   string
	}{
		{at(ShowPeople), fromFeed, "SSO Admin/kim"},
		{at(MaskPeople), fromFeed, role + "/" + key.person("kim")},
		{at(MaskPeople), call.Caller{Principal: "bob"}, "bob"},
		{at(MaskPeople), call.Caller{Principal: "kim"}, key.person("kim")},
		{at(Redact), call.Caller{Principal: "bob"}, key.person("bob")},
		{at(Redact), call.Caller{Principal: "ci"}, "ci"},
		{Mask{Short: true}, call.Caller{Principal: "AWSServiceRoleForBatch"}, "Batch service role"},
	} {
		if got := c.mask.Caller(c.caller).Name(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAKnownPersonIsMaskedInAnySession(t *testing.T) {
	people := NewPeople(key, nil)
	for _, name := range []string{"kim.lee", "Ana@example.com", plainMask("bob"), key.person("cyd"), "deploy@example.com", "1234567890"} {
		people.NotePerson(name)
	}
	people.NoteSession("Admin", "dee")
	people.NoteSession("Admin", "botocore-session-1")
	kim, ana := key.person("kim.lee"), key.person("Ana@example.com")
	mask := Mask{Rule: exported, People: NewPeople(key, people)}
	for session, want := range map[string]string{
		"kim.lee": kim, "KIM.Lee": kim, "tf-kim.lee-1700000000": "tf-" + kim + "-1700000000", "ana": ana, "ana+kim.lee": ana + "+" + kim,
		"bob": key.person("bob"), "cyd-laptop": key.person("cyd") + "-laptop", "dee": key.person("dee"), "1234567890": key.person("1234567890"),
		"banana": "banana", "deploy": "deploy", "deploy-shop": "deploy-shop", "botocore-session-1": "botocore-session-1",
	} {
		if got := mask.Session(session); got != want {
			t.Errorf("%q is shown as %q, want %q", session, got, want)
		}
	}
	if got := mask.Text(":user/ops/bob :user/eve"); got != ":user/ops/"+key.person("bob")+" :user/eve" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAMachinesSessionIsStoredInTheClear(t *testing.T) {
	for session, plain := range map[string]bool{
		"0123456789abcdef0123456789abcdef": true, "i-0123456789abcdef0": true, "botocore-session-17": true, "aws-go-sdk-1773478800000000000": true,
		"11111111-2222-4333-8444-555555555555": true, "GitHubActions": true, "nightly-job": true, "etl": true,
		"kim": false, "kim-1700000000": false, "deploy-kim": false, "104233": false, "u104233": false, "ada": false, "invoice-export": false,
		"a-name-of-16-byt": false,
	} {
		stored := exported.StoredSession(call.Caller{Principal: "etl"}, session)
		_, read := NewPeople(key, nil).Key(call.Caller{}, stored)
		if strings.Contains(stored, session) != plain || read != session || exported.StoredSession(call.Caller{}, stored) != stored && !plain {
			t.Errorf("%q is stored as %q, and read back as %q", session, stored, read)
		}
	}
}

func TestASealedSessionTellsAnotherKeyOnlyWhoItIsLike(t *testing.T) {
	people := NewPeople(otherKey, nil)
	people.NotePerson(key.person("kim"))
	job := sessionPrefix + strings.TrimPrefix(key.person("invoices"), personPrefix)
	for name, want := range map[string]string{"kim": key.person("kim"), "invoices": job} {
		_, kept := people.Key(call.Caller{}, key.seal(name))
		for level, want := range map[Level]string{ShowPeople: want, MaskPeople: want, Redact: key.person(name)} {
			if got := (Mask{Rule: Rule{Level: level, Key: otherKey}, People: people}).Session(kept); got != want {
				t.Errorf("level %d shows %s as %q, want %q", level, name, got, want)
			}
		}
	}
}
