package trail

import (
	"slices"
	"strings"
	"unicode"
)

// column is a part of a record that a table can hold.
type column int

const (
	colMessage column = iota // a whole record or event
	colTime
	colLogTime
	colSource
	colName
	colRegion
	colAccount
	colErrorCode
	colErrorMessage
	colRequest
	colResponse
	colRequestID
	colEventID
	colEventType
	colCategory
	colAddendum
	colUserAgent
	colFromConsole
	colIdentity
	colIdentityType
	colIdentityAccount
	colARN
	colPrincipalID
	colUserName
	colIssuer
	colInvokedBy
	colCluster
	colCount
	colLaunchType
	colCalls // of a query that groups like calls
	columnCount
)

// columnNames has the headings of the console, Athena and Logs Insights, in lower case and letters only.
var columnNames = map[string]column{
	"message": colMessage, "cloudtrailevent": colMessage,
	"eventtime": colTime, "eventtimeutc": colTime, "time": colLogTime, "timestamp": colLogTime,
	"eventsource": colSource, "source": colSource, "eventname": colName,
	"awsregion": colRegion, "region": colRegion,
	"recipientaccountid": colAccount, "account": colAccount,
	"errorcode": colErrorCode, "errormessage": colErrorMessage,
	"requestparameters": colRequest, "responseelements": colResponse,
	"requestid": colRequestID, "eventid": colEventID, "eventtype": colEventType, "eventcategory": colCategory,
	"addendum": colAddendum, "useragent": colUserAgent, "sessioncredentialfromconsole": colFromConsole,
	"useridentity": colIdentity, "useridentitytype": colIdentityType, "type": colIdentityType,
	"useridentityaccountid": colIdentityAccount, "accountid": colIdentityAccount,
	"useridentityarn": colARN, "arn": colARN, "userarn": colARN,
	"useridentityprincipalid": colPrincipalID, "principalid": colPrincipalID,
	"useridentityusername": colUserName, "username": colUserName,
	"useridentitysessioncontextsessionissuerusername": colIssuer, "useridentitysessioncontextsessionissuerarn": colIssuer,
	"useridentityinvokedby": colInvokedBy, "invokedby": colInvokedBy,
	"requestparameterscluster": colCluster, "requestparameterscount": colCount, "requestparameterslaunchtype": colLaunchType,
	"count": colCalls, "cnt": colCalls, "calls": colCalls, "callcount": colCalls, "eventcount": colCalls, "total": colCalls,
}

// oftenEmpty are the columns that a spreadsheet may leave off the end of a row.
var oftenEmpty = []column{colErrorCode, colErrorMessage, colRequest, colResponse, colAddendum, colFromConsole, colInvokedBy}

// layout says where a table has each column.
type layout struct {
	position [columnCount]int // from 1; 0 if absent
	width    int              // cells that a row needs
	sparse   bool             // a row leaves out its empty cells, headings and all
}

func layoutOf(header []string) (l layout) {
	for i, heading := range header {
		name := strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, heading)
		// CloudTrail's own names are the longer ones, and win over a partition column such as "region".
		if col, ok := columnNames[name]; ok && (!l.has(col) || len(heading) > len(header[l.position[col]-1])) {
			l.position[col] = i + 1
			if !slices.Contains(oftenEmpty, col) {
				l.width = i + 1
			}
		}
	}
	return l
}

func (l *layout) has(col column) bool { return l.position[col] > 0 }

// plausible reports whether the header is an export's, if perhaps one with too few columns.
func (l *layout) plausible() bool {
	timed := l.has(colTime) || l.has(colLogTime)
	return l.has(colMessage) || l.has(colName) && (timed || l.has(colSource)) || l.has(colTime) && l.has(colSource)
}

// missing says which necessary column is absent, if any.
func (l *layout) missing() string {
	switch {
	case l.has(colMessage):
	case !l.has(colSource):
		return "it has no event source column, so ECS's calls cannot be told from other services'; export it again with that column, or as JSON"
	case !l.has(colName):
		return "it has no event name column; export it again with that column"
	case !l.has(colTime) && !l.has(colLogTime):
		return "it has no event time column; export it again with that column"
	}
	return ""
}
