//! Writing into a named timeline's file, as a faulty process might.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};

use libfuzzer_sys::arbitrary::{self, Arbitrary};

use crate::input::Word;

/// Most of the file is never used, so a place is chosen near one of the words that are not zero.
#[derive(Arbitrary, Debug)]
pub struct Scribble {
    near: u16,
    words_away: i8,
    words: Vec<Word>,
    doublings: u8,
}

pub struct SharedFile {
    file: File,
    path: String,
    socket_prefix: String,
}

impl SharedFile {
    pub fn open(name: &str) -> Self {
        // SAFETY: the call has no arguments, and cannot fail.
        let prefix = format!("/dev/shm/simtick-{}", unsafe { libc::geteuid() });
        let path = format!("{prefix}-{name}");
        let file = File::options().read(true).write(true).open(&path).unwrap();
        let socket_prefix = format!("{prefix}+{:x}", file.metadata().unwrap().ino());
        Self { file, path, socket_prefix }
    }

    fn offsets_in_use(&self) -> Vec<u64> {
        let (mut offsets, mut page, mut from) = (Vec::new(), [0; 4096], 0);
        // SAFETY: the call takes integers only.
        let next_data =
            |from| unsafe { libc::lseek(self.file.as_raw_fd(), from as _, libc::SEEK_DATA) };
        while let Ok(start) = u64::try_from(next_data(from)) {
            let length = self.file.read_at(&mut page, start).unwrap();
            let words = (start..).step_by(8).zip(page[..length].as_chunks::<8>().0);
            offsets.extend(words.filter(|(_, word)| **word != [0; 8]).map(|(offset, _)| offset));
            from = start + length as u64;
        }
        offsets
    }

    /// It never changes the file's length.
    pub fn write(&self, scribble: &Scribble) {
        let offsets = self.offsets_in_use();
        let near = offsets.get(usize::from(scribble.near) % offsets.len().max(1)).unwrap_or(&0);
        let offset = near.saturating_add_signed(8 * i64::from(scribble.words_away));
        let bytes: Vec<_> =
            scribble.words.iter().flat_map(|word| word.get().to_ne_bytes()).collect();
        let mut bytes = bytes.repeat(1 << (scribble.doublings % 12));
        bytes.truncate(self.file.metadata().unwrap().len().saturating_sub(offset) as usize);
        self.file.write_all_at(&bytes, offset).unwrap();
    }

    /// Says whether there was anything to remove.
    pub fn remove(self) -> bool {
        let sockets = (0..simtick::ffi::SIMTICK_MAX_PACERS)
            .map(|place| format!("{}-{place}", self.socket_prefix));
        sockets.chain([self.path.clone()]).filter(|path| fs::remove_file(path).is_ok()).count() > 0
    }
}
