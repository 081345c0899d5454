//! The layouts that an outline can be read as, tried on the samples from the plainest reading on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::rc::Rc;

use super::Match;
use crate::commands::describe::choices::Cost;
use crate::commands::describe::doubt::doubt;
use crate::commands::describe::draft::ROW;
use crate::commands::describe::fit::confirm;
use crate::commands::describe::layout::{
    Field, Layout, LayoutBlock, LayoutEntry, LayoutItem, Length, Looping,
};
use crate::commands::describe::ranking::allowed_confirmations;
use crate::commands::describe::sample::Sample;
use crate::commands::describe::words::WordKind;
use crate::description::{Form, Op, SourcePlace, parse_limit};
use crate::statement::{
    Formula, Outline, OutlineItem, OutlineStep, Piece, ValueId, ValueType, find,
};

/// What a departure from the plainest reading costs: one that statements often mean, and one that
/// goes against their words.
const USUAL: Cost = 1;
const STRAINED: Cost = 4;
/// Past this, the samples alone are the better guide.
const MOST: Cost = 6;
/// The most values on a line of which the statement says nothing.
const MAX_UNTOLD: usize = 7;

pub fn first_fit<'o>(
    outlines: &'o [Outline],
    samples: &mut [Sample],
) -> io::Result<Option<Match<'o>>> {
    let mut queue =
        BinaryHeap::from_iter((0..outlines.len()).map(|it| Reverse((it.min(2), it, Vec::new()))));
    let mut best: Option<((Cost, Cost), Match<'o>)> = None;
    for _ in 0..allowed_confirmations(samples) {
        let Some(Reverse((cost, number, picks))) = queue.pop() else { break };
        if best.as_ref().is_some_and(|it| it.0.0 < cost) {
            break;
        }
        let outline = &outlines[number];
        let mut builder = LayoutBuilder::new(outline, samples, &picks);
        let layout = builder.layout();
        let LayoutBuilder { forks, values, joined, is_strained, .. } = builder;
        for (at, costs) in forks.iter().enumerate().skip(picks.len()) {
            for (pick, extra) in costs.iter().enumerate().skip(1).filter(|it| cost + it.1 <= MOST) {
                let mut other = picks.clone();
                other.resize(at, 0);
                other.push(pick);
                queue.push(Reverse((cost + extra, number, other)));
            }
        }
        let Some((fit, None)) =
            layout.filter(has_rows_to_number).map(|it| confirm(it, samples)).transpose()?
        else {
            continue;
        };
        let rank = (cost, doubt(&fit, samples) + 100 * number);
        let found = Match { fit, outline, values, joined, is_doubtful: is_strained };
        if found.is_credible() && best.as_ref().is_none_or(|it| rank < it.0) {
            best = Some((rank, found));
        }
    }
    Ok(best.map(|it| it.1))
}

/// A length can use a row's number only in an array, straight within the one `repeat` that names it.
fn has_rows_to_number(layout: &Layout) -> bool {
    let entries = || layout.blocks.iter().flat_map(|it| &it.entries);
    let is_numbered = |entry: &&LayoutEntry| match entry {
        LayoutEntry::Loop(Looping::Repeat(_), body) => {
            layout.blocks[*body].entries.iter().any(|it| it.uses_row() && !it.items().is_empty())
        }
        _ => false,
    };
    let users = entries().filter(|it| it.uses_row()).count();
    users <= 1 && entries().filter(is_numbered).count() == users
}

impl Match<'_> {
    /// Whether the samples have numbers where the statement has integers.
    fn is_credible(&self) -> bool {
        let is_misread = |(field, value): (Field, &Option<ValueId>)| {
            let words = &self.fit.columns.by_field[field].words;
            let is_integer = value
                .is_some_and(|it| self.outline.values[it].value_type == Some(ValueType::Integer));
            is_integer && (words.is_mixed() || matches!(words.kind(), WordKind::Set(_)))
        };
        self.fit.has_integer_lengths() && !self.values.iter().enumerate().any(is_misread)
    }
}

/// Builds one reading. At each fork it takes the way that `picks` says, or past their end the first.
struct LayoutBuilder<'b> {
    outline: &'b Outline,
    closing_line: Option<Rc<str>>,
    has_blanks: bool,
    picks: &'b [usize],
    /// The cost of each way at each fork so far.
    forks: Vec<Vec<Cost>>,
    is_strained: bool,
    blocks: Vec<Rc<LayoutBlock>>,
    values: Vec<Option<ValueId>>,
    joined: Vec<ValueId>,
    /// The single values that a length can use.
    reach: Vec<Field>,
}

impl<'b> LayoutBuilder<'b> {
    fn new(outline: &'b Outline, samples: &[Sample], picks: &'b [usize]) -> Self {
        let last = &samples[0].last_line;
        let is_plain = last.len() < 40 && !last.contains(['"', '\\']) && !last.contains("  ");
        let is_marker = last
            .split(' ')
            .all(|it| ["0", "-1", "0.0"].contains(&it) || !it.contains(char::is_numeric));
        let is_shared = samples.iter().all(|it| it.last_line == *last);
        Self {
            outline,
            closing_line: (is_plain && is_marker && is_shared).then(|| last[..].into()),
            has_blanks: samples.iter().any(|it| it.has_blanks),
            picks,
            forks: Vec::new(),
            is_strained: false,
            blocks: vec![Rc::default()],
            values: Vec::new(),
            joined: Vec::new(),
            reach: Vec::new(),
        }
    }

    /// One of `ways`, each with its cost. The first is free.
    fn fork<T>(&mut self, ways: impl IntoIterator<Item = (Cost, T)>) -> Option<T> {
        let (costs, mut ways): (Vec<_>, Vec<_>) = ways.into_iter().unzip();
        let pick = self.picks.get(self.forks.len()).copied().unwrap_or(0);
        self.is_strained |= *costs.get(pick)? >= STRAINED;
        self.forks.push(costs);
        Some(ways.swap_remove(pick))
    }

    fn departs(&mut self, cost: Cost) -> bool {
        self.fork([(0, false), (cost, true)]) == Some(true)
    }

    fn layout(&mut self) -> Option<Layout> {
        let skips_blanks = self.has_blanks && self.departs(3 * USUAL);
        let entries = self.entries(&self.outline.steps, true).filter(|it| !it.is_empty())?;
        self.blocks[0] = Rc::new(LayoutBlock { entries, is_closed: true });
        Some(Layout { blocks: self.blocks.clone(), fields: self.values.len(), skips_blanks })
    }

    fn field(&mut self, value: Option<ValueId>) -> Field {
        self.values.push(value);
        self.values.len() - 1
    }

    fn single(&mut self, value: Option<ValueId>) -> LayoutItem {
        let field = self.field(value);
        self.reach.push(field);
        LayoutItem::Value(field)
    }

    fn entries(&mut self, mut steps: &[OutlineStep], is_top: bool) -> Option<Vec<LayoutEntry>> {
        let mut entries = Vec::new();
        while let [step, rest @ ..] = steps {
            steps = rest;
            match step {
                OutlineStep::Line(items) => self.line(items, &mut entries)?,
                OutlineStep::Blank if !self.has_blanks || self.departs(USUAL) => {}
                OutlineStep::Blank => entries.push(LayoutEntry::Line(Rc::new([]))),
                OutlineStep::OneOf(lines) => {
                    let lines = lines.iter().map(|(key, values)| {
                        let first = self.values.len();
                        self.values.extend(values.iter().copied().map(Some));
                        (key[..].into(), first..self.values.len())
                    });
                    entries.push(LayoutEntry::OneOf(lines.collect()));
                }
                OutlineStep::Rows { count, is_block } => {
                    let least =
                        rest.iter().take_while(|it| matches!(it, OutlineStep::Rows { .. })).count()
                            + 1;
                    let usual = if *is_block { rest.len() } else { least };
                    let others =
                        (1..=rest.len()).filter(|&it| it != usual).map(|it| (2 * USUAL, it));
                    let taken =
                        self.fork([(0, usual)].into_iter().chain(others).chain([(STRAINED, 0)]))?;
                    let body;
                    (body, steps) = rest.split_at_checked(taken)?;
                    if taken > 0 {
                        self.rows(count.as_ref(), body, &mut entries)?;
                    }
                }
                OutlineStep::Cases(count) if is_top => {
                    if let Some(looping) = self.cases(*count, &mut steps, &mut entries)? {
                        self.reach.retain(|&it| looping != Looping::Cases(it));
                        let untold = [OutlineStep::Line(Vec::new())];
                        entries.push(self.looped(looping, |it| {
                            it.entries(if steps.is_empty() { &untold } else { steps }, false)
                        })?);
                        break;
                    }
                }
                OutlineStep::Cases(_) => return None,
            }
        }
        Some(entries)
    }

    fn looped(
        &mut self,
        looping: Looping,
        body: impl FnOnce(&mut Self) -> Option<Vec<LayoutEntry>>,
    ) -> Option<LayoutEntry> {
        let reach = self.reach.len();
        let entries = body(self).filter(|it| !it.is_empty())?;
        self.reach.truncate(reach);
        self.blocks.push(Rc::new(LayoutBlock { entries, is_closed: true }));
        Some(LayoutEntry::Loop(looping, self.blocks.len() - 1))
    }

    /// How the cases end, unless there are none after all. It may add the line that counts them.
    fn cases(
        &mut self,
        count: Option<ValueId>,
        steps: &mut &[OutlineStep],
        entries: &mut Vec<LayoutEntry>,
    ) -> Option<Option<Looping>> {
        enum Ending {
            Known(Option<Looping>),
            FirstValue(ValueId),
            UntoldCount,
        }
        if let Some(field) =
            self.reach.iter().find(|&&it| count.is_some() && self.values[it] == count)
        {
            return Some(Some(Looping::Cases(*field)));
        }
        let closing =
            self.closing_line.clone().map(|it| Ending::Known(Some(Looping::CasesUntil(it))));
        let first = match steps.first() {
            Some(OutlineStep::Line(items)) if matches!(items[..], [OutlineItem::Value(_)]) => {
                Some(items[0].values()[0])
            }
            _ => None,
        };
        let is_told = self.outline.has_closing_line;
        let mut ways = Vec::from_iter(closing.map(|it| (if is_told { 0 } else { 2 * USUAL }, it)));
        ways.extend(
            first
                .filter(|_| steps.len() > 1)
                .map(|it| (USUAL + usize::from(is_told), Ending::FirstValue(it))),
        );
        ways.push((USUAL + usize::from(is_told), Ending::UntoldCount));
        ways.push((
            if is_told { USUAL } else { 3 * USUAL },
            Ending::Known(Some(Looping::CasesUntilEnd)),
        ));
        ways.push((if is_told { STRAINED } else { 3 * USUAL }, Ending::Known(None)));
        ways.sort_by_key(|it| it.0);
        let value = match self.fork(ways)? {
            Ending::Known(looping) => return Some(looping),
            Ending::FirstValue(value) => {
                *steps = &steps[1..];
                Some(value)
            }
            Ending::UntoldCount => None,
        };
        let field = self.field(value);
        entries.push(LayoutEntry::Line(Rc::new([LayoutItem::Value(field)])));
        Some(Some(Looping::Cases(field)))
    }

    fn rows(
        &mut self,
        count: Option<&Formula>,
        body: &[OutlineStep],
        entries: &mut Vec<LayoutEntry>,
    ) -> Option<()> {
        let length = self.length(count)?;
        // `Then n numbers follow` leaves open whether they share a line.
        if let [OutlineStep::Line(items)] = body
            && let [OutlineItem::Value(value) | OutlineItem::Untold(value)] = items[..]
            && self.departs(3 * USUAL)
        {
            let field = self.field(Some(value));
            entries.push(LayoutEntry::Line(Rc::new([LayoutItem::Array(field..field + 1, length)])));
        } else {
            entries.push(self.looped(Looping::Repeat(length), |it| it.entries(body, false))?);
        }
        Some(())
    }

    fn line(&mut self, items: &[OutlineItem], entries: &mut Vec<LayoutEntry>) -> Option<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum Way {
            Together,
            Apart,
            Absent,
            Appended,
            Otherwise,
        }
        let ways = match items {
            [] | [OutlineItem::Untold(_)] => vec![(0, Way::Otherwise), (2 * USUAL, Way::Absent)],
            _ => {
                let apart = (items.len() > 1).then_some((2 * USUAL, Way::Apart));
                let appended = matches!(entries.last(), Some(LayoutEntry::Line(_)))
                    .then_some((3 * USUAL, Way::Appended));
                let strained = [(STRAINED, Way::Otherwise), (STRAINED + USUAL, Way::Absent)];
                [(0, Way::Together)]
                    .into_iter()
                    .chain(apart)
                    .chain(appended)
                    .chain(strained)
                    .collect()
            }
        };
        match self.fork(ways)? {
            Way::Absent => {}
            Way::Appended => {
                let (last, line) = (entries.pop()?, self.items(items)?);
                entries.push(LayoutEntry::Line(last.items().iter().cloned().chain(line).collect()));
            }
            Way::Apart => items.chunks(1).try_for_each(|it| self.line(it, entries))?,
            Way::Otherwise => entries.push(LayoutEntry::Line(self.untold(items)?.into())),
            Way::Together => {
                if let [OutlineItem::Array(values, count)] = items
                    && self.departs(2 * USUAL)
                {
                    let looping = Looping::Repeat(self.length(count.as_ref())?);
                    let row = |it: &mut Self| {
                        Some(vec![LayoutEntry::Line(
                            values.iter().map(|&value| it.single(Some(value))).collect(),
                        )])
                    };
                    entries.push(self.looped(looping, row)?);
                } else {
                    entries.push(LayoutEntry::Line(self.items(items)?.into()));
                }
            }
        }
        Some(())
    }

    fn items(&mut self, items: &[OutlineItem]) -> Option<Vec<LayoutItem>> {
        items.iter().enumerate().map(|(at, it)| self.item(it, at + 1 == items.len())).collect()
    }

    fn item(&mut self, item: &OutlineItem, is_last: bool) -> Option<LayoutItem> {
        let value = item.values()[0];
        let mention = &self.outline.values[value];
        let may_be_text = !matches!(mention.value_type, Some(ValueType::Integer | ValueType::Real));
        let OutlineItem::Array(values, count) = item else {
            let text_cost = if mention.value_type.is_some() { USUAL } else { STRAINED + USUAL };
            if is_last && may_be_text && self.departs(text_cost) {
                return Some(LayoutItem::Text(self.field(Some(value))));
            }
            return Some(self.single(Some(value)));
        };
        if values.len() == 1 && may_be_text && mention.is_character != self.departs(USUAL) {
            self.joined.push(value);
            return Some(LayoutItem::Value(self.field(Some(value))));
        }
        let (length, first) = (self.length(count.as_ref())?, self.values.len());
        self.values.extend(values.iter().copied().map(Some));
        Some(LayoutItem::Array(first..self.values.len(), length))
    }

    /// A line as only the samples can tell it: some values, an array, both, or text. It takes what the
    /// statement says of `told`, in order.
    fn untold(&mut self, told: &[OutlineItem]) -> Option<Vec<LayoutItem>> {
        let values = (1..=MAX_UNTOLD).map(|it| (if it > 2 { 2 * USUAL } else { 0 }, (it, false)));
        let others = [(USUAL, (0, true)), (2 * USUAL, (1, true)), (3 * USUAL, (0, false))];
        let (singles, has_array) = self.fork(values.chain(others))?;
        let is_for_all = matches!(told, [OutlineItem::Untold(value)] if self.outline.values[*value].symbol.is_none());
        let values = told.iter().flat_map(OutlineItem::values).copied();
        let mut values = values.clone().chain(values.cycle().take_while(|_| is_for_all));
        let mut items = Vec::from_iter((0..singles).map(|_| self.single(values.next())));
        if has_array {
            let (length, field) = (self.length(None)?, self.field(values.next()));
            items.push(LayoutItem::Array(field..field + 1, length));
        } else if singles == 0 {
            items.push(LayoutItem::Text(self.field(values.next())));
        }
        Some(items)
    }

    /// The length that `count` says. If that is unknown, any value in reach may be it.
    fn length(&mut self, count: Option<&Formula>) -> Option<Length> {
        let stated = count.and_then(|it| self.stated_length(it));
        let cost = if stated.is_some() { STRAINED + USUAL } else { 0 };
        let others = self.reach.iter().rev().flat_map(|&field| {
            [
                (cost, Length::of(field)),
                (cost + 2 * USUAL, Length::Linear { times: 1, field, plus: -1 }),
            ]
        });
        let ways = Vec::from_iter(stated.map(|it| (0, it)).into_iter().chain(others));
        self.fork(ways)
    }

    fn stated_length(&self, count: &Formula) -> Option<Length> {
        let mention = |&it: &Field| {
            self.values[it].map(|it| self.outline.values[it].clone()).unwrap_or_default()
        };
        let mentions = Vec::from_iter(self.reach.iter().map(mention));
        let line = count.write(|piece| match piece {
            Piece::Symbol(symbol) if symbol.is_index() => Some(ROW.into()),
            Piece::Symbol(symbol) => {
                Some(format!("f{}", self.reach[find(&mentions, symbol, usize::MAX).pop()?]))
            }
            Piece::Either(_, plain) => Some(plain.clone()),
            _ => None,
        })? + " == 0";
        let limit = parse_limit(SourcePlace::start_of("", &line)).ok()?;
        length_of(&limit.content.claim.comparisons().next()?.0.form)
    }
}

/// A formula in fields `f0`, `f1` and so on, if it has one of the forms of a length.
fn length_of(form: &Form<'_>) -> Option<Length> {
    use Length::{Constant, Linear, Power, Product, Sum, Triangle};
    let (operator, [left, right]) = match form {
        Form::Integer(value) => {
            return i64::try_from(*value).ok().filter(|&it| it < 1 << 20).map(Constant);
        }
        Form::Name(ROW) => return Some(Triangle { from: None, plus: 0 }),
        Form::Name(name) => return name[1..].parse().ok().map(Length::of),
        Form::Binary(operator, sides) => {
            (*operator, sides.each_ref().map(|it| length_of(&it.form)))
        }
        _ => return None,
    };
    let sign = if operator == Op::Subtract { -1 } else { 1 };
    Some(match (operator, left?, right?) {
        (Op::Add | Op::Subtract, Constant(a), Constant(b)) => Constant(a + sign * b),
        (Op::Add | Op::Subtract, Linear { times, field, plus }, Constant(more)) => {
            Linear { times, field, plus: plus + sign * more }
        }
        (Op::Add | Op::Subtract, Power { field, shift, plus }, Constant(more)) => {
            Power { field, shift, plus: plus + sign * more }
        }
        (Op::Add | Op::Subtract, Triangle { from, plus }, Constant(more)) => {
            Triangle { from, plus: plus + sign * more }
        }
        (Op::Subtract, Linear { times: 1, field, plus }, Triangle { from: None, plus: 0 }) => {
            Triangle { from: Some(field), plus }
        }
        (Op::Multiply, Constant(by @ ..1024), Linear { times: 1, field, plus })
        | (Op::Multiply, Linear { times: 1, field, plus }, Constant(by @ ..1024)) => {
            Linear { times: by, field, plus: by * plus }
        }
        (Op::Power, Constant(2), Linear { times: 1, field, plus }) => {
            Power { field, shift: plus, plus: 0 }
        }
        (Op::Power, Linear { times: 1, field, plus: 0 }, Constant(2)) => Product(field, field),
        (
            Op::Multiply,
            Linear { times: 1, field: a, plus: 0 },
            Linear { times: 1, field: b, plus: 0 },
        ) => Product(a, b),
        (
            Op::Add,
            Linear { times: 1, field: a, plus: 0 },
            Linear { times: 1, field: b, plus: 0 },
        ) => Sum(a, b),
        _ => return None,
    })
}
