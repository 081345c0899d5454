//! Buffers that go round the pipeline again.

use std::ops::{Deref, DerefMut};

use crossbeam_channel::{Receiver, Sender, unbounded};

use crate::text::Buffer;

/// Spare buffers. There are never more than were once in use at the same time.
#[derive(Debug)]
pub struct Pool {
    returns: Sender<Buffer<u8>>,
    spares: Receiver<Buffer<u8>>,
}

/// A buffer that goes back to its [`Pool`] when dropped.
#[derive(Debug)]
pub struct Pooled {
    buffer: Buffer<u8>,
    home: Sender<Buffer<u8>>,
}

impl Default for Pool {
    fn default() -> Self {
        let (returns, spares) = unbounded();
        Self { returns, spares }
    }
}

impl Pool {
    /// An empty buffer.
    pub fn take(&self) -> Pooled {
        let mut buffer = self.spares.try_recv().unwrap_or_default();
        buffer.clear();
        Pooled { buffer, home: self.returns.clone() }
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        // If the pool is gone, the buffer is simply freed.
        let _ = self.home.send(std::mem::take(&mut self.buffer));
    }
}

impl Deref for Pooled {
    type Target = Buffer<u8>;

    fn deref(&self) -> &Buffer<u8> {
        &self.buffer
    }
}

impl DerefMut for Pooled {
    fn deref_mut(&mut self) -> &mut Buffer<u8> {
        &mut self.buffer
    }
}

impl AsRef<[u8]> for Pooled {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}
