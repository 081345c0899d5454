//! How a problem's input and output are written.

use crate::grammar::output::{Answer, Argument, Arguments, Output};
use crate::grammar::{Builder, Ending, Expr, Grammar, Literal, RepeatKind, Step};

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

    /// The same layout and output as a description would give them.
    pub(crate) fn describe(&self) -> (Grammar, Output, Answer) {
        let mut builder = Builder::default();
        let line = |builder: &mut Builder, name: &str| {
            let slot = builder.read_integer(name);
            builder.push(Step::LineEnd);
            slot
        };
        let ending = match self.is_counted {
            true => Ending::Counted(line(&mut builder, "the case count")),
            false => Ending::Closing { words: vec![Literal::new("0")], needs_line: false },
        };
        builder.open_cases(ending);
        let arguments = match self.shape {
            Shape::Fields(names) => Arguments::Fields(
                names.iter().map(|name| Argument::Slot(builder.read_integer(name))).collect(),
            ),
            Shape::List(item) => {
                let name = format!("the {item} count");
                let length = line(&mut builder, &name);
                builder.open_repeat(Expr::Slot(length), &name, RepeatKind::Array);
                let items = builder.read_integer(item);
                builder.close_repeat();
                Arguments::List(items)
            }
        };
        builder.push(Step::LineEnd);
        let words = self.words.iter().map(|&word| word.to_owned()).collect();
        (
            builder.finish(),
            Output { label: self.is_labelled.then(|| "Case {}:".to_owned()), ..Output::default() },
            Answer { arguments, least: u64::from(!self.allows_zero), words, outcomes: None },
        )
    }
}
