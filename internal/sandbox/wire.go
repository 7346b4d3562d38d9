package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// firstFile is the descriptor of the first file that a role inherits.
	firstFile = 3

	messageLimit = 4096
	filesLimit   = 16
)

// socketPair returns a connection, and its other end for a child to inherit.
func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(ends[1]), "socket")
	ours, err := connection(ends[0])
	if err != nil {
		closeAll(theirs)
		return nil, nil, err
	}
	return ours, theirs, nil
}

// connection takes over the descriptor of a Unix socket.
func connection(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

// send writes a short message with copies of files. The two sides take turns,
// so messages never run together.
func send(conn *net.UnixConn, message string, files ...*os.File) error {
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, file := range files {
			fds[i] = int(file.Fd())
		}
		rights = unix.UnixRights(fds...)
	}
	_, _, err := conn.WriteMsgUnix([]byte(message), rights, nil)
	runtime.KeepAlive(files)
	return err
}

func receive(conn *net.UnixConn) (string, []*os.File, error) {
	message, rights := make([]byte, messageLimit), make([]byte, unix.CmsgSpace(4*filesLimit))
	length, rightsLength, _, _, err := conn.ReadMsgUnix(message, rights)
	if err != nil {
		return "", nil, err
	}
	if length == 0 {
		return "", nil, io.EOF
	}
	controls, err := unix.ParseSocketControlMessage(rights[:rightsLength])
	if err != nil {
		return "", nil, err
	}
	var files []*os.File
	for _, control := range controls {
		fds, _ := unix.ParseUnixRights(&control)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	return string(message[:length]), files, nil
}

const success = "ok"

// answer tells the daemon how a step went, and hands over the files it made.
func answer(conn *net.UnixConn, files []*os.File, failure error) error {
	defer closeAll(files...)
	if failure != nil {
		errno, _ := errors.AsType[syscall.Errno](failure)
		return send(conn, fmt.Sprintf("%d %v", errno, failure))
	}
	return send(conn, success, files...)
}

// roleError is a failure that a role reported, as opposed to a broken socket.
type roleError struct {
	text  string
	errno syscall.Errno
}

func (e roleError) Error() string { return e.text }
func (e roleError) Unwrap() error { return e.errno }

func awaitAnswer(conn *net.UnixConn) ([]*os.File, error) {
	message, files, err := receive(conn)
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("its process ended without an answer")
	case err != nil:
		return nil, err
	case message != success:
		number, text, _ := strings.Cut(message, " ")
		errno, _ := strconv.Atoi(number)
		return nil, roleError{text, syscall.Errno(errno)}
	}
	return files, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
