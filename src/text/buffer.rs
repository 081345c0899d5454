//! A vector that kernels may overrun.

use std::ops::Deref;

/// A growable list with initialised room past its end.
///
/// Kernels store whole vectors into the room and then [`advance`](Self::advance) by what counts.
/// The room is zeroed only once, so a reused buffer costs nothing and needs no `unsafe`.
#[derive(Debug, Default)]
pub struct Buffer<T> {
    storage: Vec<T>,
    len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    /// The `size` items past the end. Their values are left over from earlier use.
    #[inline(always)]
    pub fn room(&mut self, size: usize) -> &mut [T] {
        let end = self.len + size;
        if self.storage.len() < end {
            self.storage.resize(end, T::default());
        }
        &mut self.storage[self.len..end]
    }

    /// Makes the first `count` items of the room part of the list.
    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// Appends `items`.
    #[inline(always)]
    pub fn extend(&mut self, items: &[T]) {
        self.room(items.len()).copy_from_slice(items);
        self.advance(items.len());
    }

    /// Empties the list, and keeps its storage as room.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Replaces the first `count` items with `items`. The rest moves only if the lengths differ.
    pub fn replace_start(&mut self, count: usize, items: &[T]) {
        if items.len() != count {
            self.room(items.len().saturating_sub(count));
            self.storage.copy_within(count..self.len, items.len());
            self.len = self.len - count + items.len();
        }
        self.storage[..items.len()].copy_from_slice(items);
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.storage[..self.len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_start_moves_the_rest_and_does_not_grow_a_reused_buffer() {
        let mut buffer = Buffer::default();
        for _ in 0..3 {
            buffer.clear();
            buffer.extend(&[0, 4, 5]);
            buffer.replace_start(1, &[1, 2, 3]);
            assert_eq!((&*buffer, buffer.storage.len()), (&[1, 2, 3, 4, 5][..], 5));
        }
    }
}
