"""What tests do on an ordinary Linux without a second thought."""
import multiprocessing
import os
import pty
import pwd
import socket
import socketserver
import tempfile


def use():
    os.makedirs("/tmp/shop", exist_ok=True)
    assert not os.path.exists("/tmp/shop/from-the-fixer")
    with tempfile.NamedTemporaryFile(dir="/tmp") as file:
        os.chmod(file.name, 0o640)
        os.utime(file.name, (1, 1))
    with multiprocessing.Manager() as manager:
        assert manager.list([1])[0] == 1
    assert ask("/tmp/shop.sock") == b"open"
    master, terminal = pty.openpty()
    os.write(os.open(os.ttyname(terminal), os.O_WRONLY), b"typed")
    assert os.read(master, 5) == b"typed"
    assert pwd.getpwuid(os.getuid()).pw_dir == os.environ["HOME"]


def ask(path):
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(path)
        return client.recv(4)


def serve(path):
    socketserver.UnixStreamServer(path, lambda client, *_: client.send(b"open")).serve_forever()
