package awstest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestECSAdmitsWhatItsBucketsHoldAndLogsEveryCall(t *testing.T) {
	tests := []struct {
		action, body string
		want         []int // admitted of 60 calls at once, and of 60 more a second later
	}{
		{"DescribeTaskDefinition", `{"taskDefinition":"web:1"}`, []int{50, 20}},
		{"RunTask", `{"launchType":"FARGATE"}`, []int{20, 20}},
		{"RunTask", `{"launchType":"FARGATE","count":10}`, []int{10, 2}},
		{"RunTask", `{"launchType":"EC2"}`, []int{60, 60}},
	}
	for _, tt := range tests {
		synctest.Test(t, func(t *testing.T) {
			ecs, got := NewECS(nil), []int{0, 0}
			for round := range got {
				for range 60 {
					r, w := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(tt.body)), httptest.NewRecorder()
					r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=sweeper/20260101/us-east-1/ecs/aws4_request")
					r.Header.Set("X-Amz-Target", "AmazonEC2ContainerServiceV20141113."+tt.action)
					if ecs.ServeHTTP(w, r); w.Code == http.StatusOK {
						got[round]++
					}
				}
				time.Sleep(time.Second)
			}
			refused := slices.DeleteFunc(ecs.Records(), func(r Record) bool { return r.ErrorCode == "" || r.Role != "sweeper" })
			if !slices.Equal(got, tt.want) || len(refused) != 120-got[0]-got[1] {
				t.Errorf("%s: admitted %v, want %v; logged %d throttles", tt.body, got, tt.want, len(refused))
			}
		})
	}
}
