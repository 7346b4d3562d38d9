package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"autofixd/internal/job"
)

// actFlag makes the test binary a tool for the calls that a shell cannot make.
// In a box it is $ACT.
const actFlag = "--act"

func act(name string, args []string) int {
	number := func(i int) int { return must(strconv.Atoi(args[i])) }
	opened := func() int { return must(unix.Open(args[0], unix.O_RDONLY, 0)) }
	err := map[string]func() error{
		"serve":      func() error { return actServe(args[0], args[1]) },
		"dial":       func() error { return actDial(args[0], args[1]) },
		"socket":     func() error { return second(unix.Socket(number(0), number(1), 0)) },
		"pair":       func() error { return second(unix.Socketpair(unix.AF_UNIX, number(0), 0)) },
		"interfaces": actInterfaces,
		"datagram":   func() error { return actDatagram(args[0]) },

		"fchmod":      func() error { return unix.Fchmod(opened(), 0o606) },
		"chmod-proc":  func() error { return unix.Chmod(fmt.Sprint("/proc/self/fd/", opened()), 0o660) },
		"chown":       func() error { return os.Chown(args[0], os.Getuid(), os.Getgid()) },
		"fchown":      func() error { return unix.Fchown(opened(), os.Getuid(), os.Getgid()) },
		"utimes":      func() error { return os.Chtimes(args[0], time.Unix(1, 2), time.Unix(3, 4)) },
		"futimes":     func() error { return errnoOf(unix.SYS_UTIMENSAT, opened(), 0, 0) },
		"setxattr":    func() error { return unix.Setxattr(args[0], "user.note", []byte("text"), 0) },
		"fsetxattr":   func() error { return unix.Fsetxattr(opened(), "user.other", nil, 0) },
		"removexattr": func() error { return unix.Removexattr(args[0], "user.other") },
		"trusted":     func() error { return unix.Setxattr(args[0], "trusted.note", nil, 0) },
		"chattr":      func() error { return unix.IoctlSetPointerInt(opened(), unix.FS_IOC_SETFLAGS, 0) },
		"truncate":    func() error { return os.Truncate(args[0], 1) },
		"empty":       func() error { return second(unix.Open(args[0], unix.O_RDONLY|unix.O_TRUNC, 0)) },

		"call":    func() error { return errnoOf(number(0), number(1), number(2), number(3)) },
		"prlimit": func() error { return unix.Prlimit(number(0), unix.RLIMIT_CORE, nil, new(unix.Rlimit)) },
		"daemon": func() error {
			return actDaemon(policy{Landlock: number(0), Namespaces: args[1] == "true"}, args[2], args[3])
		},
	}[name]()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func second[T any](_ T, err error) error { return err }

func errnoOf(call, a, b, c int) error {
	if _, _, errno := unix.Syscall(uintptr(call), uintptr(a), uintptr(b), uintptr(c)); errno != 0 {
		return errno
	}
	return nil
}

func greet(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, "hello")
		_ = conn.Close()
	}
}

func actServe(network, address string) error {
	listener, err := net.Listen(network, address)
	if err == nil {
		fmt.Println(listener.Addr())
		greet(listener)
	}
	return err
}

func actDial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	return second(io.Copy(os.Stdout, conn))
}

// actDatagram uses a pair, which needs no call of socket(2).
func actDatagram(path string) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return unix.Sendto(pair[0], []byte("hello"), 0, &unix.SockaddrUnix{Name: path})
}

func actInterfaces() error {
	interfaces, err := net.Interfaces()
	for _, found := range interfaces {
		if found.Flags&net.FlagUp != 0 {
			fmt.Println(found.Name)
		}
	}
	return err
}

func actDaemon(most policy, dir, line string) error {
	spec := Spec{Dir: dir, Home: dir, Temp: dir}
	if most.Landlock == 0 {
		spec.Mode = ModeNone
	}
	box, err := open(context.Background(), spec, most, defaultLimits())
	if err != nil {
		return err
	}
	output, err := box.Run(context.Background(), job.Command{Line: line})
	fmt.Print(output.Text())
	return errors.Join(err, box.Close())
}
