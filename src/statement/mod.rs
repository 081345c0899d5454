//! Reads an English problem statement by rules. It sees no sample, so all that it finds is a proposal.
//!
//! `markup` makes plain text, `sections` sorts its lines, and `language` cuts them into sentences.
//! From those, `outline` takes the layout, `limits` the limits, and `judging` the rest.

mod judging;
mod language;
mod limits;
mod markup;
mod outline;
mod pattern;
mod sections;
#[cfg(test)]
mod tests;

use std::io::{self, Read};

use language::{Dialect, Sentence};
pub use language::{Formula, Piece};
pub use limits::{Findings, NamedValue, StatedLimit};
pub use outline::{Mention, Outline, OutlineItem, OutlineStep, ValueId, ValueType, find};

use crate::source::decode;

/// Enough for a saved web page.
const MAX_BYTES: u64 = 4 << 20;

#[derive(Debug, thiserror::Error)]
pub enum StatementError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is not text; copy the statement's words into a text file")]
    NotText,
    #[error("it is not UTF-8, so signs such as ≤ would be misread; save it as UTF-8")]
    Encoding,
    #[error("it is too long for a statement; give just its Input and Constraints parts")]
    TooLong,
}

#[derive(Debug)]
pub struct Statement {
    sentences: Vec<Sentence>,
}

impl Statement {
    /// Takes plain text, Markdown, LaTeX or HTML.
    pub fn read(source: impl Read) -> Result<Self, StatementError> {
        let mut bytes = Vec::new();
        if decode(source).take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
            return Err(StatementError::TooLong);
        } else if bytes.starts_with(b"%PDF") || bytes.contains(&0) {
            return Err(StatementError::NotText);
        } else if bytes.trim_ascii().is_empty() {
            return Err(StatementError::Empty);
        }
        let text =
            markup::plain_text(str::from_utf8(&bytes).map_err(|_| StatementError::Encoding)?);
        let mut lines = sections::split(&text).ok_or(StatementError::TooLong)?;
        markup::restore_subscripts(lines.iter_mut().map(|it| &mut it.1).collect());
        let dialect = Dialect::of(&text, lines.iter().map(|it| &it.1[..]));
        let sentences = lines.iter().flat_map(|(part, line)| Sentence::split(part, line, &dialect));
        Ok(Self { sentences: sentences.collect() })
    }

    /// The layouts that it may mean, the likeliest first.
    pub fn outlines(&self) -> Vec<Outline> {
        outline::read(&self.sentences)
    }

    /// What it says of the values of a layout. It corrects their types, for digits may be a string.
    pub fn findings(&self, values: &mut [NamedValue]) -> Findings {
        limits::read(&self.sentences, values)
    }

    /// Its time and memory limits.
    pub fn resources(&self) -> Vec<StatedLimit> {
        judging::resources(&self.sentences)
    }

    /// The lines that it gives to the `output` section.
    pub fn output_rules(&self) -> Vec<StatedLimit> {
        judging::output_rules(&self.sentences)
    }
}
