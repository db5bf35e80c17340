//! Memory that one user's processes share by name, and locks that tell which of them still live.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::Deref;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{Advice, MmapOptions, MmapRaw};

use super::path::{FOLDER, Path, user};
use super::{Parker, Receiver, own, socket};
use crate::sys::Atomics;
use crate::{Error, Result};

/// The byte that is locked while the name is being removed. The caller's locks come after it.
const REMOVAL: u64 = 0;

/// A `T` in a file, after a label that says which program and layout it is for.
pub struct SharedFile<T> {
    map: MmapRaw,
    /// Holds no lock, so it sees this process's locks too.
    file: File,
    path: Path,
    /// The file's inode, which names its sockets.
    number: u64,
    sender: OwnedFd,
    /// A byte that is 1, and that the kernel clears in a forked child.
    in_parent: MmapRaw,
    clock_offset: i64,
    contents: PhantomData<T>,
}

/// Eight bytes that name the program, and eight for its layout's version.
type Label = [u8; 16];
const CONTENTS_AT: usize = 4096;

impl<T: Atomics> SharedFile<T> {
    const SIZE: u64 = (CONTENTS_AT + size_of::<T>()) as u64;

    /// Zeros, which nobody else can find until they are published.
    pub fn create(name: &str, label: Label) -> Result<Self> {
        let file = open(&Path::new(format_args!("{FOLDER}")), libc::O_TMPFILE).map_err(refused)?;
        // SAFETY: the file is open. Unlike the mode given to `open`, this one ignores the umask.
        unsafe { libc::fchmod(file.as_raw_fd(), 0o600) };
        file.set_len(Self::SIZE).and_then(|()| file.write_all_at(&label, 0)).map_err(refused)?;
        Self::map(file, Path::of_name(name))
    }

    /// False if the name is taken.
    pub fn publish(&self) -> Result<bool> {
        let (from, here) = (Path::of_descriptor(self.file.as_fd()), libc::AT_FDCWD);
        // SAFETY: both paths end with a zero.
        let linked = unsafe {
            libc::linkat(here, from.as_ptr(), here, self.path.as_ptr(), libc::AT_SYMLINK_FOLLOW)
        };
        match (linked, io::Error::last_os_error().kind()) {
            (0, _) => Ok(true),
            (_, io::ErrorKind::AlreadyExists) => Ok(false),
            _ => Err(Error::Resource),
        }
    }

    /// Accepts only a plain file that is this user's alone.
    pub fn open(name: &str, label: Label) -> Result<Self> {
        let path = Path::of_name(name);
        let file = open(&path, libc::O_NOFOLLOW | libc::O_NONBLOCK).map_err(|error| match error
            .raw_os_error()
        {
            Some(libc::ENOENT) => Error::NotFound,
            Some(libc::EACCES | libc::ELOOP | libc::EISDIR | libc::ENXIO) => Error::Mismatch,
            _ => Error::Resource,
        })?;
        let (facts, mut found) = (file.metadata().map_err(refused)?, Label::default());
        let is_ours = facts.is_file() && facts.uid() == user() && facts.mode() & 0o077 == 0;
        if !is_ours || facts.nlink() > 1 || file.read_exact_at(&mut found, 0).is_err() {
            return Err(Error::Mismatch);
        }
        if found == label && facts.len() == Self::SIZE {
            return Self::map(file, path);
        }
        // What another version left when it crashed must not keep the name for ever.
        if found[..8] == label[..8] && found != label && !has_locks(&file) {
            remove(&file, &path);
            return Err(Error::NotFound);
        }
        Err(Error::Mismatch)
    }

    fn map(file: File, path: Path) -> Result<Self> {
        let map = MmapOptions::new().len(Self::SIZE as usize).map_raw(&file).map_err(refused)?;
        let mut in_parent = MmapOptions::new().len(1).map_anon().map_err(refused)?;
        in_parent[0] = 1;
        // SAFETY: the page is ours, and zeros are a valid value for it.
        unsafe { libc::madvise(in_parent.as_mut_ptr().cast(), 1, libc::MADV_WIPEONFORK) };
        Ok(Self {
            map,
            number: file.metadata().map_err(refused)?.ino(),
            file,
            path,
            sender: socket::socket()?,
            in_parent: in_parent.into(),
            clock_offset: clock_offset().unwrap_or(0),
            contents: PhantomData,
        })
    }

    /// Gives a part its memory now. If that ran out at first touch, the process would get SIGBUS.
    pub fn reserve<Part>(&self, part: &Part) -> Result<()> {
        let offset = std::ptr::from_ref(part).addr() - self.map.as_ptr().addr();
        // SAFETY: the call takes integers only.
        let error = unsafe {
            libc::posix_fallocate(self.file.as_raw_fd(), offset as _, size_of::<Part>() as _)
        };
        if error == 0 { Ok(()) } else { Err(Error::Memory) }
    }

    /// Takes a lock that others may hold too, and that ends with the value or the process.
    pub fn lock(&self, number: u64) -> Result<Lock> {
        let file = reopen(&self.file).map_err(refused)?;
        lock(&file, libc::F_OFD_SETLK, libc::F_RDLCK, REMOVAL + 1 + number, 1).map_err(refused)?;
        // A forked child would inherit a descriptor, and keep the lock after its parent's death.
        // So the descriptor is closed, and a mapping that no child gets keeps the lock alive.
        let mapping = MmapOptions::new().len(1).map_raw(&file).map_err(refused)?;
        mapping.advise(Advice::DontFork).map_err(refused)?;
        Ok(Lock { _mapping: mapping })
    }

    pub fn is_locked(&self, number: u64) -> bool {
        is_locked(&self.file, (REMOVAL + 1).saturating_add(number), 1)
    }

    /// Frees the name, unless it has been freed already or is being freed.
    pub fn remove(&self) {
        remove(&self.file, &self.path);
    }

    /// Whether this process is a forked child of the one that opened it.
    #[inline]
    pub fn is_inherited(&self) -> bool {
        // SAFETY: the page is mapped while `self` lives.
        unsafe { AtomicU8::from_ptr(self.in_parent.as_mut_ptr()) }.load(Relaxed) == 0
    }

    /// How far this process's monotonic clock is ahead of the machine's, in nanoseconds.
    #[inline]
    pub fn clock_offset(&self) -> i64 {
        self.clock_offset
    }

    /// For words inside the file.
    pub fn parker(&self) -> Parker {
        Parker { scope: 0 }
    }

    pub fn receiver(&self, place: usize, timer: BorrowedFd) -> Result<Receiver> {
        Receiver::new(&Path::of_socket(self.number, place), timer)
    }

    /// Makes that receiver readable. Safe in a signal handler.
    pub fn alert(&self, place: usize) {
        socket::send(self.sender.as_fd(), &Path::of_socket(self.number, place));
    }

    pub fn remove_receiver(&self, place: usize) {
        Path::of_socket(self.number, place).remove();
    }

    /// Visits the names of this user's files, whatever those hold.
    pub fn for_each_name(mut visit: impl FnMut(&str)) -> Result<()> {
        let prefix = Path::of_name("");
        let prefix = &prefix.as_bytes()[FOLDER.len() + 1..];
        // SAFETY: the path ends with a zero, each entry is used before the next is read, and the
        // folder is closed once. The standard library's listing would abort if memory ran out.
        unsafe {
            let folder = libc::opendir(Path::new(format_args!("{FOLDER}")).as_ptr());
            if folder.is_null() {
                return Err(Error::Resource);
            }
            while let Some(entry) = NonNull::new(libc::readdir(folder)) {
                let file = CStr::from_ptr((&raw const (*entry.as_ptr()).d_name).cast()).to_bytes();
                file.strip_prefix(prefix)
                    .and_then(|name| str::from_utf8(name).ok())
                    .map(&mut visit);
            }
            libc::closedir(folder);
        }
        Ok(())
    }

    /// Whether any process has a lock on the file of that name.
    pub fn is_in_use(name: &str) -> bool {
        open(&Path::of_name(name), libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .is_ok_and(|file| has_locks(&file))
    }
}

impl<T: Atomics> Deref for SharedFile<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        const { assert!(align_of::<T>() <= CONTENTS_AT) };
        // SAFETY: the file and its mapping have room for an aligned `T`. That is `Atomics`, so it
        // is valid whatever other processes write.
        unsafe { &*self.map.as_ptr().add(CONTENTS_AT).cast() }
    }
}

/// A forked child must forget it: the child has no such mapping, and may have reused the address.
pub struct Lock {
    _mapping: MmapRaw,
}

fn refused(_: io::Error) -> Error {
    Error::Resource
}

fn open(path: &Path, flags: i32) -> io::Result<File> {
    // SAFETY: the path ends with a zero, and the call returns a new descriptor or -1.
    unsafe { own(libc::open(path.as_ptr(), libc::O_RDWR | libc::O_CLOEXEC | flags, 0o600)) }
        .map(File::from)
        .map_err(|_| io::Error::last_os_error())
}

/// The same file, with locks of its own.
fn reopen(file: &File) -> io::Result<File> {
    open(&Path::of_descriptor(file.as_fd()), 0)
}

/// Returns the kind of lock that the kernel answers with. A length of zero has no end.
fn lock(file: &File, call: i32, kind: i32, start: u64, length: u8) -> io::Result<i32> {
    // SAFETY: it is integers.
    let mut range: libc::flock = unsafe { std::mem::zeroed() };
    (range.l_type, range.l_start, range.l_len) = (kind as _, start as _, length.into());
    // SAFETY: the file is open, and the range is a local.
    match unsafe { libc::fcntl(file.as_raw_fd(), call, &mut range) } {
        0 => Ok(range.l_type.into()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn is_locked(file: &File, start: u64, length: u8) -> bool {
    lock(file, libc::F_OFD_GETLK, libc::F_WRLCK, start, length)
        .is_ok_and(|kind| kind != libc::F_UNLCK)
}

fn has_locks(file: &File) -> bool {
    is_locked(file, REMOVAL + 1, 0)
}

/// Without the lock, the slower of two processes could remove the next run's file.
fn remove(file: &File, path: &Path) {
    let Ok(own) = reopen(file) else { return };
    let set = |kind| lock(&own, libc::F_OFD_SETLK, kind, REMOVAL, 1);
    if set(libc::F_WRLCK).is_ok() && own.metadata().is_ok_and(|facts| facts.nlink() > 0) {
        path.remove();
    }
    // Closing would not do if another thread had forked meanwhile.
    let _nothing_to_be_done = set(libc::F_UNLCK);
}

/// None on a kernel without time namespaces.
fn clock_offset() -> Option<i64> {
    let mut text = [0; 256];
    let length = File::open("/proc/self/timens_offsets").ok()?.read(&mut text).ok()?;
    let text = str::from_utf8(&text[..length]).ok()?.strip_prefix("monotonic")?;
    let mut numbers = text.split_ascii_whitespace().map(|number| number.parse::<i64>().ok());
    Some(numbers.next()?? * 1_000_000_000 + numbers.next()??)
}
