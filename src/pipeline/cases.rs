//! Whole cases, viewed in place in a column of numbers.

/// An iterator over cases, each a slice of its fields or of the items of its list.
#[derive(Clone, Debug)]
pub struct Cases<'a> {
    /// The fields in a case, unless cases are lists.
    width: Option<usize>,
    numbers: &'a [u64],
    len: usize,
}

impl<'a> Cases<'a> {
    /// `numbers` holds exactly `len` cases in order, each list after its length.
    pub(crate) fn new(width: Option<usize>, numbers: &'a [u64], len: usize) -> Self {
        Self { width, numbers, len }
    }

    /// The numbers of the remaining cases as the input has them, so each list follows its length.
    pub fn numbers(&self) -> &'a [u64] {
        self.numbers
    }

    /// The fields in a case, unless cases are lists.
    #[inline(always)]
    pub(crate) fn width(&self) -> Option<usize> {
        self.width
    }

    /// Takes the first `count` cases, or all if there are fewer.
    pub(crate) fn split_off(&mut self, count: usize) -> Self {
        let (all, len) = (self.numbers, count.min(self.len));
        let taken = match self.width {
            _ if len == self.len => all.len(),
            Some(width) => len * width,
            None => (0..len).fold(0, |at, _| at + 1 + all[at] as usize),
        };
        (self.numbers, self.len) = (&all[taken..], self.len - len);
        Self::new(self.width, &all[..taken], len)
    }
}

impl<'a> Iterator for Cases<'a> {
    type Item = &'a [u64];

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.len = self.len.checked_sub(1)?;
        let case;
        (case, self.numbers) = match self.width {
            Some(width) => self.numbers.split_at(width),
            None => self.numbers[1..].split_at(self.numbers[0] as usize),
        };
        Some(case)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Cases<'_> {}
