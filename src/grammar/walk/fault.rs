//! What a walk found wrong, and where.

use super::Walk;
use crate::grammar::{Int, Step};

/// A fault within a chunk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fault {
    /// Orders the faults that separate walks find in one chunk: tokens passed, then line ends.
    pub moment: (usize, u64),
    /// Where in the chunk's text. `None` means the last token of an earlier chunk.
    pub offset: Option<usize>,
    pub case: Option<u64>,
    pub message: String,
    /// The value at fault, and its row in the innermost array or repeat.
    pub name: Option<String>,
    pub index: Option<Int>,
    /// The limit that it breaks.
    pub limit: Option<String>,
}

impl Walk<'_> {
    fn fault(&self, moment: (usize, u64), offset: Option<usize>, message: String) -> Box<Fault> {
        let (grammar, cursor) = (self.grammar, &self.cursor);
        let name = grammar.field_at(cursor.step).map(|field| grammar.fields[field].name.clone());
        let index = name.as_ref().and(cursor.indexes(grammar).last());
        Box::new(Fault {
            moment,
            offset,
            case: cursor.case(grammar),
            message,
            name,
            index,
            limit: None,
        })
    }

    /// A fault at `offset`, in the next token or the gap before it.
    #[cold]
    pub fn fault_ahead(&self, offset: usize, message: String) -> Box<Fault> {
        self.fault((self.at, u64::MAX), Some(offset), message)
    }

    /// A fault at `offset`, where the line end that is due should be.
    #[cold]
    pub fn fault_in_line_end(&self, offset: usize, message: String) -> Box<Fault> {
        self.fault((self.at, 2 * self.cursor.line_ends + 1), Some(offset), message)
    }

    /// A fault in the value just read or, after any other step, at the last token.
    #[cold]
    pub fn fault_behind(&self, message: String) -> Box<Fault> {
        match self.grammar.steps[self.cursor.step] {
            Step::Integer { .. } | Step::Item { .. } => {
                self.fault((self.at - 1, u64::MAX), Some(self.value_span().start), message)
            }
            Step::Size { .. } if !self.cursor.is_inside_line() && !self.is_out_of_tokens() => self
                .fault(
                    (self.at, 2 * self.cursor.line_ends),
                    Some(self.tokens.span(self.at).start),
                    message,
                ),
            _ => {
                let offset = self.at.checked_sub(1).map(|last| self.tokens.span(last).start);
                self.fault((self.at, 2 * self.cursor.line_ends), offset, message)
            }
        }
    }
}
