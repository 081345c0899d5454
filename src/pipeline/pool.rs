//! Buffers that go round the pipeline again.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::text::Buffer;

/// Spare buffers. There are never more than were once in use at the same time.
#[derive(Debug, Default)]
pub struct Pool<T>(Arc<Mutex<Vec<Buffer<T>>>>);

/// A buffer that goes back to its [`Pool`] when dropped.
#[derive(Debug)]
pub struct Pooled<T: Default> {
    buffer: Buffer<T>,
    home: Pool<T>,
}

impl<T> Pool<T> {
    fn spares(&self) -> MutexGuard<'_, Vec<Buffer<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Copy + Default> Pool<T> {
    /// An empty buffer: the latest to come back, which is the likeliest to be in the cache.
    pub fn take(&self) -> Pooled<T> {
        let mut buffer = self.spares().pop().unwrap_or_default();
        buffer.clear();
        Pooled { buffer, home: Self(Arc::clone(&self.0)) }
    }
}

impl<T: Default> Drop for Pooled<T> {
    fn drop(&mut self) {
        self.home.spares().push(std::mem::take(&mut self.buffer));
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
