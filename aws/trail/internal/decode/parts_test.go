package decode

import (
	"errors"
	"reflect"
	"strings"
	"testing"
)

// asWritten is a record in CloudTrail's own layout.
const asWritten = `{"eventVersion":"1.11","userIdentity":{"type":"AssumedRole","arn":"arn:aws:sts::1:assumed-role/ci/s"},` +
	`"eventTime":"2026-03-14T09:00:00Z","eventSource":"ecs.amazonaws.com","eventName":"RunTask","awsRegion":"us-east-1","userAgent":"Boto3/1",` +
	`"requestParameters":{"cluster":"prod","launchType":"FARGATE"},"responseElements":{"tasks":[{"taskArn":"task/a"}]},` +
	`"requestID":"r","eventID":"e","eventType":"AwsApiCall","recipientAccountId":"1"}`

// changes are made to asWritten. ByParts says whether the result should still take the short way.
var changes = []struct {
	from, to string
	byParts  bool
}{
	{"", "", true},
	{"ecs.", "ssm.", true},
	{`"userAgent"`, `"errorCode":"ThrottlingException","userAgent"`, true},
	{`{"cluster":"prod","launchType":"FARGATE"}`, "null", true},
	{`,"requestID"`, `,"additionalEventData":{"a":1},"requestID"`, true},
	{`,"requestID"`, `,"headroom":{"v":1,"count":2,"session":"x"},"requestID"`, true},
	{`"recipientAccountId":"1"`, `"recipientAccountId":"2","headroom":{"v":1,"caller":{"principal":"x"}}`, true},
	{`"eventType"`, `"sessionCredentialFromConsole":"true","eventType"`, true},
	{"2026-03-14T09:00:00Z", "soon", true},

	{`"cluster":"prod"`, `"cluster":"prod","requestID":"inner"`, false},
	{`"cluster":"prod"`, `"cluster":"prod","responseElements":null`, false},
	{`"type":"AssumedRole"`, `"type":"AssumedRole","eventTime":"2020-01-01T00:00:00Z"`, false},
	{`"cluster":"prod"`, `"cluster":7`, false},
	{`"cluster":"prod"`, `"cluster":"pr`, false},
	{`"eventID":"e"`, `"eventID":"\u0065"`, false},
	{`"eventType"`, `"errorCode":"ThrottlingException","eventType"`, false},
	{`"eventType"`, `"eventCategory":"NetworkActivity","eventType"`, false},
	{`"eventType"`, `"addendum":{"reason":"UPDATED_DATA","originalEventID":"old"},"eventType"`, false},
	{`"recipientAccountId":"1"`, `"recipientAccountId":"1"},{"a":1`, false},
}

// bothWays fails if the short way reads text and the long way reads it otherwise.
func bothWays(t *testing.T, text string) (byParts bool) {
	t.Helper()
	short, long := ForMessage(), ForMessage()
	byParts, err := short.byParts(text)
	got := short.Batch()
	if !byParts {
		if short.Found() > 0 {
			t.Errorf("counted %s", text)
		}
		return false
	}
	wantErr := long.whole(text)
	if errors.Is(wantErr, ErrUnrelated) { // it goes on to be read as a row
		return true
	}
	if want := long.Batch(); !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
		t.Errorf("%s\ngives %+v, %v\n want %+v, %v", text, got, err, want, wantErr)
	}
	return true
}

func TestARecordReadByPartsIsTheRecordReadWhole(t *testing.T) {
	for _, change := range changes {
		if got := bothWays(t, strings.Replace(asWritten, change.from, change.to, 1)); got != change.byParts {
			t.Errorf("%s: by parts is %t", change.to, got)
		}
	}
}

func FuzzParts(f *testing.F) {
	for _, change := range changes {
		f.Add(strings.Replace(asWritten, change.from, change.to, 1))
	}
	f.Fuzz(func(t *testing.T, text string) { bothWays(t, text) })
}

func TestAStringIsPlainUnlessOneOfItsBytesIsNot(t *testing.T) {
	for length := 1; length <= 20; length++ {
		for at := range length {
			for c := range 256 {
				text := []byte(strings.Repeat("a", length))
				text[at] = byte(c)
				const after = `"next":"member"`
				value, rest, ok := plainString(string(text) + `",` + after)
				if want := c >= ' ' && c < 0x80 && c != '\\' && c != '"'; ok != want || ok && (value != string(text) || rest != after) {
					t.Fatalf("%q: got %q, %q, %t", text, value, rest, ok)
				}
			}
		}
	}
}
