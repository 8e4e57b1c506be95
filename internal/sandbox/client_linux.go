package sandbox

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/skillhost/skillhost/internal/sandbox/wire"
)

// Client starts commands for a plugin. It is safe for concurrent use.
type Client struct{ host *wire.Conn }

// Connect opens the channel that the host gave this plugin. Call it once.
func Connect() (*Client, error) {
	if os.Getenv(channelVariable) == "" {
		return nil, errors.New("only a plugin that a skillhost started can run commands")
	}
	host, err := wire.Inherited()
	return &Client{host}, err
}

// Start returns once the program is running. The error is a *Refusal, or wraps what execve returned.
func (c *Client) Start(r Request) (*Process, error) {
	files, closeNull, err := standardFiles(r.Stdin, r.Stdout, r.Stderr)
	if err != nil {
		return nil, err
	}
	defer closeNull()
	conn, _, err := c.call(call{Request: r}, files)
	if err != nil {
		return nil, err
	}
	return &Process{
		signal: func(kill bool) { _ = conn.Send(kill) }, // fails only once the command has ended
		wait: sync.OnceValues(func() (Status, error) {
			defer conn.Close()
			var a answer
			if _, err := conn.Receive(&a); err != nil || a.Status == nil {
				return Status{}, fmt.Errorf("the host stopped answering: %w", err)
			}
			return *a.Status, nil
		}),
	}, nil
}

// Explain says which of the policy's rules a failed command seems to have run
// into, and which config key decides. For an ordinary failure it says nothing.
func (c *Client) Explain(r Request, s Status, outputTail []byte) []string {
	f := &failure{Output: outputTail, Sockets: s.BlockedSockets, Limit: s.Limit}
	if s.ExitCode == 0 || !f.suspicious() {
		return nil
	}
	conn, a, err := c.call(call{Request: r, Failure: f}, nil)
	if err != nil {
		return nil
	}
	conn.Close()
	return a.Reasons
}

// call returns the first answer, and the connection on which any more arrive.
func (c *Client) call(message call, files []*os.File) (*wire.Conn, answer, error) {
	var a answer
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, a, os.NewSyscallError("socketpair", err)
	}
	conn, theirs := wire.NewConn(os.NewFile(uintptr(fds[0]), "host")), os.NewFile(uintptr(fds[1]), "host")
	err = c.host.Send(message, append([]*os.File{theirs}, files...)...)
	theirs.Close()
	if err == nil {
		_, err = conn.Receive(&a)
	}
	if err != nil {
		err = fmt.Errorf("ask the host to run it: %w", err)
	} else {
		err = a.err()
	}
	if err != nil {
		conn.Close()
	}
	return conn, a, err
}
