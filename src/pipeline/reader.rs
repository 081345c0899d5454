//! Cuts a stream into chunks that workers can scan alone.

use std::io::{self, Read};

use bytes::{Buf, Bytes};

use super::Pool;
use crate::source::decode;
use crate::text::edge::{self, SETTLED, Unit};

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
    unit: Unit,
    is_strict: bool,
    size: usize,
    rest: Bytes,
    /// Where `rest` starts in the stream.
    offset: u64,
    pool: Pool<u8>,
}

impl<'a> Chunks<'a> {
    /// Chunks of about `size` bytes: if `is_strict`, of the real bytes, otherwise of UTF-8.
    pub fn new(
        mut reader: Box<dyn Read + Send + 'a>,
        size: usize,
        unit: Unit,
        is_strict: bool,
    ) -> Self {
        if !is_strict {
            reader = Box::new(decode(reader));
        }
        Self {
            reader: Some(reader),
            unit,
            is_strict,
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
        let padding = buffer.align_with_file(self.offset, SETTLED + self.size);
        buffer.extend(&self.rest);
        let edge = loop {
            // No cut was found before this, so a long string is searched only once.
            let searched = (buffer.len() - padding).saturating_sub(SETTLED);
            match reader.read(buffer.room(self.size)) {
                Ok(0) => break None,
                Ok(read) => buffer.advance(read),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Some(Err(error)),
            }
            let text = &buffer[padding..];
            let search = |unit: Unit, from: usize| {
                Some(from + unit.edge(&text[from..], self.is_strict)).filter(|&edge| edge > from)
            };
            match search(self.unit, searched) {
                // The walk will say that this is too long.
                edge if text.len() - edge.unwrap_or(0) > self.unit.longest() => {
                    let is_near = |&edge: &usize| text.len() - edge <= SETTLED;
                    break search(Unit::Number, 0).filter(is_near).or(Some(text.len()));
                }
                Some(edge) => break Some(edge),
                None => {}
            }
        };
        let mut text = Bytes::from_owner(buffer);
        text.advance(padding);
        match edge {
            Some(edge) => (self.reader, self.rest) = (Some(reader), text.split_off(edge)),
            None if self.is_strict => {}
            None => text.truncate(edge::without_end_mark(&text).len()),
        }
        self.offset += text.len() as u64;
        Some(Ok(Chunk { text, is_last: edge.is_none() }))
    }
}
