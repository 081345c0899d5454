//! Cuts a file into chunks that workers read for themselves.
//!
//! Where a chunk ends depends only on the bytes just before a round offset. So the workers on both
//! sides of that offset find the same place, and no thread has to pass over the whole file.

use std::io::{self, Read};
use std::sync::Arc;

use bytes::{Buf, Bytes};

use super::Pool;
use super::reader::Chunk;
use crate::source::{ReadAt, ReadFrom};
use crate::text::edge::{self, SETTLED, Unit};

/// The chunks of a file of numbers.
pub struct Parts {
    file: Arc<dyn ReadAt>,
    size: u64,
    is_strict: bool,
    pool: Pool<u8>,
}

impl Parts {
    /// Gives `None` for a file that must be read in order: it has strings, which may be longer
    /// than a chunk, or it may need decoding.
    pub fn new(file: &Arc<dyn ReadAt>, size: usize, unit: Unit, is_strict: bool) -> Option<Self> {
        let (size, pool) = (size.max(SETTLED) as u64, Pool::default());
        (unit == Unit::Number && file.starts_with_ascii()).then(|| Self {
            file: Arc::clone(file),
            size,
            is_strict,
            pool,
        })
    }

    pub fn count(&self) -> u64 {
        self.file.size().div_ceil(self.size).max(1)
    }

    pub fn read(&self, index: u64) -> io::Result<Chunk> {
        let (start, is_last) = (index * self.size, index + 1 == self.count());
        let from = start.saturating_sub(SETTLED as u64);
        let len = (self.file.size().min(start + self.size) - from) as usize;
        let mut buffer = self.pool.take();
        let padding = buffer.align_with_file(from, len);
        ReadFrom(Arc::clone(&self.file), from).read_exact(buffer.room(len))?;
        buffer.advance(len);

        let mut text = Bytes::from_owner(buffer);
        text.advance(padding);
        let first = if index == 0 { 0 } else { self.edge(&text[..SETTLED]) };
        match is_last {
            false => text.truncate(len - SETTLED + self.edge(&text[len - SETTLED..])),
            true if self.is_strict => {}
            true => text.truncate(first + edge::without_end_mark(&text[first..]).len()),
        }
        text.advance(first);
        Ok(Chunk { text, is_last })
    }

    /// With no place to cut so near, the walk will say that a token or a gap is too long.
    fn edge(&self, tail: &[u8]) -> usize {
        let mut edges = [self.is_strict, false].into_iter().map(|it| Unit::Number.edge(tail, it));
        edges.find(|&edge| edge > 0).unwrap_or(tail.len())
    }
}
