//! A file in the description's own spacing and spelling.

use super::whole_file;
use crate::grammar::Grammar;
use crate::pipeline::{Error, Options};
use crate::source::Source;
use crate::tape::Tape;
use crate::validate::Validator;

/// A tape takes many times the memory of its text.
const MOST_BYTES: usize = 64 << 20;

/// Gives nothing for a text that is too large or cannot be read.
pub fn tidied(grammar: &Grammar, text: &[u8]) -> Option<Vec<u8>> {
    (text.len() <= MOST_BYTES).then(|| Tape::read(grammar, text)?.text(grammar))?
}

/// A user's input as `gen` would write it, or `None` if it is too large.
///
/// # Errors
///
/// It cannot be read, or breaks a limit.
pub fn legal_text(
    validator: &Validator<'_>,
    source: Source<'_>,
    options: &Options,
) -> Result<Option<Vec<u8>>, Error> {
    let grammar = validator.grammar;
    let Some(text) = whole_file(grammar, source, options, MOST_BYTES)? else { return Ok(None) };
    let text = tidied(grammar, &text).unwrap_or(text);
    validator.validate(Source::borrowed(&text[..]), options)?;
    Ok(Some(text))
}
