package conn

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/headroom/headroom/aws/internal/conn/fault"
)

// mayBeEmpty are the operations whose answer need have no body.
var mayBeEmpty = map[string]bool{"GetObject": true, "StopQueryExecution": true}

// requireBody is middleware that fails an answer with no body, as a broken proxy gives. The SDK would
// take it for a last page with nothing on it.
func requireBody(stack *middleware.Stack) error {
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("RequireBody", func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok || response.StatusCode != http.StatusOK || mayBeEmpty[awsmiddleware.GetOperationName(ctx)] {
			return out, metadata, err
		}
		body := bufio.NewReader(response.Body)
		if _, err := body.Peek(1); err == io.EOF {
			return out, metadata, errors.Join(fault.ErrNoBody, response.Body.Close())
		}
		response.Body = struct {
			io.Reader
			io.Closer
		}{body, response.Body}
		return out, metadata, nil
	}), middleware.After)
}
