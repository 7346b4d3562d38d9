package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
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
		"reconnect":  func() error { return actReconnect(args[0], args[1]) },
		"pass":       actPassFile,
		"terminal":   actTerminal,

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
		"remove":      func() error { return os.RemoveAll(args[0]) },
		"outlive":     func() error { return actOutlive(args[0]) },
		"reopen":      func() error { return actReopen(args[0]) },
		"chattr":      func() error { return unix.IoctlSetPointerInt(opened(), unix.FS_IOC_SETFLAGS, 0) },
		"truncate":    func() error { return os.Truncate(args[0], 1) },
		"empty":       func() error { return second(unix.Open(args[0], unix.O_RDONLY|unix.O_TRUNC, 0)) },

		"call":    func() error { return errnoOf(number(0), number(1), number(2), number(3)) },
		"prlimit": func() error { return unix.Prlimit(number(0), unix.RLIMIT_CORE, nil, new(unix.Rlimit)) },
		"daemon": func() error {
			var most policy
			check(json.Unmarshal([]byte(args[0]), &most))
			return actDaemon(most, args[1], args[2])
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
	spec := Spec{Dir: dir, Home: dir, Temp: dir, Cache: &Cache{skip: true}}
	if most.Landlock == 0 {
		spec.Mode = ModeNone
	}
	box, err := open(context.Background(), spec, most, testLimits())
	if err != nil {
		return err
	}
	output, err := box.Run(context.Background(), job.Command{Line: line})
	fmt.Print(output.Text())
	return errors.Join(err, box.Close())
}

// actReconnect tries each socket that it can get on another address.
func actReconnect(own, other string) error {
	socket := func() int { return must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)) }
	fresh, listening, connected := socket(), socket(), socket()
	check(unix.Bind(listening, &unix.SockaddrUnix{Name: own}))
	check(unix.Listen(listening, 1))
	check(unix.Connect(connected, &unix.SockaddrUnix{Name: own}))
	check(unix.Shutdown(connected, unix.SHUT_RDWR))
	// With other times the broker takes a standby for any other socket, and leaves it to the kernel.
	check(errnoOf(unix.SYS_UTIMENSAT, fresh, 0, 0))
	var err error
	for _, fd := range []int{fresh, listening, connected} {
		if err = unix.Connect(fd, &unix.SockaddrUnix{Name: other}); err == nil {
			return nil
		}
	}
	return fmt.Errorf("none connected: %w", err)
}

// actPassFile sends a pipe over a socket with a relative name, and prints the name and what the pipe held.
func actPassFile() error {
	address := &net.UnixAddr{Net: "unixpacket", Name: "packets"}
	listener := must(net.ListenUnix(address.Net, address))
	client := must(net.DialUnix(address.Net, nil, address))
	from, to, err := os.Pipe()
	check(errors.Join(err, second(to.WriteString("piped")), to.Close(), send(client, "file", from)))
	_, files, err := receive(must(listener.AcceptUnix()))
	if err == nil {
		fmt.Println(listener.Addr(), string(must(io.ReadAll(files[0]))))
	}
	return err
}

// openTerminal returns the master of a new pseudo-terminal, and the path of its other side.
func openTerminal() (*os.File, string) {
	master := must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	check(unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	return master, fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)))
}

// actTerminal opens the other side in both of the usual ways, and runs a shell on it.
func actTerminal() error {
	master, path := openTerminal()
	byName, err := os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	peer, _, errno := unix.Syscall(unix.SYS_IOCTL, master.Fd(), unix.TIOCGPTPEER, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC)
	if errno != 0 {
		return errno
	}
	byMaster := os.NewFile(peer, "peer")
	shell := exec.Command("sh", "-ec", `test -t 1; stty -onlcr; echo a; echo b >/dev/tty; echo c >$(tty); echo d >/dev/stdout`)
	shell.Stdin, shell.Stdout, shell.Stderr = byName, byMaster, os.Stderr
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	err = shell.Run()
	closeAll(byName, byMaster)
	_, _ = io.Copy(os.Stdout, master) // ends with EIO
	return err
}

// actOutlive keeps one removed file open and one mapped, while many more come and go.
func actOutlive(path string) error {
	removed := func(text string) *os.File {
		file := must(os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o400))
		check(errors.Join(second(file.WriteString(text)), os.Remove(path), file.Chmod(0o600)))
		return file
	}
	open, closed := removed("open"), removed("mapped")
	mapped := must(unix.Mmap(int(closed.Fd()), 0, len("mapped"), unix.PROT_READ, unix.MAP_SHARED))
	check(closed.Close())
	for range 3 * testLimits().Spares {
		check(errors.Join(removed("x").Close(), os.Mkdir(path, 0), os.Remove(path)))
		check(errors.Join(os.WriteFile(path+".new", nil, 0o600), os.Rename(path+".new", path+".old")))
	}
	fmt.Println(string(must(io.ReadAll(io.NewSectionReader(open, 0, 100)))), string(mapped))
	return os.Remove(path + ".old")
}

// actReopen opens a folder many times, and must get the same free descriptor each time.
func actReopen(path string) error {
	free := must(unix.Dup(0))
	for range 1000 {
		check(unix.Close(free))
		if fd, err := unix.Open(path, unix.O_DIRECTORY, 0); fd != free {
			return errors.Join(fmt.Errorf("got descriptor %d, want %d", fd, free), err)
		}
	}
	return nil
}
