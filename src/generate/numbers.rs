//! Turns a column's candidates into legal values, row by row.
//!
//! Order and sums narrow each row's range beforehand, so that no later row is left without a value.
//! A candidate that does not fit gives way to a spare one, or to the nearest value that does.

use super::candidates::Candidates;
use super::column_rows::{ColumnRows, Stretch, rows_of};
use super::draw::{DrawError, DrawState};
use super::plan::{Column, SumPart};
use super::rising::Rising;
use super::search::{Row, RowBounds};
use super::sum_budget::{Share, SumBudget};
use super::{polygons, shapes};
use crate::grammar::{Gathered, Int, Interval, Property, Scope};

/// A column on its way from candidates to values.
struct Fitting<'c, 'a> {
    state: &'c mut DrawState<'a>,
    column: &'c Column<'c>,
    places: &'c ColumnRows,
    candidates: Candidates,
    risings: Vec<Rising>,
    /// Whether the candidates are in an order that a limit with `prev` calls for.
    is_sorted: bool,
    /// By the index of the sum.
    budgets: Vec<Option<SumBudget>>,
    gathered: Vec<Gathered>,
    bounds: RowBounds,
}

impl DrawState<'_> {
    pub fn draw_numbers(
        &mut self,
        column: &Column<'_>,
        places: &ColumnRows,
    ) -> Result<(), DrawError> {
        if places.rows() == 0 {
            return Ok(());
        }
        self.work += places.rows() as u64 / 16;
        let (mut candidates, risings) =
            (self.candidates(column, places)?, Rising::all(self, column, places));
        let rises = self.sort_for_previous(column, places, &mut candidates);
        self.offer_extremes(
            column,
            places,
            rises.or(risings.first().map(|_| true)),
            &mut candidates,
        );
        let mut fitting = Fitting {
            candidates,
            risings,
            is_sorted: rises.is_some(),
            budgets: vec![None; self.plan.grammar.sums.len()],
            gathered: vec![Gathered::default(); column.collections.len()],
            bounds: RowBounds::default(),
            state: self,
            column,
            places,
        };
        if !fitting.are_candidates_legal()? {
            return fitting.fit_all();
        }
        for (&slot, candidates) in column.members.iter().zip(fitting.candidates.columns) {
            self.spare = std::mem::replace(&mut self.tape.columns[slot], candidates);
        }
        Ok(())
    }

    /// Puts the different points of each simple polygon in order.
    pub fn arrange_polygons(&mut self, column: &Column<'_>, places: &ColumnRows) {
        let has = |property| column.collections.iter().find(|it| it.property == property);
        let Some(polygon) = has(Property::Polygon).filter(|_| has(Property::Convex).is_none())
        else {
            return;
        };
        let Ok([xs, ys]) =
            self.tape.columns.get_disjoint_mut([polygon.members[0], polygon.members[1]])
        else {
            return;
        };
        for rows in places.groups(polygon.scope == Scope::Line).map(rows_of) {
            let mut points: Vec<_> = rows.clone().map(|row| [xs[row], ys[row]]).collect();
            polygons::arrange(&mut self.random, &mut points);
            rows.zip(points).for_each(|(row, [x, y])| (xs[row], ys[row]) = (x, y));
        }
    }
}

impl Fitting<'_, '_> {
    /// The members' ranges, if all rows have the same ones and they have no gaps.
    fn plain_ranges(&self) -> Option<&[Interval]> {
        let ranges = |stretch| &self.places.ranges(stretch)[..self.column.members.len()];
        let first = ranges(&self.places.stretches[0]);
        let is_exact = self.column.occurrences.iter().all(|it| it.constraints.is_exact);
        (is_exact && self.places.stretches.iter().all(|it| ranges(it) == first)).then_some(first)
    }

    fn are_candidates_legal(&mut self) -> Result<bool, DrawError> {
        let (column, stretches) = (self.column, &self.places.stretches);
        let Some(ranges) = self.plain_ranges() else { return Ok(false) };
        // A graph is drawn whole, and only narrower limits on its vertices could spoil it.
        let is_graph = || {
            let mut members = self.candidates.columns.iter().zip(ranges);
            column.members.len() == 2
                && column.collections.iter().all(|it| it.property.is_graph())
                && members.all(|(candidates, range)| {
                    candidates.iter().all(|&candidate| range.contains(candidate))
                })
        };
        if column.distinct_strings.is_some() || !(column.collections.is_empty() || is_graph()) {
            return Ok(false);
        }
        for part in &column.occurrences[stretches[0].occurrence].sum_parts {
            if part.is_per_line || !self.open_budget(part, stretches)?.is_slack() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn fit_all(&mut self) -> Result<(), DrawError> {
        let (column, places) = (self.column, self.places);
        // It is plain what rising values add up to at least, and not what distinct ones do.
        let rises_for_sum = matches!(column.collections[..], [only] if only.property == Property::Distinct)
            && column.members.len() == 1
            && column.collections[0].members == column.members
            && !column.occurrences[0].sum_parts.is_empty()
            && self.plain_ranges().is_some();
        let groups = || places.groups(column.is_per_line()).map(rows_of).filter(|_| rises_for_sum);
        if rises_for_sum {
            self.risings.push(Rising::new(
                self.state,
                (column, places),
                0,
                1,
                column.is_per_line(),
            ));
        }
        groups().for_each(|rows| self.candidates.columns[0][rows].sort_unstable());

        self.state.lengths.clear();
        for line in places.groups(true) {
            self.start_line(line)?;
            line.iter().try_for_each(|stretch| self.fit_stretch(stretch))?;
        }
        let DrawState { random, tape, .. } = &mut *self.state;
        groups().for_each(|rows| random.shuffle(&mut tape.columns[column.members[0]][rows]));
        Ok(())
    }

    fn start_line(&mut self, line: &[Stretch]) -> Result<(), DrawError> {
        let column = self.column;
        column.start_line(&mut self.gathered);
        self.risings.iter_mut().for_each(|rising| rising.start_line(rows_of(line)));
        self.candidates.start_line(rows_of(line));
        if column.distinct_strings.is_some_and(|(_, it)| it.scope == Scope::Line) {
            self.state.lengths.clear();
        }
        for part in &column.occurrences[line[0].occurrence].sum_parts {
            if part.is_per_line || self.budgets[part.sum].is_none() {
                let all = &self.places.stretches;
                let rest = &all[all.partition_point(|it| it.rows.start < line[0].rows.start)..];
                let stretches = if part.is_per_line { line } else { rest };
                let mut budget = self.open_budget(part, stretches)?;
                if budget.left.max < budget.possible().max
                    && column.collections.is_empty()
                    && self.state.profile.is_varied()
                    && self.state.random.one_in(2)
                {
                    self.use_up(part, stretches, budget.left.max);
                    budget = self.open_budget(part, stretches)?;
                }
                // Fair parts only guess at such terms, and would rule out some legal values.
                budget.is_fair = column.members.contains(&part.term)
                    || budget.is_slack()
                    || self.state.profile.is_max()
                    || !self.state.random.one_in(4 + rows_of(stretches).len() as u64);
                self.budgets[part.sum] = Some(budget);
            }
        }
        Ok(())
    }

    /// Offers extremes that add up to `most` or more, in as few rows as can do that, or in more or
    /// all. The budget then cuts them down to just that sum.
    fn use_up(&mut self, part: &SumPart<'_>, stretches: &[Stretch], most: Int) {
        let rows = stretches.iter().flat_map(|it| it.rows.clone().map(move |row| (it, row)));
        let with_term = |(it, row)| Some((it, row, self.share(it, row, part.sum)?.term));
        let mut rows: Vec<_> = rows.filter_map(with_term).collect();
        let random = &mut self.state.random;
        match random.below(3) {
            0 => rows.reverse(),
            1 => random.shuffle(&mut rows),
            _ => {}
        }
        let some = shapes::log_uniform(random, Interval::new(1, rows.len() as Int)) as usize;
        let fewest = *random.pick(&[1, 1, some, rows.len()]);
        let may_be_negative = !self.column.members.contains(&part.term);
        let signs = *random.pick(&[[1, 1], [1, -1], [1, -1], [-1, -1]]);
        let mut left = rows.iter().fold(most, |left, it| left.saturating_sub(it.2.clamp(0)));
        for (nth, (stretch, row, term)) in rows.into_iter().enumerate() {
            let range = self.places.ranges(stretch)[0];
            let range = self.state.range_to_draw(self.column.members[0], range).unwrap_or(range);
            self.candidates.columns[0][row] = match *self.state.random.pick(&signs) {
                _ if left <= 0 && nth >= fewest => range.clamp(0),
                -1 if may_be_negative && range.min < 0 => range.min,
                _ => range.max,
            };
            left = left.saturating_sub(term.max - term.clamp(0));
        }
    }

    /// The order that a sum's term is kept in, if the term is such a member.
    fn rising_of(&self, part: &SumPart<'_>) -> Option<&Rising> {
        self.risings.iter().find(|rising| self.column.members[rising.member] == part.term)
    }

    fn share(&self, stretch: &Stretch, row: usize, sum: usize) -> Option<Share> {
        let (members, ranges) = (&self.column.members, self.places.ranges(stretch));
        let mut parts = self.column.occurrences[stretch.occurrence].sum_parts.iter().enumerate();
        let (index, part) = parts.find(|(_, part)| part.sum == sum)?;
        let mut term = ranges[members.len() + index];
        term.max = self.rising_of(part).map_or(term.max, |rising| rising.range(row).max);
        let direct = members.iter().position(|&slot| slot == part.term);
        let member = direct.unwrap_or(0);
        Some(Share::new(
            term,
            ranges[member],
            self.candidates.columns[member][row],
            direct.is_some(),
        ))
    }

    /// The budget for the rows of one case or line.
    fn open_budget(
        &mut self,
        part: &SumPart<'_>,
        stretches: &[Stretch],
    ) -> Result<SumBudget, DrawError> {
        let rows = stretches.iter().flat_map(|it| it.rows.clone().map(move |row| (it, row)));
        let is_direct = self.column.members.contains(&part.term);
        let mut budget =
            SumBudget::new(rows.filter_map(|(it, row)| self.share(it, row, part.sum)), is_direct);

        let (state, SumPart { whole, constraints, .. }) = (&mut *self.state, part);
        state.recall(self.column, self.places, &stretches[0]);
        state.narrow(constraints, &[(*whole, budget.possible())])?;
        budget.left = state.ranges.slots[*whole];
        // A sum with gaps in its range is chosen like a value, and then met exactly.
        if constraints.has_gaps && is_direct {
            let total = state.nearest(constraints, *whole, budget.left, budget.candidate_sum());
            budget.left = Interval::only(total.ok_or(DrawError::Limit(state.blamed))?);
        }
        Ok(budget)
    }

    fn fit_stretch(&mut self, stretch: &Stretch) -> Result<(), DrawError> {
        let (column, places, mut tuple) = (self.column, self.places, Vec::new());
        let occurrence = &column.occurrences[stretch.occurrence];
        let is_tied =
            self.is_sorted || !self.risings.is_empty() || !occurrence.sum_parts.is_empty();
        self.state.recall(column, places, stretch);
        for index in stretch.rows.clone() {
            self.bound_row(stretch, index);
            let Self { state, gathered, bounds, candidates, .. } = self;
            let own_ranges = places.ranges(stretch);
            let mut row = Row {
                state,
                column,
                occurrence,
                own_ranges,
                gathered,
                bounds,
                index,
                rows: places.rows(),
                is_tied,
            };
            candidates.load(index, &mut tuple);
            // Unless its place ties it down, any candidate may serve any row of a collection.
            let is_found = !is_tied
                && !column.collections.is_empty()
                && row.take_any(candidates, places.stretches.len() == 1, &mut tuple);
            if !is_found && !row.settle(&mut tuple) {
                return Err(DrawError::Limit(self.state.blamed));
            }
            row.keep(&tuple);
            self.close_row(&occurrence.sum_parts, &tuple);
        }
        Ok(())
    }

    /// Lists what order and sums demand of a row, and what would be its fair share of each sum.
    fn bound_row(&mut self, stretch: &Stretch, row: usize) {
        let (column, RowBounds { mut must, mut fair }) =
            (self.column, std::mem::take(&mut self.bounds));
        must.clear();
        fair.clear();
        must.extend(self.risings.iter().map(|it| (column.members[it.member], it.range(row))));
        if !column.previous.is_empty() {
            must.extend(
                column.members.iter().copied().zip(self.places.ranges(stretch).iter().copied()),
            );
        }
        let permutations =
            column.collections.iter().filter(|it| it.property == Property::Permutation);
        must.extend(
            permutations.map(|it| (it.members[0], Interval::new(1, self.places.rows() as Int))),
        );
        for part in &column.occurrences[stretch.occurrence].sum_parts {
            let share = self.share(stretch, row, part.sum);
            let Some((share, budget)) = share.zip(self.budgets[part.sum].as_mut()) else {
                continue;
            };
            let ([allowed, its_share], left) =
                (budget.next(share, &mut self.state.random), budget.left);
            let rising = self.rising_of(part).filter(|it| it.is_per_line || !part.is_per_line);
            must.extend(
                rising.map(|it| (part.term, Interval::up_to(it.most_within_sum(row, left.max)))),
            );
            must.push((part.term, allowed));
            fair.push((part.term, its_share));
            self.state.blamed = self.state.plan.grammar.sums[part.sum].limit;
        }
        self.bounds = RowBounds { must, fair };
    }

    fn close_row(&mut self, sum_parts: &[SumPart<'_>], tuple: &[Int]) {
        self.risings.iter_mut().for_each(|rising| rising.pass(tuple[rising.member]));
        for part in sum_parts {
            let member = self.column.members.iter().position(|&slot| slot == part.term);
            let term =
                member.map_or(self.state.ranges.slots[part.term], |it| Interval::only(tuple[it]));
            self.budgets[part.sum].iter_mut().for_each(|budget| budget.pay(term));
        }
    }
}
