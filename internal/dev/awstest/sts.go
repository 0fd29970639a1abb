package awstest

import (
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// MFACode is the only code that AssumeRole accepts with an MFA device.
const MFACode = "123456"

func stsOperation(body string) string {
	form, _ := url.ParseQuery(body) // one that is no form names no operation
	return form.Get("Action")
}

func (s *Server) getCallerIdentity(r Request) any {
	return "<GetCallerIdentityResponse><GetCallerIdentityResult><Account>" + r.Account + "</Account></GetCallerIdentityResult></GetCallerIdentityResponse>"
}

// assumeRole gives a new key in the caller's account.
func (s *Server) assumeRole(r Request) any {
	form, _ := url.ParseQuery(r.Body)
	if form.Has("SerialNumber") && form.Get("TokenCode") != MFACode {
		return Fault{http.StatusForbidden, "AccessDenied", "MultiFactorAuthentication failed with invalid MFA one time pass code."}
	}
	lasts, err := time.ParseDuration(form.Get("DurationSeconds") + "s")
	if err != nil {
		lasts = time.Hour
	}
	key := fmt.Sprint("ASSUMED", serial.Add(1))
	s.accounts[key] = r.Account
	return fmt.Sprintf("<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>"+
		"<SessionToken>token</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>",
		key, SecretKey, r.Time.Add(lasts).UTC().Format(time.RFC3339))
}

func writeSTS(w http.ResponseWriter, answer any) {
	if f, ok := answer.(Fault); ok {
		w.WriteHeader(f.Status)
		fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", f.Code, f.Message)
		return
	}
	fmt.Fprint(w, answer)
}
