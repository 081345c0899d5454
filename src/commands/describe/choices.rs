//! What could come next in a layout, and what each choice costs. The less usual, the dearer.

use std::rc::Rc;

use super::layout::{Field, Layout, LayoutEntry, LayoutItem, Length, Looping};
use super::reading::{Reading, is_text};
use super::sample::{Line, Page};
use super::words::integer;

pub type Cost = usize;

const LINE: Cost = 16;
const VALUE: Cost = 4;
const ARRAY: Cost = 5;
const TEXT: Cost = 22;
const REPEAT: Cost = 8;
/// For a `repeat` inside another, and for each entry of one after its first.
const NESTED: Cost = 16;
const ONE_OF: Cost = 18;
const CONSTANT: Cost = 30;
pub const SKIPPING_BLANKS: Cost = 45;

/// More numbers than this on a line, or more words of any kind, are taken for an array.
const MAX_NUMBERS: usize = 8;
const MAX_WORDS: usize = 16;
const MAX_KEYS: usize = 8;
const MAX_DEPTH: usize = 4;

#[derive(Debug)]
pub enum Choice {
    Close,
    Line(Rc<[LayoutItem]>),
    OneOf,
    /// One more line of a `one of`: its first word, and the number of values after it.
    Key(Rc<str>, usize),
    Loop(Looping),
}

/// A place where a reading has stopped for a choice.
pub struct Opening<'a> {
    pub layout: &'a Layout,
    pub reading: &'a Reading,
    pub page: &'a Page,
    pub line: Line<'a>,
    /// The line that ends every sample, if it looks like a closing line.
    pub closing: Option<&'a Rc<str>>,
}

impl Opening<'_> {
    pub fn entries(&self, offer: &mut impl FnMut(Cost, Choice)) {
        let (block, depth) = (self.entries_so_far(), self.repeats_around());
        let is_header = self.reading.frames.len() == 1;
        let counts = self.counts();
        if is_header {
            self.endings(&counts, offer);
        } else if !block.is_empty() {
            offer(0, Choice::Close);
        }
        // Lines before the cases are rare, and a file that is one case pays for them too.
        let extra = match (depth > 0 && !block.is_empty(), is_header && !block.is_empty()) {
            (true, _) => NESTED,
            (_, true) => 2,
            _ => 0,
        };
        // Line after line of single values would spell out any sample.
        let plain = block.iter().filter(|entry| entry.lengths().next().is_none()).count();
        let extra = extra + 12 * plain.saturating_sub(3) + 2 * block.len().saturating_sub(3);
        // A loop has paid for its first line.
        let line = extra + if block.is_empty() && !is_header { 0 } else { LINE };
        let lengths = lengths(&counts, &self.reading.values);
        // A line that looks like the rows is more often before them than after.
        let late = if matches!(block.last(), Some(LayoutEntry::Loop(..))) { 2 } else { 0 };
        self.lines(&lengths, &mut |cost, items| {
            offer(line + late + cost, Choice::Line(items.into()));
        });
        if block.is_empty() && !is_header && self.is_key() {
            offer(line + ONE_OF, Choice::OneOf);
        }
        if depth < MAX_DEPTH && (depth == 0 || !block.is_empty()) {
            let repeat = line + REPEAT + if depth > 0 { NESTED } else { 0 };
            let left = (self.page.lines.all + 1).saturating_sub(self.reading.line);
            let rows = lengths.iter().filter_map(|it| Some((it.0 + as_rows(it.1)?, it.1, it.2)));
            for (cost, length, value) in rows.chain(self.constants()) {
                if value <= left {
                    // Few passes would fit almost any text.
                    let doubt = [8, 3, cost / 3].get(value as usize).copied().unwrap_or(0);
                    offer(repeat + cost + doubt, Choice::Loop(Looping::Repeat(length)));
                }
            }
        }
    }

    /// Fixed numbers of rows: those that look alike, a square of them, or an even share of the rest.
    fn constants(&self) -> impl Iterator<Item = Priced> {
        let (run, width) = (self.page.run_from(self.reading.line), self.line.width());
        let side = if width == 1 { self.line.word(0).len() } else { width } as u64;
        let cases = self.layout.cases().and_then(|it| it.0.length()?.value(&self.reading.values));
        let share = run.checked_div(cases.unwrap_or(0)).unwrap_or(0);
        let rows =
            [(CONSTANT - 12, side), (CONSTANT + 20, run), (CONSTANT + 40, share)].into_iter();
        let rows = rows.filter(move |it| (4..=run).contains(&it.1));
        rows.map(|(cost, rows)| (cost, Length::Constant(rows as i64), rows))
    }

    pub fn keys(&self, offer: &mut impl FnMut(Cost, Choice)) {
        let known = match self.entries_so_far().first() {
            Some(LayoutEntry::OneOf(lines)) => &lines[..],
            _ => &[],
        };
        if self.is_key() && known.len() < MAX_KEYS {
            let values = self.line.width() - 1;
            let is_number = |key: &str| integer(key).is_some();
            let cost =
                match (known.first().map(|it| is_number(&it.0)), is_number(self.line.word(0))) {
                    (Some(first), own) if first != own => 40,
                    (_, true) => 4,
                    (_, false) => 0,
                };
            offer(cost + 1 + values, Choice::Key(self.line.word(0).into(), values));
        }
    }

    fn is_key(&self) -> bool {
        let is_short = |word: &str| match integer(word) {
            Some(number) => (0..10).contains(&number),
            None => word.len() == 1 || word.bytes().all(|it| it.is_ascii_alphabetic()),
        };
        let is_quotable = |word: &str| word.len() <= 12 && !word.contains(['"', '\\']);
        (1..=7).contains(&self.line.width())
            && is_short(self.line.word(0))
            && is_quotable(self.line.word(0))
            && self.repeats_around() > 0
    }

    fn entries_so_far(&self) -> &[LayoutEntry] {
        self.reading.frames.last().map_or(&[], |frame| &self.layout.blocks[frame.block].entries)
    }

    fn repeats_around(&self) -> usize {
        let cases = self.layout.cases().map(|it| it.1);
        self.reading.frames[1..].iter().filter(|frame| Some(frame.block) != cases).count()
    }

    fn endings(&self, counts: &[(Cost, Field)], offer: &mut impl FnMut(Cost, Choice)) {
        let header = self.entries_so_far();
        let is_count_alone = matches!(header, [entry] if entry.items().len() == 1);
        let shared = if header.is_empty() { 0 } else { 50 };
        if !header.is_empty() {
            offer(28, Choice::Close);
        }
        for &(cost, field) in counts.iter().filter(|it| self.reading.values[it.1] > Some(0)) {
            let cost = if is_count_alone { 0 } else { shared + cost };
            offer(LINE + cost, Choice::Loop(Looping::Cases(field)));
        }
        if self.reading.line < self.page.lines.filled {
            if let Some(closing) = self.closing {
                offer(LINE + shared + 20, Choice::Loop(Looping::CasesUntil(closing.clone())));
            }
            offer(LINE + shared + 40, Choice::Loop(Looping::CasesUntilEnd));
        }
    }

    /// The values in reach that could be lengths. Lengths tend to be used once each, in order.
    fn counts(&self) -> Vec<(Cost, Field)> {
        let frames = self.reading.frames.iter();
        let entries =
            frames.flat_map(|it| self.layout.blocks[it.block].entries.iter().take(it.entry));
        let array_before = self.entries_so_far().last().and_then(|entry| match entry.items() {
            [LayoutItem::Array(_, length)] => Some(*length),
            _ => None,
        });
        let mut counts = Vec::new();
        for entry in entries {
            let mut unused = 0;
            for field in entry.single_values() {
                let is_count = Length::of(field).value(&self.reading.values).is_some();
                let cost = match self.layout.is_length(field) {
                    _ if self.layout.is_count_of_cases(field) => continue,
                    true if array_before.is_some_and(|it| it.uses(field)) => 1,
                    true => 3,
                    false => {
                        unused += 1;
                        (unused - 1).min(3) * 2
                    }
                };
                counts.extend(is_count.then_some((cost, field)));
            }
        }
        counts.split_off(counts.len().saturating_sub(12))
    }

    fn lines(&self, lengths: &[Priced], offer: &mut impl FnMut(Cost, Vec<LayoutItem>)) {
        let (line, first) = (self.line, self.layout.fields);
        let width = line.width();
        let values = |count: usize| (first..first + count).map(LayoutItem::Value);
        if width == 0 && self.layout.skips_blanks {
            return;
        }
        let cost = VALUE * width.min(3) + 2 * width.saturating_sub(3);
        if width > MAX_WORDS || width > MAX_NUMBERS && !is_text(line, 0) {
            let array = LayoutItem::Array(first..first + 1, Length::Constant(width as i64));
            offer(cost.min(ARRAY + CONSTANT), vec![array]);
        } else if self.reading.line < self.page.lines.filled {
            // Past the sample's end, nothing shows that there is a `blank`.
            offer(cost, values(width).collect());
        }
        // A word and its numbers are more often a command than a sentence.
        let is_command = self.is_key() && (1..width).all(|at| integer(line.word(at)).is_some());
        let text = if is_command && width > 1 { 2 * TEXT } else { TEXT };
        for before in (0..width.min(3)).filter(|&before| is_text(line, before)) {
            let items = values(before).chain([LayoutItem::Text(first + before)]);
            offer(text + VALUE * before, items.collect());
        }
        self.arrays(lengths, Vec::new(), 0, 0, offer);
    }

    /// Offers each way to read the line from word `at` on as single values, an array and a rest.
    fn arrays(
        &self,
        outer: &[Priced],
        mut items: Vec<LayoutItem>,
        at: usize,
        cost: Cost,
        offer: &mut impl FnMut(Cost, Vec<LayoutItem>),
    ) {
        let first = items.last().map_or(self.layout.fields, |item| item.fields().end);
        let (mut values, mut own) = (vec![None; first], Vec::new());
        for at in at..=self.line.width().min(at + 6) {
            let (next, left) = (values.len(), self.line.width() - at);
            let inner = lengths(&own, &values);
            let candidates = outer.iter().map(|it| (it, false));
            for (&(price, length, count), is_own) in
                candidates.chain(inner.iter().map(|it| (it, true)))
            {
                for tuple in 1..=4 {
                    let Some(rest) = (left as u64).checked_sub(count.saturating_mul(tuple as u64))
                    else {
                        break;
                    };
                    let rest = rest as usize;
                    // Two or three values are more often just that, above all in a row.
                    let doubt = match left - rest {
                        _ if tuple > 1 && count < 2 => 16,
                        0..=2 if is_own || self.repeats_around() > 0 => 8,
                        0..=2 => 5,
                        3 if self.repeats_around() > 0 => 4,
                        _ => 0,
                    };
                    let beside = match own.len() {
                        // Only a block's first line tends to hold several values and their array.
                        2.. if is_own && !self.entries_so_far().is_empty() => 10,
                        _ if is_own => 0,
                        0 => 0,
                        1 if self.repeats_around() > 0 => 8,
                        _ => 14,
                    };
                    let cost = cost
                        + VALUE * own.len()
                        + ARRAY
                        + price
                        + doubt
                        + beside
                        + [0, 14, 24, 30][tuple - 1];
                    let with_array = || {
                        let array = LayoutItem::Array(next..next + tuple, length);
                        items.iter().cloned().chain([array]).collect::<Vec<_>>()
                    };
                    if rest <= 2 && (rest == 0 || price < 6) {
                        let after = (next + tuple..).take(rest).map(LayoutItem::Value);
                        let cost = cost + VALUE * rest + if rest > 0 { 10 } else { 0 };
                        offer(cost, with_array().into_iter().chain(after).collect());
                    }
                    let is_counted = is_own && length == Length::of(next - 1);
                    if rest > 0 && is_counted && tuple == 1 && items.len() < 6 && own.len() < 3 {
                        self.arrays(&[], with_array(), self.line.width() - rest, cost + 6, offer);
                    }
                }
            }
            if left > 0 {
                own.iter_mut().for_each(|it: &mut (Cost, Field)| it.0 = 2);
                own.push((0, next));
                values.push(integer(self.line.word(at)));
                items.push(LayoutItem::Value(next));
            }
        }
    }
}

/// What more a length costs as a number of rows. `None` if two blocks of rows say it better.
fn as_rows(length: Length) -> Option<Cost> {
    match length {
        Length::Sum(..) => None,
        Length::Linear { times: ..=2, plus: 0, .. } | Length::Linear { times: 1, plus: -1, .. } => {
            Some(0)
        }
        // More often some of the lines are another thing than the rest.
        Length::Linear { plus: 0, .. } => Some(10),
        Length::Linear { .. } => Some(22),
        _ => Some(0),
    }
}

/// A length with its cost and its present value.
type Priced = (Cost, Length, u64);

fn lengths(counts: &[(Cost, Field)], values: &[Option<i64>]) -> Vec<Priced> {
    let mut all = Vec::new();
    let mut add =
        |cost, length: Length| all.extend(length.value(values).map(|it| (cost, length, it)));
    for (index, &(cost, field)) in counts.iter().enumerate() {
        for (more, times, plus) in [
            (0, 1, 0),
            (10, 1, -1),
            (13, 1, 1),
            (20, 2, 0),
            (30, 3, 0),
            (28, 4, 0),
            (26, 2, -1),
            (38, 1, -2),
            (26, 2, 1),
        ] {
            // It is mostly the first size that comes with a factor or an offset.
            let later = if more > 0 { cost / 2 } else { 0 };
            add(cost + more + later, Length::Linear { times, field, plus });
        }
        add(cost + 28, Length::Product(field, field));
        for (more, shift, plus) in [(26, 0, 0), (34, 0, -1), (36, -1, 0)] {
            add(cost + more, Length::Power { field, shift, plus });
        }
        for &(other_cost, other) in &counts[index + 1..] {
            add(cost + other_cost + 18, Length::Sum(field, other));
            add(cost + other_cost + 26, Length::Product(field, other));
        }
    }
    all
}
