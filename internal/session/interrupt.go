package session

import (
	"context"
	"sync"

	"google.golang.org/grpc"

	pb "github.com/skillhost/skillhost/proto/skillhost/v1"
)

// This service is private to the host and the Go SDK. Built plugins serve it
// under these names, so they must not change.
const (
	interruptService = "skillhost.sdk.Interrupts"
	interruptMethod  = "Interrupt"
)

// Interrupts ends calls from outside their streams. A call that streams input
// stops reading its stream while the command does not read, which is what slows
// the caller, and a Stop would then wait behind that input.
type Interrupts struct {
	stops sync.Map // context.CancelFunc by call id
}

// Register serves [Interrupt] on a plugin's server.
func (i *Interrupts) Register(server *grpc.Server) {
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: interruptService,
		Methods:     []grpc.MethodDesc{{MethodName: interruptMethod, Handler: i.handle}},
	}, nil)
}

//nolint:revive // gRPC sets the order of the parameters
func (i *Interrupts) handle(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
	var call pb.Start
	if err := decode(&call); err != nil {
		return nil, err
	}
	if stop, ok := i.stops.Load(call.GetId()); ok {
		stop.(context.CancelFunc)()
	}
	return &pb.Stop{}, nil
}

// Interrupt does what a Stop would to the call with this id. A plugin that is
// not built on the SDK answers Unimplemented, so send the Stop as well.
func Interrupt(ctx context.Context, plugin grpc.ClientConnInterface, id string) error {
	return plugin.Invoke(ctx, "/"+interruptService+"/"+interruptMethod, &pb.Start{Id: id}, &pb.Stop{})
}
