//! Turns a column's wishes into legal values, row by row.
//!
//! Order and sums narrow each row's range beforehand, so that no later row is left without a value.
//! A wish that does not fit gives way to a spare one, or to the nearest value that does.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::budget::{Account, Share};
use super::draw::{Drawer, Failure, Run, Survey};
use super::plan::{Budget, Column};
use super::search::Row;
use super::shapes::Profile;
use crate::grammar::{Collection, Int, Interval, Property, Scope, Seen, Slot};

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
    seen: Vec<Seen>,
}

impl<'a> Drawer<'a> {
    pub fn draw_numbers(&mut self, column: &Column<'_>, survey: &Survey) -> Result<(), Failure> {
        let Some(first) = survey.runs.first() else { return Ok(()) };
        // Each line of an array may have a shape of its own.
        let is_by_line = column.is_per_line()
            || (column.collections.is_empty() && first.len > 1 && self.random.one_in(2));
        let groups: Vec<&[Run]> =
            survey.runs.chunk_by(|a, b| !is_by_line || a.line == b.line).collect();
        let rows: usize = survey.runs.iter().map(|run| run.len).sum();
        let (mut wishes, mut spares) =
            (vec![Vec::new(); column.members.len()], vec![Vec::new(); column.members.len()]);
        let mut spare_rows = Vec::new();
        for runs in &groups {
            let (len, start) =
                (runs.iter().map(|run| run.len).sum::<usize>(), rows + spares[0].len());
            for ((all, spares), mut more) in
                wishes.iter_mut().zip(&mut spares).zip(self.wishes(column, survey, runs)?)
            {
                spares.extend(more.drain(len..));
                if all.is_empty() { *all = more } else { all.extend(more) }
            }
            spare_rows.push(start..rows + spares[0].len());
        }
        wishes.iter_mut().zip(spares).for_each(|(all, spares)| all.extend(spares));
        self.work += rows as u64 / 16;

        let seen = vec![Seen::default(); column.collections.len()];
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
        for (runs, spare_rows) in groups.into_iter().zip(spare_rows) {
            let len: usize = runs.iter().map(|run| run.len).sum();
            let mut queue: VecDeque<usize> = (row..row + len).chain(spare_rows).collect();
            for run in runs {
                fitting.fit_run(run, row, rows, &mut queue)?;
                row += run.len;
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
    fn range(&self, run: &Run, index: usize) -> Interval {
        self.survey.ranges[run.ranges + index]
    }

    /// Whether all rows have one range, all of it legal, and no other limit.
    fn is_plain(&self) -> bool {
        let (runs, members) = (&self.survey.runs, 0..self.column.members.len());
        self.column.places.iter().all(|place| place.bearing.is_exact)
            && runs.iter().all(|run| {
                members.clone().all(|it| self.range(run, it) == self.range(&runs[0], it))
            })
    }

    fn are_wishes_legal(&mut self) -> Result<bool, Failure> {
        let (column, first) = (self.column, &self.survey.runs[0]);
        let budgets = &column.places[first.place].budgets;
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
        for budget in budgets {
            if budget.is_per_line || !self.open_account(budget, first, 0)?.is_slack() {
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
            && !column.places[0].budgets.is_empty()
            && self.is_plain();
        if is_unsorted {
            found.push((0, 1, column.is_per_line()));
            let mut row = 0;
            for runs in self.survey.runs.chunk_by(|a, b| !column.is_per_line() || a.line == b.line)
            {
                let len: usize = runs.iter().map(|run| run.len).sum();
                self.wishes[0][row..row + len].sort_unstable();
                row += len;
            }
        }
        for (member, rise, is_per_line) in found {
            let (mut ceilings, mut next, mut line) = (Vec::with_capacity(rows), Int::MAX, u64::MAX);
            for run in self.survey.runs.iter().rev() {
                if is_per_line && std::mem::replace(&mut line, run.line) != run.line {
                    next = Int::MAX;
                }
                for _ in 0..run.len {
                    next = self.range(run, member).max.min(next - rise);
                    ceilings.push(next);
                }
            }
            ceilings.reverse();
            self.orders.push(Order { member, rise, is_per_line, ceilings, floor: -Int::MAX });
        }
        is_unsorted
    }

    fn share(&self, run: &Run, row: usize, sum: usize) -> Option<Share> {
        let (members, budgets) = (&self.column.members, &self.column.places[run.place].budgets);
        let index = budgets.iter().position(|budget| budget.sum == sum)?;
        let member = members.iter().position(|&slot| slot == budgets[index].term);
        let mut term = self.range(run, members.len() + index);
        if let Some(order) = self.orders.iter().find(|order| Some(order.member) == member) {
            term.max = order.ceilings[row];
        }
        let member = member.unwrap_or(0);
        Some(Share::new(term, self.range(run, member), self.wishes[member][row]))
    }

    /// The account for the rows of a case or line, of which `first` starts at `row`.
    fn open_account(
        &mut self,
        budget: &Budget<'_>,
        first: &Run,
        row: usize,
    ) -> Result<Account, Failure> {
        let runs =
            &self.survey.runs[self.survey.runs.partition_point(|run| run.ranges < first.ranges)..];
        let runs = runs.iter().take_while(|run| !budget.is_per_line || run.line == first.line);
        let rows = runs.flat_map(|run| std::iter::repeat_n(run, run.len)).zip(row..);
        let is_direct = self.column.members.contains(&budget.term);
        let mut account =
            Account::new(rows.filter_map(|(run, row)| self.share(run, row, budget.sum)), is_direct);

        let (drawer, bounds) = (&mut *self.drawer, [(budget.whole, account.possible())]);
        drawer.recall(&self.column.places[first.place], self.survey, first);
        drawer.narrow(&budget.bearing, &bounds)?;
        account.left = drawer.ranges.slots[budget.whole];
        // A sum with gaps in its range is chosen like a value, and then met exactly.
        if budget.bearing.has_gaps && is_direct {
            let total =
                drawer.nearest(&budget.bearing, budget.whole, account.left, account.wished());
            account.left = Interval::only(total.ok_or(Failure::Limit(drawer.blamed))?);
        }
        Ok(account)
    }

    fn fit_run(
        &mut self,
        run: &Run,
        first_row: usize,
        rows: usize,
        queue: &mut VecDeque<usize>,
    ) -> Result<(), Failure> {
        let (column, place) = (self.column, &self.column.places[run.place]);
        let earlier = self.survey.runs
            [..self.survey.runs.partition_point(|it| it.ranges < run.ranges)]
            .last();
        let starts_line = earlier.is_none_or(|earlier| earlier.line != run.line);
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
        for budget in &place.budgets {
            if !self.accounts.contains_key(&budget.sum) || (budget.is_per_line && starts_line) {
                let account = self.open_account(budget, run, first_row)?;
                self.accounts.insert(budget.sum, account);
            }
        }
        self.drawer.recall(place, self.survey, run);
        let line_runs = self.survey.runs
            [self.survey.runs.partition_point(|it| it.ranges < run.ranges)..]
            .iter();
        let line_end = match self.orders.iter().any(|order| order.is_per_line)
            && !place.budgets.is_empty()
        {
            true => {
                first_row
                    + line_runs.take_while(|it| it.line == run.line).map(|it| it.len).sum::<usize>()
            }
            false => rows,
        };

        let is_unique = self.orders.is_empty() && !column.collections.is_empty();
        let own_ranges = &self.survey.ranges[run.ranges..][..column.members.len()];
        let (mut bounds, mut fair, mut tuple) = (Vec::new(), Vec::new(), Vec::new());
        for row in first_row..first_row + run.len {
            self.bound_row(run, row, line_end, &mut bounds, &mut fair);
            let keeps_near = !self.orders.is_empty()
                || !place.budgets.is_empty()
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
                place,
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
            if is_unique && place.budgets.is_empty() {
                for _ in 0..if place.is_steady { queue.len() } else { queue.len().min(SPARES) } {
                    let Some(index) = queue.pop_front() else { break };
                    load(&mut tuple, index);
                    is_found = search.fits(&tuple)
                        || (column.collections.iter().any(|it| it.property.is_graph())
                            && search.fits_reversed(&mut tuple));
                    if is_found {
                        break;
                    } else if !place.is_steady || self.survey.runs.len() > 1 {
                        queue.push_back(index);
                    }
                }
                if !is_found {
                    search.wish_afresh(&mut tuple);
                }
            }
            if !is_found && !search.settle(&mut tuple, &fair) {
                return Err(Failure::Limit(self.drawer.blamed));
            }
            search.keep(&tuple);
            self.close_row(run, &tuple);
        }
        Ok(())
    }

    /// Lists what order and sums demand of a row, and what would be its fair share of each sum.
    fn bound_row(
        &mut self,
        run: &Run,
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
        for budget in &self.column.places[run.place].budgets {
            let share = self.share(run, row, budget.sum);
            let (Some(share), Some(account)) = (share, self.accounts.get_mut(&budget.sum)) else {
                continue;
            };
            let [mut must, should] = account.next(share, &mut self.drawer.random);
            if let Some(order) =
                self.orders.iter().find(|order| members[order.member] == budget.term)
            {
                // Each later value is at least this one, and more by the rises between them.
                let later = (if order.is_per_line { line_end } else { order.ceilings.len() }
                    - row
                    - 1) as Int;
                let spare = account.left.max.saturating_sub(order.rise * later * (later + 1) / 2);
                must.max = must.max.min(if budget.is_per_line && !order.is_per_line {
                    must.max
                } else {
                    spare.div_euclid(later + 1)
                });
            }
            bounds.push((budget.term, must));
            fair.push((budget.term, should));
            self.drawer.blamed = self.drawer.limit_on(budget.sum);
        }
    }

    fn close_row(&mut self, run: &Run, tuple: &[Int]) {
        self.orders.iter_mut().for_each(|order| order.floor = tuple[order.member] + order.rise);
        for budget in &self.column.places[run.place].budgets {
            let member = self.column.members.iter().position(|&slot| slot == budget.term);
            let term = member.map_or(self.drawer.ranges.slots[budget.term], |member| {
                Interval::only(tuple[member])
            });
            self.accounts.entry(budget.sum).and_modify(|account| account.pay(term));
        }
    }
}
