package conn

import (
	"context"
	"io"
	"log/slog"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/headroom/headroom/aws/internal/conn/fault"
)

// debugLog returns middleware that writes a line to w for each AWS request. It names what it logs,
// because headers, bodies and even error messages can hold credentials.
func debugLog(w io.Writer, profile string) []func(*middleware.Stack) error {
	if w == nil {
		return nil
	}
	log := slog.New(slog.NewTextHandler(w, nil))
	if profile != "" {
		log = log.With("profile", profile)
	}
	logRequest := middleware.FinalizeMiddlewareFunc("DebugLog", func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		start := time.Now()
		out, metadata, err := next.HandleFinalize(ctx, in)
		fields := []any{
			"service", awsmiddleware.GetServiceID(ctx), "operation", awsmiddleware.GetOperationName(ctx),
			"region", awsmiddleware.GetRegion(ctx), "took", time.Since(start).Round(time.Millisecond),
		}
		if response, ok := awsmiddleware.GetRawResponse(metadata).(*smithyhttp.Response); ok && response.StatusCode > 0 {
			fields = append(fields, "status", response.StatusCode)
		}
		if id, _ := awsmiddleware.GetRequestIDMetadata(metadata); id != "" {
			fields = append(fields, "request_id", id)
		}
		if err != nil {
			fields = append(fields, "error", fault.Classify(err, "", "").Label())
		}
		log.Info("request", fields...)
		return out, metadata, err
	})
	return []func(*middleware.Stack) error{func(stack *middleware.Stack) error {
		if _, retried := stack.Finalize.Get("Retry"); retried {
			return stack.Finalize.Insert(logRequest, "Retry", middleware.After)
		}
		return stack.Finalize.Add(logRequest, middleware.Before)
	}}
}
