//! How one process makes another's descriptor readable, which it cannot do to a timer.
//!
//! The sockets have paths, since an abstract address would not reach another network namespace.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::ptr;

use super::own;
use super::path::Path;
use crate::{Error, Result};

const ADDRESS_SIZE: libc::socklen_t = size_of::<libc::sockaddr_un>() as _;

pub(super) fn socket() -> Result<OwnedFd> {
    let kind = libc::SOCK_DGRAM | libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK;
    // SAFETY: the call takes integers only, and returns a new descriptor or -1.
    unsafe { own(libc::socket(libc::AF_UNIX, kind, 0)) }
}

fn address(path: &Path) -> libc::sockaddr_un {
    libc::sockaddr_un { sun_family: libc::AF_UNIX as _, sun_path: path.0.map(|byte| byte as _) }
}

/// Safe in a signal handler. It fails only if the receiver is gone or is readable already.
pub(super) fn send(from: BorrowedFd, to: &Path) {
    let address = address(to);
    let (to, flags) = (ptr::from_ref(&address).cast(), libc::MSG_NOSIGNAL);
    // SAFETY: the byte and the address outlive the call, and errno is this thread's.
    unsafe {
        let errno = *libc::__errno_location();
        libc::sendto(from.as_raw_fd(), c"".as_ptr().cast(), 1, flags, to, ADDRESS_SIZE);
        *libc::__errno_location() = errno;
    }
}

/// One descriptor that is readable while a timer is, or a datagram is waiting.
pub struct Receiver {
    either: OwnedFd,
    socket: OwnedFd,
}

impl Receiver {
    pub(super) fn new(path: &Path, timer: BorrowedFd) -> Result<Self> {
        // SAFETY: the call takes an integer, and returns a new descriptor or -1.
        let either = unsafe { own(libc::epoll_create1(libc::EPOLL_CLOEXEC)) }?;
        let (socket, address) = (socket()?, address(path));
        let mut readable = libc::epoll_event { events: libc::EPOLLIN as u32, u64: 0 };
        path.remove();
        // SAFETY: the descriptors are open, and the pointers are to locals.
        let failed = unsafe {
            let mut add = |source| {
                libc::epoll_ctl(either.as_raw_fd(), libc::EPOLL_CTL_ADD, source, &mut readable)
            };
            add(timer.as_raw_fd()) != 0
                || add(socket.as_raw_fd()) != 0
                || libc::fchmod(socket.as_raw_fd(), 0o600) != 0
                || libc::bind(socket.as_raw_fd(), ptr::from_ref(&address).cast(), ADDRESS_SIZE) != 0
        };
        if failed { Err(Error::Resource) } else { Ok(Self { either, socket }) }
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.either.as_fd()
    }

    /// Drops the datagrams that are waiting, but does not keep up with a flood.
    pub fn drain(&self) {
        for _ in 0..1024 {
            // SAFETY: the socket is open, and a length of zero writes nothing.
            if unsafe { libc::recv(self.socket.as_raw_fd(), [0u8].as_mut_ptr().cast(), 0, 0) } < 0 {
                return;
            }
        }
    }
}
