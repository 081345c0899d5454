//! Whole cases, viewed in place in a column of numbers.

use super::Shape;

/// An iterator over cases, each a slice of its fields or of the items of its list.
#[derive(Clone, Debug)]
pub struct Cases<'a> {
    shape: Shape,
    numbers: &'a [u64],
    len: usize,
}

impl<'a> Cases<'a> {
    /// `numbers` holds exactly `len` cases as the input writes them, list lengths included.
    pub(crate) fn new(shape: Shape, numbers: &'a [u64], len: usize) -> Self {
        Self { shape, numbers, len }
    }

    /// The numbers of the remaining cases as the input has them, so each list follows its length.
    pub fn numbers(&self) -> &'a [u64] {
        self.numbers
    }

    /// The fields in a case, unless cases are lists.
    #[inline(always)]
    pub(crate) fn width(&self) -> Option<usize> {
        match self.shape {
            Shape::Fields(names) => Some(names.len()),
            Shape::List(_) => None,
        }
    }

    /// Takes the first `count` cases, or all if there are fewer.
    pub(crate) fn split_off(&mut self, count: usize) -> Self {
        let (all, len) = (self.numbers, count.min(self.len));
        let taken = match self.shape {
            _ if len == self.len => all.len(),
            Shape::Fields(names) => len * names.len(),
            Shape::List(_) => (0..len).fold(0, |at, _| at + 1 + all[at] as usize),
        };
        (self.numbers, self.len) = (&all[taken..], self.len - len);
        Self::new(self.shape, &all[..taken], len)
    }
}

impl<'a> Iterator for Cases<'a> {
    type Item = &'a [u64];

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.len = self.len.checked_sub(1)?;
        let case;
        (case, self.numbers) = match self.shape {
            Shape::Fields(names) => self.numbers.split_at(names.len()),
            Shape::List(_) => self.numbers[1..].split_at(self.numbers[0] as usize),
        };
        Some(case)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Cases<'_> {}
