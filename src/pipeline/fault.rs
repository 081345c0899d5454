//! What can go wrong, and the words for it.

use std::{fmt, io};

use super::{Cursor, Format, Role, Shape};
use crate::text::Position;
use crate::text::edge::END_MARK;
use crate::text::lexer::{Flaw, MAX_TOKEN};
use crate::text::quote::{brief, counted};

/// Why a run stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not what the problem takes. The answers before the fault have been written.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The reader failed.
    #[error("cannot read the input")]
    Read(#[source] io::Error),
    /// The writer failed.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    /// The system would not start a thread.
    #[error("cannot start a thread")]
    Thread(#[source] io::Error),
}

/// The first fault in an input. It displays as `LINE:COLUMN: case N: what is wrong`.
#[derive(Clone)]
pub struct InputError {
    pub(crate) position: Option<Position>,
    pub(crate) case: Option<u64>,
    pub(crate) message: String,
    /// The start of the file up to the fault, from which to guess what the file really is.
    pub(crate) opening: Vec<u8>,
}

impl InputError {
    pub(crate) fn new(position: Option<Position>, case: Option<u64>, message: String) -> Self {
        Self { position, case, message, opening: Vec::new() }
    }

    /// The message without the position.
    pub(crate) fn into_message(self) -> String {
        Self { position: None, ..self }.to_string()
    }

    /// The line of the fault, from 1. An empty file has none.
    pub fn line(&self) -> Option<u64> {
        self.position.map(Position::line)
    }

    /// The column of the fault in characters, from 1. An empty file has none.
    pub fn column(&self) -> Option<u64> {
        self.position.map(Position::column)
    }

    /// The case that holds the fault, from 1, unless the fault is before or after the cases.
    pub fn case(&self) -> Option<u64> {
        self.case
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position {
            write!(f, "{}:{}: ", position.line(), position.column())?;
        }
        if let Some(case) = self.case {
            write!(f, "case {case}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl fmt::Debug for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("InputError").field(&self.to_string()).finish()
    }
}

impl std::error::Error for InputError {}

/// The message for a token that may not stand where `cursor` is.
pub fn unexpected(format: &Format, cursor: &Cursor, token: &[u8], flaw: Option<Flaw>) -> String {
    let found = brief(token);
    let subject = cursor.subject(format);
    if cursor.role == Role::Trailing {
        let end = match cursor.declared {
            Some(declared) => format!("the {}", counted(declared, "declared case")),
            None => "the closing 0".to_owned(),
        };
        return format!("found {found} after {end}; expected {subject}");
    }
    let is_value = matches!(cursor.role, Role::Field(_) | Role::Item(_));
    let least = u64::from(is_value && !format.allows_zero);
    let cause = flaw.map_or("but it must be at least 1", |flaw| describe_flaw(token, flaw));
    format!("found {found} for {subject}, {cause}; expected a whole number from {least} to 10^18")
}

/// What a token that is not a number most likely is, to follow it in a message.
pub fn describe_flaw(token: &[u8], flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::TooLarge => "which is above the limit of 10^18",
        Flaw::TooLong if !token[..MAX_TOKEN].contains(&0) => "a token longer than 1,024 bytes",
        _ => kind_of(token),
    }
}

fn kind_of(token: &[u8]) -> &'static str {
    let is_digits = |bytes: &[u8]| !bytes.is_empty() && bytes.iter().all(u8::is_ascii_digit);
    let unsigned = token.strip_prefix(b"-").or(token.strip_prefix("\u{2212}".as_bytes()));
    if unsigned.is_some_and(is_digits) {
        return "a negative number";
    }
    match token {
        [0x1f, 0x8b, ..] => return "gzip data, which is unpacked only from a file named .gz",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => return "zstd data, unpacked only from a file named .zst",
        [b'P', b'K', 3, 4, ..] => return "a zip archive, which must be unpacked first",
        _ if token.contains(&0) => {
            return "with NUL bytes: binary, or UTF-16 without a byte-order mark";
        }
        _ if token.contains(&END_MARK) => return "a DOS end mark before the end of the file",
        _ => {}
    }
    let Ok(text) = str::from_utf8(token) else { return "bytes that are not UTF-8 text" };
    let has_digits = text.contains(|c: char| c.is_ascii_digit());
    if text.contains([',', '\u{ff0c}']) && !text.contains(char::is_alphabetic) {
        "with a comma"
    } else if has_digits && text.parse::<f64>().is_ok() {
        if text.contains(['e', 'E']) { "with an exponent" } else { "a decimal" }
    } else if text.chars().all(char::is_numeric) {
        "digits that are not ASCII"
    } else {
        "which is text"
    }
}

/// The message for a file that ends where `cursor` is.
pub fn early_end(format: &Format, cursor: &Cursor) -> String {
    let subject = cursor.subject(format);
    let state = match (cursor.role, format.shape, cursor.declared) {
        (Role::Item(found), Shape::List(item), _) => {
            format!(
                "the case declares {} and the file ends after {found}",
                counted(cursor.length, item)
            )
        }
        (_, _, Some(declared)) if cursor.is_between_cases() => {
            format!(
                "the file declares {} and ends after {}",
                counted(declared, "case"),
                cursor.done
            )
        }
        (_, _, Some(declared)) => {
            format!("the file declares {} and ends inside this one", counted(declared, "case"))
        }
        (Role::Field(1..), ..) => "the file ends inside this case".to_owned(),
        _ => "the file is empty".to_owned(),
    };
    format!("{state}; expected {subject}")
}
