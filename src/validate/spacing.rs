//! The plain check of a chunk: every gap, spelling and limit, a token at a time, with its message.

use super::Validator;
use crate::grammar::{
    Cursor, Ending, Fault, Interval, Item, Slot, Step, Stop, ValueKind, Visitor, Walk, wording,
};
use crate::text::lexer::{BOM, has_utf16_mark, space_len};
use crate::text::quote::brief;

/// The first fault of a chunk. Trailing data and an early end are left to the pipeline's messages.
pub fn first_fault(validator: &Validator<'_>, mut walk: Walk<'_>) -> Option<Box<Fault>> {
    let mut plain = Plain { validator, at: 0, before: walk.cursor.clone() };
    walk.run(&mut plain).and_then(|stop| plain.check_rest(&walk, stop)).err()
}

struct Plain<'a> {
    validator: &'a Validator<'a>,
    /// The text before this is sound.
    at: usize,
    /// The cursor as it was at the latest value.
    before: Cursor,
}

impl Plain<'_> {
    /// A fault in the gap that follows the latest value.
    fn bad_gap(&self, walk: &Walk<'_>, wanted: &str) -> Box<Fault> {
        let found = match &walk.tokens.text[self.at..] {
            // A chunk is cut after a space only if a token follows.
            b" " if !walk.tokens.is_last => describe_gap(b" token"),
            rest => describe_gap(rest),
        };
        let subject = wording::subject(walk.grammar, &self.before);
        let earlier = walk.with_cursor(self.before.clone());
        earlier.fault_in_line_end(self.at, format!("{found} after {subject}; expected {wanted}"))
    }

    /// Checks what follows the last token that the walk has read.
    fn check_rest(&mut self, walk: &Walk<'_>, stop: Stop) -> Result<(), Box<Fault>> {
        let (Walk { grammar, cursor, .. }, text) = (walk, walk.tokens.text);
        let is_used_up = self.at == text.len();
        match grammar.steps[cursor.step] {
            Step::LineEnd if is_used_up && !walk.tokens.is_last => return Ok(()),
            Step::LineEnd => return self.before_line_end(walk),
            _ if !is_used_up => self.before_token(walk)?,
            _ => {}
        }
        match &grammar.ending {
            Ending::Closing { words, .. }
                if stop == Stop::OutOfTokens
                    && walk.tokens.is_last
                    && cursor.is_between_cases(grammar)
                    && cursor.cases_done(grammar) > 0 =>
            {
                let fault = walk.fault_ahead(
                    self.at,
                    format!("the file ends; expected {}", wording::closing(words)),
                );
                Err(Box::new(Fault { case: None, ..*fault }))
            }
            _ => Ok(()),
        }
    }
}

impl Visitor for Plain<'_> {
    fn before_token(&mut self, walk: &Walk<'_>) -> Result<(), Box<Fault>> {
        let (text, subject) = (walk.tokens.text, || wording::subject(walk.grammar, &walk.cursor));
        // A chunk that starts inside a line starts after its space.
        if walk.cursor.is_inside_line() && walk.at > 0 {
            if text.get(self.at) != Some(&b' ') {
                return Err(self.bad_gap(walk, &format!("one space and {}", subject())));
            }
            self.at += 1;
        }
        match stray_start(text, self.at, !walk.cursor.is_inside_line()) {
            Some((at, found)) => {
                Err(walk.fault_ahead(at, format!("{found}; expected {}", subject())))
            }
            None => Ok(()),
        }
    }

    fn before_line_end(&mut self, walk: &Walk<'_>) -> Result<(), Box<Fault>> {
        let rest = &walk.tokens.text[self.at..];
        let found = match rest {
            [b'\n', ..] => {
                self.at += 1;
                return Ok(());
            }
            _ if walk.cursor.is_inside_line() => return Err(self.bad_gap(walk, "a line end (LF)")),
            [] => "the file ends".to_owned(),
            _ if space_len(rest) > 0 => describe_gap(rest),
            _ => format!("found {}", brief(&walk.tokens.text[walk.tokens.span(walk.at)])),
        };
        Err(walk.fault_in_line_end(self.at, format!("{found}; expected an empty line")))
    }

    fn after_step(&mut self, walk: &mut Walk<'_>) -> Result<(), Box<Fault>> {
        if let Step::Integer { .. } | Step::Item { .. } = walk.grammar.steps[walk.cursor.step] {
            self.at = walk.tokens.end_of(walk.at);
            self.before.step = walk.cursor.step;
            self.before.line_ends = 0;
            walk.grammar
                .outward(walk.grammar.block_at(walk.cursor.step))
                .filter_map(|block| walk.grammar.as_repeat(block))
                .for_each(|repeat| {
                    self.before.slots[repeat.index] = walk.cursor.slots[repeat.index];
                });
            check_spelling(walk)?;
        }
        self.validator.check_local(walk)
    }

    fn expected(&self, slot: Slot) -> Interval {
        self.validator.expected(slot)
    }
}

/// Checks that the value just read is written in the one plain way.
pub fn check_spelling(walk: &Walk<'_>) -> Result<(), Box<Fault>> {
    let field = walk.grammar.field_at(walk.cursor.step).map(|field| &walk.grammar.fields[field]);
    let (value, scale) = match (&walk.grammar.steps[walk.cursor.step], field) {
        (Step::Item { item: Item::Literal(word), .. }, _) if word.number.is_some() => {
            (word.number.unwrap_or(0).into(), 0)
        }
        (_, Some(field)) if !matches!(field.kind, ValueKind::Text(_)) => {
            (walk.cursor.slots[field.slot], walk.grammar.slots[field.slot].scale)
        }
        // After a joint, the rest of a line can start at a gap.
        (_, Some(field)) if space_len(walk.value_text()) > 0 => {
            let name = &field.name;
            return Err(walk.fault_behind(format!("space at the start of {name}")));
        }
        _ => return Ok(()),
    };
    let text = walk.value_text();
    let flaw = match text.strip_prefix(b"-").unwrap_or(text) {
        [b'+', ..] => "plus sign",
        [b'0', b'0'..=b'9', ..] => "leading zero",
        [b'.', ..] => "no digit before the point",
        [.., b'.'] => "no digit after the point",
        digits if text[0] == b'-' && digits.iter().all(|byte| b"0.".contains(byte)) => {
            "negative zero"
        }
        _ => return Ok(()),
    };
    Err(walk.fault_behind(format!(
        "{flaw} in {}; expected {}",
        brief(text),
        wording::number(value, scale)
    )))
}

/// What stands at `at`, where a token should start, unless one does; and where the fault is.
fn stray_start(text: &[u8], at: usize, starts_line: bool) -> Option<(usize, String)> {
    let rest = &text[at..];
    let found = match rest {
        _ if at == 0 && has_utf16_mark(rest) => "UTF-16 file, which must be saved as ASCII",
        _ if rest.starts_with(BOM) => "byte-order mark",
        [b'\n', ..] | [b'\r', b'\n', ..] if starts_line => "blank line",
        [b'\n' | b'\r', ..] if !starts_line => {
            return Some((at.saturating_sub(1), "trailing space".into()));
        }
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
