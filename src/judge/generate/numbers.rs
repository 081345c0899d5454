//! Turns a column's wishes into legal values, row by row.
//!
//! Order and sums narrow each row's range beforehand, so that no later row is left without a value.
//! A wish that does not fit gives way to a spare one, or to the nearest value that does.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::account::{Account, Share};
use super::draw::{DrawError, Drawer, Stretch, Survey};
use super::plan::{Column, SumPart};
use super::search::Row;
use super::shapes::Profile;
use crate::grammar::{Collection, Gathered, Int, Interval, Property, Scope, Slot};

/// The spare wishes tried for a row whose range is its own.
const SPARES: usize = 64;

/// A member whose values may not fall.
struct Order {
    member: usize,
    rise: Int,
    is_per_line: bool,
    /// The most that each row may be, and still leave room for those after it.
    ceilings: Vec<Int>,
    floor: Int,
}

/// A column on its way from wishes to values.
struct Fitting<'c, 'a> {
    drawer: &'c mut Drawer<'a>,
    column: &'c Column<'c>,
    survey: &'c Survey,
    /// Each member's wishes: one for each row, and after them all the spare ones.
    wishes: Vec<Vec<Int>>,
    orders: Vec<Order>,
    /// By the index of the sum.
    accounts: HashMap<usize, Account>,
    seen: Vec<Gathered>,
}

impl<'a> Drawer<'a> {
    pub fn draw_numbers(&mut self, column: &Column<'_>, survey: &Survey) -> Result<(), DrawError> {
        let Some(first) = survey.stretches.first() else { return Ok(()) };
        // Each line of an array may have a shape of its own.
        let is_by_line = column.is_per_line()
            || (column.collections.is_empty() && first.len > 1 && self.random.one_in(2));
        let groups: Vec<&[Stretch]> =
            survey.stretches.chunk_by(|a, b| !is_by_line || a.line == b.line).collect();
        let rows: usize = survey.stretches.iter().map(|stretch| stretch.len).sum();
        let (mut wishes, mut spares) =
            (vec![Vec::new(); column.members.len()], vec![Vec::new(); column.members.len()]);
        let mut spare_rows = Vec::new();
        for stretches in &groups {
            let (len, start) = (
                stretches.iter().map(|stretch| stretch.len).sum::<usize>(),
                rows + spares[0].len(),
            );
            for ((all, spares), mut more) in
                wishes.iter_mut().zip(&mut spares).zip(self.wishes(column, survey, stretches)?)
            {
                spares.extend(more.drain(len..));
                if all.is_empty() { *all = more } else { all.extend(more) }
            }
            spare_rows.push(start..rows + spares[0].len());
        }
        wishes.iter_mut().zip(spares).for_each(|(all, spares)| all.extend(spares));
        self.work += rows as u64 / 16;

        let seen = vec![Gathered::default(); column.collections.len()];
        let mut fitting = Fitting {
            drawer: self,
            column,
            survey,
            wishes,
            orders: Vec::new(),
            accounts: HashMap::default(),
            seen,
        };
        if fitting.are_wishes_legal()? {
            for (&slot, wishes) in column.members.iter().zip(fitting.wishes) {
                self.spare = std::mem::replace(&mut self.tape.columns[slot], wishes);
            }
            return Ok(());
        }
        let is_unsorted = fitting.find_orders(rows);
        let mut row = 0;
        for (stretches, spare_rows) in groups.into_iter().zip(spare_rows) {
            let len: usize = stretches.iter().map(|stretch| stretch.len).sum();
            let mut queue: VecDeque<usize> = (row..row + len).chain(spare_rows).collect();
            for stretch in stretches {
                fitting.fit_stretch(stretch, row, rows, &mut queue)?;
                row += stretch.len;
            }
            if is_unsorted {
                let Drawer { random, tape, .. } = &mut *fitting.drawer;
                random.shuffle(&mut tape.columns[column.members[0]][row - len..]);
            }
        }
        Ok(())
    }
}

impl Fitting<'_, '_> {
    fn range(&self, stretch: &Stretch, index: usize) -> Interval {
        self.survey.ranges[stretch.ranges + index]
    }

    /// Whether all rows have one range, all of it legal, and no other limit.
    fn is_plain(&self) -> bool {
        let (stretches, members) = (&self.survey.stretches, 0..self.column.members.len());
        self.column.occurrences.iter().all(|occurrence| occurrence.constraints.is_exact)
            && stretches.iter().all(|stretch| {
                members.clone().all(|it| self.range(stretch, it) == self.range(&stretches[0], it))
            })
    }

    fn are_wishes_legal(&mut self) -> Result<bool, DrawError> {
        let (column, first) = (self.column, &self.survey.stretches[0]);
        let sum_parts = &column.occurrences[first.occurrence].sum_parts;
        let is_within = |(member, wishes): (usize, &Vec<Int>)| {
            wishes.iter().all(|&wish| self.range(first, member).contains(wish))
        };
        // A graph is wished for whole, and only narrower limits on its vertices could spoil it.
        let is_graph = column
            .collections
            .iter()
            .all(|it| it.property.is_graph() && it.members.len() == column.members.len());
        let is_free = column.collections.is_empty()
            || (is_graph && self.wishes.iter().enumerate().all(is_within));
        if !self.is_plain() || !is_free || column.distinct_strings.is_some() {
            return Ok(false);
        }
        for part in sum_parts {
            if part.is_per_line || !self.open_account(part, first, 0)?.is_slack() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns whether the values are sorted only to help a sum, and must be shuffled afterwards.
    fn find_orders(&mut self, rows: usize) -> bool {
        let (column, mut found) = (self.column, Vec::new());
        for collection in &column.collections {
            let member = column.members.iter().position(|&slot| slot == collection.members[0]);
            if let Some((member, rise)) = member.zip(collection.property.rise()) {
                let is_distinct = |it: &&Collection| {
                    it.members == collection.members
                        && it.property.rise().is_none()
                        && it.scope >= collection.scope
                };
                found.push((
                    member,
                    rise.max(column.collections.iter().any(is_distinct).into()),
                    collection.scope == Scope::Line,
                ));
            }
        }
        // It is easy to see what rising values add up to at least, and hard for merely distinct ones.
        let is_unsorted = matches!(column.collections[..], [only] if only.property == Property::Distinct && only.members == column.members && only.members.len() == 1)
            && !column.occurrences[0].sum_parts.is_empty()
            && self.is_plain();
        if is_unsorted {
            found.push((0, 1, column.is_per_line()));
            let mut row = 0;
            for stretches in
                self.survey.stretches.chunk_by(|a, b| !column.is_per_line() || a.line == b.line)
            {
                let len: usize = stretches.iter().map(|stretch| stretch.len).sum();
                self.wishes[0][row..row + len].sort_unstable();
                row += len;
            }
        }
        for (member, rise, is_per_line) in found {
            let (mut ceilings, mut next, mut line) = (Vec::with_capacity(rows), Int::MAX, u64::MAX);
            for stretch in self.survey.stretches.iter().rev() {
                if is_per_line && std::mem::replace(&mut line, stretch.line) != stretch.line {
                    next = Int::MAX;
                }
                for _ in 0..stretch.len {
                    next = self.range(stretch, member).max.min(next - rise);
                    ceilings.push(next);
                }
            }
            ceilings.reverse();
            self.orders.push(Order { member, rise, is_per_line, ceilings, floor: -Int::MAX });
        }
        is_unsorted
    }

    fn share(&self, stretch: &Stretch, row: usize, sum: usize) -> Option<Share> {
        let (members, sum_parts) =
            (&self.column.members, &self.column.occurrences[stretch.occurrence].sum_parts);
        let index = sum_parts.iter().position(|part| part.sum == sum)?;
        let member = members.iter().position(|&slot| slot == sum_parts[index].term);
        let mut term = self.range(stretch, members.len() + index);
        if let Some(order) = self.orders.iter().find(|order| Some(order.member) == member) {
            term.max = order.ceilings[row];
        }
        let member = member.unwrap_or(0);
        Some(Share::new(term, self.range(stretch, member), self.wishes[member][row]))
    }

    /// The account for the rows of a case or line, of which `first` starts at `row`.
    fn open_account(
        &mut self,
        part: &SumPart<'_>,
        first: &Stretch,
        row: usize,
    ) -> Result<Account, DrawError> {
        let stretches = &self.survey.stretches
            [self.survey.stretches.partition_point(|stretch| stretch.ranges < first.ranges)..];
        let stretches =
            stretches.iter().take_while(|stretch| !part.is_per_line || stretch.line == first.line);
        let rows =
            stretches.flat_map(|stretch| std::iter::repeat_n(stretch, stretch.len)).zip(row..);
        let is_direct = self.column.members.contains(&part.term);
        let mut account = Account::new(
            rows.filter_map(|(stretch, row)| self.share(stretch, row, part.sum)),
            is_direct,
        );

        let (drawer, bounds) = (&mut *self.drawer, [(part.whole, account.possible())]);
        drawer.recall(&self.column.occurrences[first.occurrence], self.survey, first);
        drawer.narrow(&part.constraints, &bounds)?;
        account.left = drawer.ranges.slots[part.whole];
        // A sum with gaps in its range is chosen like a value, and then met exactly.
        if part.constraints.has_gaps && is_direct {
            let total =
                drawer.nearest(&part.constraints, part.whole, account.left, account.wished());
            account.left = Interval::only(total.ok_or(DrawError::Limit(drawer.blamed))?);
        }
        Ok(account)
    }

    fn fit_stretch(
        &mut self,
        stretch: &Stretch,
        first_row: usize,
        rows: usize,
        queue: &mut VecDeque<usize>,
    ) -> Result<(), DrawError> {
        let (column, occurrence) = (self.column, &self.column.occurrences[stretch.occurrence]);
        let earlier = self.survey.stretches
            [..self.survey.stretches.partition_point(|it| it.ranges < stretch.ranges)]
            .last();
        let starts_line = earlier.is_none_or(|earlier| earlier.line != stretch.line);
        if starts_line {
            let per_line = self
                .seen
                .iter_mut()
                .zip(&column.collections)
                .filter(|(_, it)| it.scope == Scope::Line);
            per_line.for_each(|(seen, _)| seen.clear());
            self.orders
                .iter_mut()
                .filter(|order| order.is_per_line)
                .for_each(|order| order.floor = -Int::MAX);
        }
        if column
            .distinct_strings
            .is_some_and(|(_, it)| earlier.is_none() || (starts_line && it.scope == Scope::Line))
        {
            self.drawer.lengths.clear();
        }
        for part in &occurrence.sum_parts {
            if !self.accounts.contains_key(&part.sum) || (part.is_per_line && starts_line) {
                let account = self.open_account(part, stretch, first_row)?;
                self.accounts.insert(part.sum, account);
            }
        }
        self.drawer.recall(occurrence, self.survey, stretch);
        let line_stretches = self.survey.stretches
            [self.survey.stretches.partition_point(|it| it.ranges < stretch.ranges)..]
            .iter();
        let line_end = match self.orders.iter().any(|order| order.is_per_line)
            && !occurrence.sum_parts.is_empty()
        {
            true => {
                first_row
                    + line_stretches
                        .take_while(|it| it.line == stretch.line)
                        .map(|it| it.len)
                        .sum::<usize>()
            }
            false => rows,
        };

        let is_unique = self.orders.is_empty() && !column.collections.is_empty();
        let own_ranges = &self.survey.ranges[stretch.ranges..][..column.members.len()];
        let (mut bounds, mut fair, mut tuple) = (Vec::new(), Vec::new(), Vec::new());
        for row in first_row..first_row + stretch.len {
            self.bound_row(stretch, row, line_end, &mut bounds, &mut fair);
            let keeps_near = !self.orders.is_empty()
                || !occurrence.sum_parts.is_empty()
                || self.drawer.profile == Profile::Greatest;
            let is_permutation = |slot: &Slot| {
                column.collections.iter().any(|it| {
                    it.property == Property::Permutation
                        && it.members == [*slot]
                        && it.scope != Scope::Line
                })
            };
            bounds.extend(
                column
                    .members
                    .iter()
                    .filter(|it| is_permutation(it))
                    .map(|&slot| (slot, Interval::new(1, rows as Int))),
            );
            let mut search = Row {
                drawer: self.drawer,
                column,
                occurrence,
                own_ranges,
                seen: &mut self.seen,
                bounds: &mut bounds,
                row,
                rows,
                keeps_near,
            };
            let load = |tuple: &mut Vec<Int>, index: usize| {
                tuple.clear();
                tuple.extend(self.wishes.iter().map(|values| values[index]));
            };
            load(&mut tuple, row);
            let mut is_found = false;
            if is_unique && occurrence.sum_parts.is_empty() {
                for _ in 0..if occurrence.is_steady { queue.len() } else { queue.len().min(SPARES) }
                {
                    let Some(index) = queue.pop_front() else { break };
                    load(&mut tuple, index);
                    is_found = search.fits(&tuple)
                        || (column.collections.iter().any(|it| it.property.is_graph())
                            && search.fits_reversed(&mut tuple));
                    if is_found {
                        break;
                    } else if !occurrence.is_steady || self.survey.stretches.len() > 1 {
                        queue.push_back(index);
                    }
                }
                if !is_found {
                    search.wish_afresh(&mut tuple);
                }
            }
            if !is_found && !search.settle(&mut tuple, &fair) {
                return Err(DrawError::Limit(self.drawer.blamed));
            }
            search.keep(&tuple);
            self.close_row(stretch, &tuple);
        }
        Ok(())
    }

    /// Lists what order and sums demand of a row, and what would be its fair share of each sum.
    fn bound_row(
        &mut self,
        stretch: &Stretch,
        row: usize,
        line_end: usize,
        bounds: &mut Vec<(Slot, Interval)>,
        fair: &mut Vec<(Slot, Interval)>,
    ) {
        bounds.clear();
        fair.clear();
        let members = &self.column.members;
        bounds.extend(
            self.orders
                .iter()
                .map(|it| (members[it.member], Interval::new(it.floor, it.ceilings[row]))),
        );
        for part in &self.column.occurrences[stretch.occurrence].sum_parts {
            let share = self.share(stretch, row, part.sum);
            let (Some(share), Some(account)) = (share, self.accounts.get_mut(&part.sum)) else {
                continue;
            };
            let [mut must, should] = account.next(share, &mut self.drawer.random);
            if let Some(order) = self.orders.iter().find(|order| members[order.member] == part.term)
            {
                // Each later value is at least this one, and more by the rises between them.
                let later = (if order.is_per_line { line_end } else { order.ceilings.len() }
                    - row
                    - 1) as Int;
                let spare = account.left.max.saturating_sub(order.rise * later * (later + 1) / 2);
                must.max = must.max.min(if part.is_per_line && !order.is_per_line {
                    must.max
                } else {
                    spare.div_euclid(later + 1)
                });
            }
            bounds.push((part.term, must));
            fair.push((part.term, should));
            self.drawer.blamed = self.drawer.plan.grammar.sums[part.sum].limit;
        }
    }

    fn close_row(&mut self, stretch: &Stretch, tuple: &[Int]) {
        self.orders.iter_mut().for_each(|order| order.floor = tuple[order.member] + order.rise);
        for part in &self.column.occurrences[stretch.occurrence].sum_parts {
            let member = self.column.members.iter().position(|&slot| slot == part.term);
            let term = member.map_or(self.drawer.ranges.slots[part.term], |member| {
                Interval::only(tuple[member])
            });
            self.accounts.entry(part.sum).and_modify(|account| account.pay(term));
        }
    }
}
