package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// record is one call, which can be written in each format.
type record struct {
	operation
	time                                                   time.Time
	role                                                   int
	throttled                                              bool
	session, account, region, response, requestID, eventID string
}

const recordFormat = `{"eventVersion":"1.11","userIdentity":{"type":"AssumedRole","principalId":"AROAEXAMPLEROLE%06[1]d:%[2]s",` +
	`"arn":"arn:aws:sts::%[13]s:assumed-role/app-role-%02[1]d/%[2]s","accountId":"%[13]s","accessKeyId":"ASIAEXAMPLE%.9[2]s",` +
	`"sessionContext":{"sessionIssuer":{"type":"Role","principalId":"AROAEXAMPLEROLE%06[1]d","arn":"arn:aws:iam::%[13]s:role/app-role-%02[1]d",` +
	`"accountId":"%[13]s","userName":"app-role-%02[1]d"},"attributes":{"creationDate":"2026-03-02T08:41:07Z","mfaAuthenticated":"false"}}},` +
	`"eventTime":"%[3]s","eventSource":"%[4]s.amazonaws.com","eventName":"%[5]s","awsRegion":"%[6]s","sourceIPAddress":"%[14]s",` +
	`"userAgent":"%[7]s",%[8]s"requestParameters":%[9]s,"responseElements":%[10]s,"requestID":"%[11]s","eventID":"%[12]s",` +
	`"readOnly":true,"eventType":"AwsApiCall","managementEvent":true,"recipientAccountId":"%[13]s","eventCategory":"Management",` +
	`"tlsDetails":{"tlsVersion":"TLSv1.3","cipherSuite":"TLS_AES_128_GCM_SHA256","clientProvidedHostHeader":"%[4]s.%[6]s.amazonaws.com"}}`

func (r *record) agent() string   { return userAgents[r.role%len(userAgents)] }
func (r *record) address() string { return fmt.Sprint("192.0.2.", r.role%256) }

func (r *record) json() string {
	var failure string
	if r.throttled {
		failure = `"errorCode":"ThrottlingException","errorMessage":"Rate exceeded",`
	}
	return fmt.Sprintf(recordFormat, r.role, r.session, r.time.Format(time.RFC3339), r.service, r.name, r.region,
		r.agent(), failure, r.request, r.response, r.requestID, r.eventID, r.account, r.address())
}

// lookedUp is the record as `aws cloudtrail lookup-events` prints it.
func (r *record) lookedUp() string {
	return fmt.Sprintf(`
        {
            "EventId": "%s",
            "EventName": "%s",
            "ReadOnly": "true",
            "AccessKeyId": "ASIAEXAMPLE%.9[3]s",
            "EventTime": "%[4]s",
            "EventSource": "%[5]s.amazonaws.com",
            "Username": "%[3]s",
            "Resources": [],
            "CloudTrailEvent": %[6]s
        }`, r.eventID, r.name, r.session, r.time.Format("2006-01-02T15:04:05-07:00"), r.service, strconv.Quote(r.json()))
}

var athenaColumns = []string{
	"eventversion", "useridentity", "eventtime", "eventsource", "eventname", "awsregion", "sourceipaddress", "useragent", "errorcode", "errormessage",
	"requestparameters", "responseelements", "requestid", "eventid", "eventtype", "readonly", "recipientaccountid", "tlsdetails",
}

// athenaRow is the record as Athena saves the result of SELECT *, less the columns that would be empty in every row.
func (r *record) athenaRow() string {
	identity := fmt.Sprintf("{type=AssumedRole, principalid=AROAEXAMPLEROLE%06[1]d:%[2]s, arn=arn:aws:sts::%[3]s:assumed-role/app-role-%02[1]d/%[2]s, "+
		"accountid=%[3]s, invokedby=null, accesskeyid=ASIAEXAMPLE%.9[2]s, username=null, sessioncontext={attributes={mfaauthenticated=false, "+
		"creationdate=2026-03-02T08:41:07Z}, sessionissuer={type=Role, principalid=AROAEXAMPLEROLE%06[1]d, arn=arn:aws:iam::%[3]s:role/app-role-%02[1]d, "+
		"accountid=%[3]s, username=app-role-%02[1]d}}}", r.role, r.session, r.account)
	var code, message string
	if r.throttled {
		code, message = "ThrottlingException", "Rate exceeded"
	}
	return csvRow("1.11", identity, r.time.Format(time.RFC3339), r.service+".amazonaws.com", r.name, r.region, r.address(), r.agent(), code, message,
		r.request, r.response, r.requestID, r.eventID, "AwsApiCall", "true", r.account,
		"{tlsversion=TLSv1.3, ciphersuite=TLS_AES_128_GCM_SHA256, clientprovidedhostheader="+r.service+"."+r.region+".amazonaws.com}")
}

// csvRow quotes every cell that is not empty, as Athena does.
func csvRow(cells ...string) string {
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		if cell != "" {
			quoted[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, ",")
}

// format is a way to put records in a file.
type format struct {
	opening, separator, closing string
	text                        func(*record) string
}

var (
	deliveryFormat = format{`{"Records":[`, ",", "]}", (*record).json}
	linesFormat    = format{"", "\n", "\n", (*record).json}
	lookupFormat   = format{"{\n    \"Events\": [", ",", "\n    ]\n}\n", (*record).lookedUp}
	athenaFormat   = format{csvRow(athenaColumns...) + "\n", "\n", "\n", (*record).athenaRow}
)

// write returns how many records it wrote. The file is gzipped if its name says so.
func (f format) write(path string, records iter.Seq[*record]) (count int, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return 0, err
	}
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var out io.WriteCloser = file
	if filepath.Ext(path) == ".gz" {
		out = gzip.NewWriter(file)
	}
	w := bufio.NewWriterSize(out, 1<<16) // keeps the first error for Flush
	fmt.Fprint(w, f.opening)
	for r := range records {
		if count++; count > 1 {
			fmt.Fprint(w, f.separator)
		}
		fmt.Fprint(w, f.text(r))
	}
	fmt.Fprint(w, f.closing)
	if err := w.Flush(); err != nil {
		return 0, err
	}
	return count, out.Close()
}
