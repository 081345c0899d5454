//! Cuts a stream into chunks that workers can scan alone.

use std::io::{self, Read};

use bytes::{Buf, Bytes};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Pool;
use crate::text::edge;

/// Where the input comes from.
pub enum Source<'a> {
    /// A run waits for a read in progress before it returns.
    Borrowed(Box<dyn Read + Send + 'a>),
    /// A run that fails returns at once, and leaves a blocked read behind on its thread.
    Owned(Box<dyn Read + Send>),
}

impl<'a> Source<'a> {
    pub fn borrowed(reader: impl Read + Send + 'a) -> Self {
        Self::Borrowed(Box::new(reader))
    }
}

/// `reader` as UTF-8 without a byte-order mark. Bytes with no UTF-16 mark pass through uncopied.
pub fn decode<R: Read>(reader: R) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// A piece of the input that starts and ends between tokens.
#[derive(Debug)]
pub struct Chunk {
    pub text: Bytes,
    pub is_last: bool,
}

/// The chunks of a stream. Each read becomes a chunk at once, so a slow pipe delays nothing.
///
/// The bytes stay where the read put them. Only the unfinished token at the end is copied.
pub struct Chunks<'a> {
    /// `None` after the last chunk or an error.
    reader: Option<Box<dyn Read + Send + 'a>>,
    is_raw: bool,
    size: usize,
    rest: Bytes,
    /// Where `rest` starts in the stream.
    offset: u64,
    pool: Pool<u8>,
}

impl<'a> Chunks<'a> {
    /// Chunks of about `size` bytes: if `is_raw`, whole lines of the real bytes, otherwise UTF-8.
    pub fn new(mut reader: Box<dyn Read + Send + 'a>, size: usize, is_raw: bool) -> Self {
        if !is_raw {
            reader = Box::new(decode(reader));
        }
        Self {
            reader: Some(reader),
            is_raw,
            size,
            rest: Bytes::new(),
            offset: 0,
            pool: Pool::default(),
        }
    }
}

impl Iterator for Chunks<'_> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut reader = self.reader.take()?;
        let mut buffer = self.pool.take();
        let padding = buffer.align_with_file(self.offset, edge::MAX_REST + self.size);
        buffer.extend(&self.rest);
        let edge = loop {
            match reader.read(buffer.room(self.size)) {
                Ok(0) => break None,
                Ok(read) => buffer.advance(read),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Some(Err(error)),
            }
            let cut = if self.is_raw { edge::between_lines } else { edge::between_tokens };
            if let edge @ 1.. = cut(&buffer[padding..]) {
                break Some(edge);
            }
        };
        let mut text = Bytes::from_owner(buffer);
        text.advance(padding);
        match edge {
            Some(edge) => (self.reader, self.rest) = (Some(reader), text.split_off(edge)),
            None if self.is_raw => {}
            None => text.truncate(edge::without_end_mark(&text).len()),
        }
        self.offset += text.len() as u64;
        Some(Ok(Chunk { text, is_last: edge.is_none() }))
    }
}
