//! Buffers that go round the pipeline again.

use std::ops::{Deref, DerefMut};

use crossbeam_channel::{Receiver, Sender, unbounded};

use crate::text::Buffer;

/// Spare buffers. There are never more than were once in use at the same time.
#[derive(Debug)]
pub struct Pool<T> {
    returns: Sender<Buffer<T>>,
    spares: Receiver<Buffer<T>>,
}

/// A buffer that goes back to its [`Pool`] when dropped.
#[derive(Debug)]
pub struct Pooled<T: Default> {
    buffer: Buffer<T>,
    home: Sender<Buffer<T>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        let (returns, spares) = unbounded();
        Self { returns, spares }
    }
}

impl<T: Copy + Default> Pool<T> {
    /// An empty buffer.
    pub fn take(&self) -> Pooled<T> {
        let mut buffer = self.spares.try_recv().unwrap_or_default();
        buffer.clear();
        Pooled { buffer, home: self.returns.clone() }
    }
}

impl<T: Default> Drop for Pooled<T> {
    fn drop(&mut self) {
        // If the pool is gone, the buffer is simply freed.
        let _ = self.home.send(std::mem::take(&mut self.buffer));
    }
}

impl<T: Default> Deref for Pooled<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.buffer
    }
}

impl<T: Default> DerefMut for Pooled<T> {
    fn deref_mut(&mut self) -> &mut Buffer<T> {
        &mut self.buffer
    }
}

impl AsRef<[u8]> for Pooled<u8> {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}
