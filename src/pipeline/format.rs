//! How a problem's input and output are written.

/// The numbers that make up one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One number for each name.
    Fields(&'static [&'static str]),
    /// A length, then that many numbers with this name.
    List(&'static str),
}

/// How a problem's input and output are written.
///
/// Unless a method says otherwise, the input is a case count and then the cases, every value is
/// from 1 to 10^18, and the output is one number on a line for each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub(crate) shape: Shape,
    pub(crate) is_counted: bool,
    pub(crate) allows_zero: bool,
    pub(crate) is_labelled: bool,
    pub(crate) words: &'static [&'static str],
}

impl Format {
    /// A case is one number for each of `names`, which messages use.
    ///
    /// # Panics
    ///
    /// If there are no names.
    pub const fn fields(names: &'static [&'static str]) -> Self {
        assert!(!names.is_empty(), "a case needs at least one field");
        Self::new(Shape::Fields(names))
    }

    /// A case is a length and then that many numbers, which messages call `item`.
    pub const fn list(item: &'static str) -> Self {
        Self::new(Shape::List(item))
    }

    const fn new(shape: Shape) -> Self {
        Self { shape, is_counted: true, allows_zero: false, is_labelled: false, words: &[] }
    }

    /// There is no case count. A 0 where a case would start, or the end of the file, ends the cases.
    #[must_use]
    pub const fn until_zero(self) -> Self {
        Self { is_counted: false, ..self }
    }

    /// Values may be 0.
    #[must_use]
    pub const fn allow_zero(self) -> Self {
        Self { allows_zero: true, ..self }
    }

    /// Each output line starts with `Case i: `.
    #[must_use]
    pub const fn labelled(self) -> Self {
        Self { is_labelled: true, ..self }
    }

    /// An answer below `words.len()` is written as that word. Larger ones are still numbers.
    #[must_use]
    pub const fn words(self, words: &'static [&'static str]) -> Self {
        Self { words, ..self }
    }

    /// An answer as it is written, without its label.
    pub(crate) fn spell(&self, answer: u64) -> String {
        let word = usize::try_from(answer).ok().and_then(|index| self.words.get(index));
        word.map_or_else(|| answer.to_string(), |&word| word.to_owned())
    }
}
