//! Reads a sample by a layout, and can stop at a gap in the layout or at the end of a page.

use super::layout::{BlockId, Field, Layout, LayoutEntry, LayoutItem, Looping};
use super::sample::{Line, Page};
use super::words::{integer, is_number};

/// The empty lines that pasting may have dropped from a sample's end.
const LOST_LINES: u64 = 2;

pub trait WordObserver {
    /// If not, values that no length can use are passed over.
    const WANTS_WORDS: bool;

    /// `values` has the latest integer of each field.
    fn word(&mut self, field: Field, word: &str, values: &[Option<i64>]);
    /// A case starts or ends.
    fn boundary(&mut self);
}

impl WordObserver for () {
    const WANTS_WORDS: bool = false;

    fn word(&mut self, _: Field, _: &str, _: &[Option<i64>]) {}
    fn boundary(&mut self) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// The innermost block has run out of entries and is not closed.
    Opening,
    /// A `one of` has no line for this first word.
    NewKey,
    Mismatch,
    PageEnd,
    End,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Nesting {
    pub block: BlockId,
    pub entry: usize,
    /// Those that the entry has begun, if it is a loop.
    passes: u64,
    first_line: u64,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub frames: Vec<Nesting>,
    pub values: Vec<Option<i64>>,
    /// The index of the next line.
    pub line: u64,
    pub cases: u64,
    pub steps: u64,
}

impl Default for Reading {
    fn default() -> Self {
        Self { frames: vec![Nesting::default()], values: Vec::new(), line: 0, cases: 0, steps: 0 }
    }
}

impl Reading {
    pub fn run<O: WordObserver>(
        &mut self,
        layout: &Layout,
        page: &Page,
        observer: &mut O,
    ) -> Pause {
        self.values.resize(layout.fields, None);
        loop {
            self.steps += 1;
            if let Err(stop) = self.step(layout, page, observer) {
                return stop;
            }
        }
    }

    fn step<O: WordObserver>(
        &mut self,
        layout: &Layout,
        page: &Page,
        observer: &mut O,
    ) -> Result<(), Pause> {
        let fits = |is_so: bool| if is_so { Ok(()) } else { Err(Pause::Mismatch) };
        let line = page.line(self.line).ok_or(Pause::PageEnd)?;
        let is_over = self.line >= page.lines.filled;
        if layout.skips_blanks && line.width() == 0 && !is_over {
            self.line += 1;
            return Ok(());
        }
        let row = self.frames.iter().nth_back(1).map_or(1, |outer| outer.passes as i64);
        let Some(frame) = self.frames.last_mut() else {
            observer.boundary();
            return fits(is_over).and(Err(Pause::End));
        };
        let block = &layout.blocks[frame.block];
        let Some(entry) = block.entries.get(frame.entry) else {
            if !block.is_closed {
                return Err(Pause::Opening);
            }
            fits(self.line > frame.first_line)?;
            self.frames.pop();
            return Ok(());
        };
        match entry {
            LayoutEntry::Line(items) => {
                fits(self.line < page.lines.all + LOST_LINES)?;
                read_line(items, line, row, &mut self.values, observer).ok_or(Pause::Mismatch)?;
                self.line += 1;
            }
            LayoutEntry::OneOf(lines) => {
                fits(line.width() > 0)?;
                let (_, fields) =
                    lines.iter().find(|it| *it.0 == *line.word(0)).ok_or(Pause::NewKey)?;
                fits(line.width() == 1 + fields.len())?;
                for (index, field) in (1..).zip(fields.clone()) {
                    observer.word(field, line.word(index), &self.values);
                }
                self.line += 1;
            }
            LayoutEntry::Loop(passes, body) => {
                let left = match passes.length() {
                    Some(it) => it.value(&self.values).ok_or(Pause::Mismatch)? - frame.passes,
                    None if matches!(passes, Looping::CasesUntil(it) if **it == *line.rest(0)) => {
                        self.line += 1;
                        0
                    }
                    None if *passes == Looping::CasesUntilEnd && is_over => 0,
                    None => 1,
                };
                // Only a count can say that there is no case.
                fits(frame.passes + left > 0 || passes.length().is_some())?;
                fits(self.line + left <= page.lines.all + LOST_LINES)?;
                if !matches!(passes, Looping::Repeat(_)) {
                    observer.boundary();
                    self.cases = frame.passes;
                }
                if left > 0 {
                    let is_hoppable = !O::WANTS_WORDS && left > 1;
                    if is_hoppable && is_one_plain_line(layout, *body, line.width()) {
                        let hop = page.run_from(self.line).clamp(1, left) - 1;
                        (frame.passes, self.line) = (frame.passes + hop, self.line + hop);
                    }
                    frame.passes += 1;
                    let first_line = self.line;
                    self.frames.push(Nesting { block: *body, first_line, ..Nesting::default() });
                    return Ok(());
                }
            }
        }
        (frame.entry, frame.passes) = (frame.entry + 1, 0);
        Ok(())
    }
}

/// Whether a block reads one line, and takes any of this width.
fn is_one_plain_line(layout: &Layout, block: BlockId, width: usize) -> bool {
    let block = &layout.blocks[block];
    let is_plain =
        |it: &LayoutEntry| it.items().len() == width && it.single_values().count() == width;
    block.is_closed && width > 0 && matches!(&block.entries[..], [entry] if is_plain(entry))
}

fn read_line<O: WordObserver>(
    items: &[LayoutItem],
    line: Line<'_>,
    row: i64,
    values: &mut [Option<i64>],
    observer: &mut O,
) -> Option<()> {
    let mut at = 0;
    for item in items {
        let left = line.width() - at;
        match item {
            LayoutItem::Value(field) if left > 0 => {
                values[*field] = integer(line.word(at));
                observer.word(*field, line.word(at), values);
                at += 1;
            }
            LayoutItem::Array(fields, length) => {
                let words = length.value_in_row(values, row)?.saturating_mul(fields.len() as u64);
                let end = at + usize::try_from(words).ok().filter(|&words| words <= left)?;
                if O::WANTS_WORDS {
                    for (index, field) in (at..end).zip(fields.clone().cycle()) {
                        observer.word(field, line.word(index), values);
                    }
                }
                at = end;
            }
            // Otherwise text would take any line, and every layout would be beaten by it.
            LayoutItem::Text(field) if is_text(line, at) => {
                observer.word(*field, line.rest(at), values);
                at = line.width();
            }
            _ => return None,
        }
    }
    (at == line.width()).then_some(())
}

/// Whether one of the first few words from this one on is no number.
pub fn is_text(line: Line<'_>, from: usize) -> bool {
    (from..line.width()).take(16).any(|index| !is_number(line.word(index)))
}
