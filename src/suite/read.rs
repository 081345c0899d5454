//! A test's files as the text that programs are given.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::os::open_reader;
use crate::source::decode;

/// The largest file that is read into memory.
const MOST_HELD: u64 = 1 << 30;

/// A whole file as UTF-8, with LF for CRLF if it `drops_cr`.
pub fn read_text(path: &Path, drops_cr: bool) -> io::Result<Vec<u8>> {
    let text = whole(decode(open_reader(path)?))?;
    match drops_cr && memchr::memchr(b'\r', &text).is_some() {
        true => whole(WithoutCrlf::new(&text[..])),
        false => Ok(text),
    }
}

pub fn whole(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match reader.take(MOST_HELD + 1).read_to_end(&mut bytes)? as u64 {
        ..=MOST_HELD => Ok(bytes),
        _ => {
            Err(io::Error::other("it is over 1 GiB, which is the most that a program is judged on"))
        }
    }
}

/// A stream with LF for each CRLF.
pub struct WithoutCrlf<R>(BufReader<R>);

impl<R: Read> WithoutCrlf<R> {
    pub fn new(reader: R) -> Self {
        Self(BufReader::new(reader))
    }
}

impl<R: Read> Read for WithoutCrlf<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.0.read(buffer)?, 0);
            let after = self.0.fill_buf()?.first().copied();
            for at in 0..read {
                let (byte, next) = (buffer[at], buffer[..read].get(at + 1).copied().or(after));
                buffer[kept] = byte;
                kept += usize::from((byte, next) != (b'\r', Some(b'\n')));
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
