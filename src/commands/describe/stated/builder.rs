//! One reading of an outline as a layout. Where the words leave a choice, the builder forks.

use std::rc::Rc;

use super::lengths::{has_rows_to_number, stated_length};
use crate::commands::describe::choices::Cost;
use crate::commands::describe::layout::{
    Field, Layout, LayoutBlock, LayoutEntry, LayoutItem, Length, Looping,
};
use crate::commands::describe::sample::Sample;
use crate::statement::{Formula, Outline, OutlineItem, OutlineStep, ValueId, ValueType};

/// What a departure from the plainest reading costs: one that statements often mean, and one that
/// goes against their words.
const USUAL: Cost = 1;
const STRAINED: Cost = 4;
/// The most values on a line of which the statement says nothing.
const MAX_UNTOLD: usize = 7;
/// How many of the latest values may be a length that the statement does not give.
const MAX_COUNTS: usize = 8;

/// Builds one reading. At each fork it takes the way that `picks` says, or past their end the first.
pub struct LayoutBuilder<'b> {
    outline: &'b Outline,
    closing_line: Option<Rc<str>>,
    has_blanks: bool,
    picks: &'b [usize],
    /// The cost of each way at each fork so far.
    pub forks: Vec<Vec<Cost>>,
    pub is_strained: bool,
    blocks: Vec<Rc<LayoutBlock>>,
    pub values: Vec<Option<ValueId>>,
    pub joined: Vec<ValueId>,
    /// The single values that a length can use.
    reach: Vec<Field>,
}

impl<'b> LayoutBuilder<'b> {
    pub fn new(outline: &'b Outline, samples: &[Sample], picks: &'b [usize]) -> Self {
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

    pub fn layout(&mut self) -> Option<Layout> {
        let skips_blanks = self.has_blanks && self.departs(3 * USUAL);
        let entries = self.entries(&self.outline.steps, true).filter(|it| !it.is_empty())?;
        self.blocks[0] = Rc::new(LayoutBlock { entries, is_closed: true });
        let layout =
            Layout { blocks: self.blocks.clone(), fields: self.values.len(), skips_blanks };
        Some(layout).filter(has_rows_to_number)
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
            // `The next line has the b_i` may mean all of them.
            if mention.symbol.as_ref().is_some_and(|it| it.is_running())
                && is_last
                && self.departs(3 * USUAL)
            {
                let (length, field) = (self.length(None)?, self.field(Some(value)));
                return Some(LayoutItem::Array(field..field + 1, length));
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
        let is_unnamed = |value: ValueId| self.outline.values[value].symbol.is_none();
        let is_for_all = matches!(*told, [OutlineItem::Untold(value)] if is_unnamed(value));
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
        let mention = |&field: &Field| self.values[field].map(|it| self.outline.values[it].clone());
        let mentions =
            Vec::from_iter(self.reach.iter().map(mention).map(Option::unwrap_or_default));
        let stated = count.and_then(|it| stated_length(it, &self.reach, &mentions));
        let cost = if stated.is_some() { STRAINED + USUAL } else { 0 };
        let others = self.reach.iter().rev().take(MAX_COUNTS).flat_map(|&field| {
            [
                (cost, Length::of(field)),
                (cost + 2 * USUAL, Length::Linear { times: 1, field, plus: -1 }),
            ]
        });
        let ways = Vec::from_iter(stated.map(|it| (0, it)).into_iter().chain(others));
        self.fork(ways)
    }
}
