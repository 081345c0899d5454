//! The statement's exact layout and limits, byte for byte.
//!
//! The shared scanner has already read the numbers. If each is followed by the right separator at
//! the offset its digits call for, and that accounts for every byte, then nothing else fits in
//! between. Any other chunk is walked token by token, to name its fault if it has one.

use std::ops::ControlFlow::Continue;

use crate::pipeline::{Batch, Cursor, Error, InputError, Options, Role, Source, Trailing};
use crate::pipeline::{describe_flaw, stream};
use crate::problems::kit::{Bounds, Spec};
use crate::text::digits;
use crate::text::lexer::{BOM, Flaw, has_utf16_mark, space_len, tokens};
use crate::text::quote::brief;

/// What a valid file is.
#[derive(Clone, Copy, Debug)]
pub struct Validator {
    pub spec: &'static Spec,
    /// Whether there may be more cases than the statement allows.
    pub any_count: bool,
}

impl Validator {
    /// # Errors
    ///
    /// The first fault, or a failure to read.
    pub fn validate(&self, source: Source<'_>, options: &Options) -> Result<(), Error> {
        let options =
            Options { is_raw: true, trailing: Trailing::Refuse, trailing_advice: "", ..*options };
        let stage = |(): &mut (), batch: &Batch<'_>| {
            let is_plain = options.cpu.vectorize(
                #[inline(always)]
                || self.is_plainly_valid(batch),
            );
            ((), if is_plain { None } else { self.first_fault(batch) })
        };
        stream(&*(self.spec.solver)(0), source, &options, stage, Continue).map(drop)
    }

    /// The values that the next number may have.
    fn bounds(&self, cursor: &Cursor, number: u64) -> Bounds {
        let limits = &self.spec.limits;
        let any = Bounds::new(1, u64::MAX);
        match cursor.role {
            _ if cursor.is_closed_by(&self.spec.format, number) && cursor.done > 0 => {
                Bounds::new(0, 0)
            }
            Role::Field(index) => limits.values[index],
            Role::Item(_) => limits.values[0],
            Role::Length => limits.length.unwrap_or(any),
            Role::Count => limits.cases.filter(|_| !self.any_count).unwrap_or(any),
            Role::Trailing => any,
        }
    }

    /// Whether a chunk is whole legal lines of cases. The first and last of a file are not.
    #[inline(always)]
    fn is_plainly_valid(&self, batch: &Batch<'_>) -> bool {
        let (format, limits) = (&self.spec.format, &self.spec.limits);
        let (mut at, mut is_valid) = (0, !batch.is_last);
        let mut expect = |number: u64, bounds: Bounds, separator: u8| {
            at += digits::count(number) + 1;
            is_valid &= bounds.contains(number) & (batch.text.get(at - 1) == Some(&separator));
        };
        let (mut cursor, mut rest) = (batch.cursor, batch.numbers);
        match (cursor.role, limits.length, limits.values) {
            (Role::Field(0), None, [before @ .., last])
                if batch.cases.numbers().len() == rest.len() =>
            {
                for case in std::mem::take(&mut rest).chunks_exact(before.len() + 1) {
                    case.iter()
                        .zip(before)
                        .for_each(|(&number, &bounds)| expect(number, bounds, b' '));
                    expect(case[before.len()], *last, b'\n');
                }
            }
            (_, Some(lengths), &[items]) => loop {
                let (len, bounds) = match cursor.role {
                    Role::Length => (1, lengths),
                    Role::Item(0) => (cursor.length as usize, items),
                    _ => break,
                };
                let Some(([before @ .., last], after)) = rest.split_at_checked(len) else { break };
                before.iter().for_each(|&number| expect(number, bounds, b' '));
                expect(*last, bounds, b'\n');
                if cursor.role == Role::Length {
                    cursor.step(format, *last);
                } else {
                    cursor.finish_cases(format, 1);
                }
                rest = after;
            },
            _ => return false,
        }
        is_valid && rest.is_empty() && at == batch.text.len()
    }

    /// The plain twin. It leaves trailing data and an early end to the pipeline's own messages.
    fn first_fault(&self, batch: &Batch<'_>) -> Option<InputError> {
        let (text, format) = (batch.text, &self.spec.format);
        let (mut cursor, mut at) = (batch.cursor, 0);
        while at < text.len() {
            let (case, subject) = (cursor.case(), cursor.subject(format));
            let fault = |at, message| Some(batch.fault_at(at, case, message));
            if let Some((at, found)) = stray_start(text, at) {
                return fault(at, format!("{found}; expected {subject}"));
            }
            let token = tokens(text, at).next().filter(|_| cursor.role != Role::Trailing)?;
            let number = match self.read_number(&cursor, &text[token.span.clone()], token.value) {
                Ok(number) => number,
                Err(message) => return fault(at, message),
            };
            let ends_line = cursor.step(format, number);
            at = token.span.end;
            let wanted = match (ends_line, text.get(at)) {
                (true, Some(b'\n')) | (false, Some(b' ')) => None,
                (false, None) => return None,
                (true, _) => Some("a line end (LF)".to_owned()),
                (false, _) => Some(format!("one space and {}", cursor.subject(format))),
            };
            if let Some(wanted) = wanted {
                let found = describe_gap(&text[at..]);
                return fault(at, format!("{found} after {subject}; expected {wanted}"));
            }
            at += 1;
        }
        let lacks_zero = batch.is_last && cursor.role != Role::Trailing && cursor.may_end(format);
        lacks_zero.then(|| batch.fault_at(at, None, "the file ends; expected the closing 0".into()))
    }

    fn read_number(
        &self,
        cursor: &Cursor,
        token: &[u8],
        value: Result<u64, Flaw>,
    ) -> Result<u64, String> {
        let subject = cursor.subject(&self.spec.format);
        let Bounds { min, max } = self.bounds(cursor, value.unwrap_or(1));
        let found = brief(token);
        match (value, token) {
            (Err(flaw), _) => {
                let cause = describe_flaw(token, flaw);
                let range =
                    if max == u64::MAX { String::new() } else { format!(" from {min} to {max}") };
                Err(format!("found {found} for {subject}, {cause}; expected a whole number{range}"))
            }
            (Ok(number), [b'+', ..]) => Err(format!("plus sign in {found}; expected {number}")),
            (Ok(number), [b'0', _, ..]) => {
                Err(format!("leading zero in {found}; expected {number}"))
            }
            (Ok(number), _) if number < min => Err(format!("{subject} = {number} is below {min}")),
            (Ok(number), _) if number > max => {
                let advice =
                    if cursor.role == Role::Count { "; --any-count lifts this limit" } else { "" };
                Err(format!("{subject} = {number} is above {max}{advice}"))
            }
            (Ok(number), _) => Ok(number),
        }
    }
}

/// What stands at `at`, where a token should start, unless one does; and where the fault is.
fn stray_start(text: &[u8], at: usize) -> Option<(usize, String)> {
    let rest = &text[at..];
    let starts_line = at == 0 || text[at - 1] == b'\n';
    let found = match rest {
        _ if at == 0 && has_utf16_mark(rest) => "UTF-16 file, which must be saved as ASCII",
        _ if rest.starts_with(BOM) => "byte-order mark",
        [b'\n', ..] | [b'\r', b'\n', ..] if starts_line => "blank line",
        [b'\n' | b'\r', ..] if !starts_line => return Some((at - 1, "trailing space".into())),
        [b' ', ..] if starts_line => "space at the start of a line",
        [b' ', ..] => "doubled space",
        _ if space_len(rest) > 0 => return Some((at, describe_gap(rest))),
        _ => return None,
    };
    Some((at, found.into()))
}

/// The white space that `rest` starts with.
fn describe_gap(rest: &[u8]) -> String {
    let after_spaces = rest.iter().find(|&&byte| byte != b' ');
    match rest {
        [] => "no final newline",
        [b'\r', b'\n', ..] => "CRLF line end",
        [b'\r', ..] => "CR line end",
        [b'\n', ..] => "line end",
        [b'\t', ..] => "tab",
        [b' ', ..] if matches!(after_spaces, None | Some(b'\n' | b'\r')) => "trailing space",
        [b' ', ..] => "more on the line",
        _ => return format!("unusual space {}", brief(&rest[..space_len(rest)])),
    }
    .into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::judge::suite::TestFile;
    use crate::problems::list::ALL;
    use crate::testing::seeded;

    /// Valid means: it is exactly what we would write for the legal cases that it holds.
    fn is_canonical(spec: &'static Spec, text: &[u8]) -> bool {
        let mut cases = Vec::new();
        let read = stream(
            &*(spec.solver)(0),
            Source::borrowed(text),
            &Options::default(),
            |(): &mut (), batch| (batch.cases.clone().map(Vec::from).collect::<Vec<_>>(), None),
            |more| {
                cases.extend(more);
                Continue(())
            },
        );
        read.is_ok()
            && !cases.is_empty()
            && cases.iter().all(|case| spec.limits.admits(case))
            && TestFile::new(spec, cases).input == text
    }

    proptest! {
        #![proptest_config(seeded(1_500))]

        #[test]
        fn an_edited_file_is_valid_only_if_it_is_canonical(
            spec in prop::sample::select(ALL),
            place: prop::sample::Index,
            removed in 0..3usize,
            added in "[0-9 \n]?|[\r\t+x\x1a\u{a0}\u{feff}]|00000|[ \n]{2}",
            chunk_size in 1..50usize,
        ) {
            let mut text = TestFile::new(spec, (spec.essentials)()[..6].to_vec()).input;
            let at = place.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), added.bytes());
            let fault = |chunk_size| {
                let options = Options { fixed_chunk_size: Some(chunk_size), ..Options::default() };
                let result = Validator { spec, any_count: false }.validate(Source::borrowed(&text[..]), &options);
                result.err().map(|error| error.to_string())
            };
            prop_assert_eq!(fault(chunk_size).is_none(), is_canonical(spec, &text));
            prop_assert_eq!(fault(chunk_size), fault(1 << 16));
        }
    }
}
