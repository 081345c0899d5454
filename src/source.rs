//! Where an input's bytes come from.

use std::io::{self, Read};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;

pub enum Source<'a> {
    /// A run waits for a read in progress before it returns.
    Borrowed(Box<dyn Read + Send + 'a>),
    /// A run that fails returns at once, and leaves a blocked read behind on its thread.
    Owned(Box<dyn Read + Send>),
    /// Workers read it for themselves, where its text allows.
    File(Arc<dyn ReadAt>),
}

impl<'a> Source<'a> {
    pub fn borrowed(reader: impl Read + Send + 'a) -> Self {
        Self::Borrowed(Box::new(reader))
    }

    /// The same bytes, with whatever is not read of them left here.
    pub fn by_ref(&mut self) -> Source<'_> {
        match self {
            Self::Borrowed(reader) => Source::borrowed(reader),
            Self::Owned(reader) => Source::borrowed(reader),
            Self::File(file) => Source::File(Arc::clone(file)),
        }
    }

    /// As [`decode`] gives it. Only a stream can be decoded.
    pub fn decoded(self) -> Self {
        match self {
            Self::File(file) if file.starts_with_ascii() => Self::File(file),
            other => Self::borrowed(decode(other.into_reader().0)),
        }
    }

    /// Its bytes in order, and the file that they come from if many threads can read that.
    pub fn into_reader(self) -> (Box<dyn Read + Send + 'a>, Option<Arc<dyn ReadAt>>) {
        match self {
            Self::Borrowed(reader) => (reader, None),
            Self::Owned(reader) => (reader, None),
            Self::File(file) => (Box::new(ReadFrom(Arc::clone(&file), 0)), Some(file)),
        }
    }
}

/// `reader` as UTF-8 without a byte-order mark. Bytes with no UTF-16 mark pass through uncopied.
pub fn decode<R: Read>(reader: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// A file that many threads can read at once, and whose size stays the same.
pub trait ReadAt: Send + Sync {
    fn size(&self) -> u64;

    /// As [`Read::read`], from `offset`.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;

    /// If so, it has no byte-order mark, and [`decode`] would change nothing.
    fn starts_with_ascii(&self) -> bool {
        let mut first = [0];
        self.read_at(&mut first, 0).is_ok() && first.is_ascii()
    }
}

/// Such a file as a stream, from an offset on.
pub struct ReadFrom(pub Arc<dyn ReadAt>, pub u64);

impl Read for ReadFrom {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(buffer, self.1).inspect(|&read| self.1 += read as u64)
    }
}
