//! From a tape to text.

use super::Tape;
use crate::cpu::Cpu;
use crate::grammar::{Cursor, FieldId, Flat, Grammar, Int, Item, Slot, Step, ValueKind, wording};
use crate::text::{Buffer, digits};

/// How much of a text is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Text,
    /// Only its length need be right.
    Length,
}

/// Why a tape gives no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwritten {
    /// It has run out of a value, or a length is below 0.
    TooShort,
    TooLarge,
}

/// Rows of only words or empty lines take no room on a tape, so writing has limits of its own.
const MAX_ROWS: u64 = 1 << 26;
const MAX_STEPS: u64 = 1 << 29;
const MAX_TEXT: usize = 3 << 30;

impl Tape {
    /// The text of a whole file.
    pub fn text(&self, grammar: &Grammar) -> Option<Vec<u8>> {
        let (mut cursor, mut text, count) =
            (Cursor::new(grammar), Buffer::default(), grammar.case_count());
        cursor.slots[count] = *self.columns[count].first()?;
        self.write(grammar, &mut cursor, grammar.steps.len() - 1, Detail::Text, &mut text).ok()?;
        Some(text.to_vec())
    }

    /// Appends the text of the steps from the cursor's up to `end`, and moves the cursor there.
    pub fn write(
        &self,
        grammar: &Grammar,
        cursor: &mut Cursor,
        end: usize,
        detail: Detail,
        out: &mut Buffer<u8>,
    ) -> Result<(), Unwritten> {
        let columns = self.columns.iter().map(Vec::as_slice).collect();
        let mut writer = Writer {
            grammar,
            columns,
            strings: self.strings.iter().map(Vec::as_slice).collect(),
            has_branches: grammar.has_branches(),
            detail,
            out,
        };
        for _ in 0..MAX_STEPS {
            if cursor.step == end {
                return Ok(());
            }
            let rows = if let Step::Row(block) = grammar.steps[cursor.step] {
                cursor.rows_left(grammar, block)
            } else {
                0
            };
            if rows > MAX_ROWS || writer.out.len() > MAX_TEXT {
                break;
            }
            writer.step(cursor).ok_or(Unwritten::TooShort)?;
        }
        Err(Unwritten::TooLarge)
    }
}

/// What is left of a tape. Each token is written with a space, which a line end replaces.
struct Writer<'a> {
    grammar: &'a Grammar,
    columns: Vec<&'a [Int]>,
    strings: Vec<&'a [u8]>,
    /// Whether the layout may depend on what a string says.
    has_branches: bool,
    detail: Detail,
    out: &'a mut Buffer<u8>,
}

impl Writer<'_> {
    fn next(&mut self, slot: Slot, cursor: &mut Cursor) -> Option<Int> {
        cursor.slots[slot] = *self.columns[slot].split_off_first()?;
        Some(cursor.slots[slot])
    }

    fn step(&mut self, cursor: &mut Cursor) -> Option<()> {
        let grammar = self.grammar;
        match grammar.steps[cursor.step] {
            Step::Integer { field, .. } => self.write_field(field, None, cursor)?,
            Step::Item { item: Item::Field(field), joint } => {
                self.write_field(field, joint, cursor)?
            }
            Step::Item { item: Item::Literal(ref word), joint } => {
                self.out.extend(word.text.as_bytes());
                self.out.extend(&[joint.unwrap_or(b' ')]);
                cursor.line_ends = 0;
            }
            Step::Size { field, .. } => self.next(grammar.fields[field].slot, cursor).map(drop)?,
            Step::LineEnd => {
                self.out.truncate(self.out.len() - usize::from(cursor.is_inside_line()));
                self.out.extend(b"\n");
                cursor.line_ends += 1;
            }
            Step::Repeat(block) => {
                return cursor.start_repeat(grammar, block).filter(|&count| count >= 0).map(drop);
            }
            Step::Row(block) => {
                if let Some(flat @ Flat { integers: Some(slots), .. }) = &grammar.repeat(block).flat
                    && let rows @ 1.. = cursor.rows_left(grammar, block) as usize
                {
                    self.write_rows(flat, slots, rows)?;
                    cursor.count_rows(grammar, block, rows);
                    cursor.line_ends = u64::from(!flat.line_ends.is_empty());
                }
                cursor.next_row(grammar, block);
                return Some(());
            }
            Step::OneOf { choice, ref lines } => {
                cursor.step =
                    grammar.blocks[lines.get(self.next(choice, cursor)? as usize)?.1].steps.start;
                return Some(());
            }
            Step::Jump(target) => {
                cursor.step = target;
                return Some(());
            }
            Step::Mark => {}
            Step::End => return None,
        }
        cursor.step += 1;
        Some(())
    }

    fn write_field(
        &mut self,
        index: FieldId,
        joint: Option<u8>,
        cursor: &mut Cursor,
    ) -> Option<()> {
        let field = &self.grammar.fields[index];
        let value = self.next(field.slot, cursor)?;
        match field.kind {
            ValueKind::Integer => {
                self.out.room(1)[0] = b'-';
                self.out.advance(usize::from(value < 0));
                digits::append(value.unsigned_abs() as u64, self.out);
            }
            ValueKind::WideInteger => self.out.extend(value.to_string().as_bytes()),
            ValueKind::Real { scale, decimals } => {
                let (text, wanted) =
                    (wording::number(value, scale), self.next(decimals, cursor)? as usize);
                let needed = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
                self.out.extend(text.as_bytes());
                self.out.extend(if needed == 0 && wanted > 0 { b"." } else { b"" });
                (needed..wanted).for_each(|_| self.out.extend(b"0"));
                cursor.slots[decimals] = needed.max(wanted) as Int;
            }
            ValueKind::Text(_) => {
                let string = self.strings[index].split_off(..value as usize)?;
                self.out.extend(string);
                if self.has_branches {
                    field.read(string, &mut cursor.slots).ok()?;
                }
            }
        }
        self.out.extend(&[joint.unwrap_or(b' ')]);
        cursor.line_ends = 0;
        Some(())
    }

    fn write_rows(&mut self, flat: &Flat, slots: &[Slot], rows: usize) -> Option<()> {
        if self.detail == Detail::Length {
            return slots.iter().try_for_each(|&slot| self.skip_text(slot, rows));
        }
        let batch = rows.min((digits::COLUMN / flat.width).max(1));
        let separator = |count| if flat.line_ends.contains(&count) { b'\n' } else { b' ' };
        let separators = (1..=flat.width).map(separator).collect::<Vec<u8>>().repeat(batch);
        let mut numbers = vec![0; separators.len()];
        for first in (0..rows).step_by(batch) {
            let len = batch.min(rows - first);
            for (place, &slot) in slots.iter().enumerate() {
                let values = self.columns[slot].split_off(..len)?;
                numbers
                    .chunks_exact_mut(flat.width)
                    .zip(values)
                    .for_each(|(row, &value)| row[place] = value as u64);
            }
            digits::append_all(Cpu::detect(), &numbers[..len * flat.width], &separators, self.out);
        }
        Some(())
    }

    /// Leaves room for so many of a slot's integers, each with its separator.
    fn skip_text(&mut self, slot: Slot, count: usize) -> Option<()> {
        let len = |&value: &Int| {
            usize::from(value < 0) + digits::count((value as i64).unsigned_abs()) + 1
        };
        let len = self.columns[slot].split_off(..count)?.iter().map(len).sum();
        self.out.room(len);
        self.out.advance(len);
        Some(())
    }
}
