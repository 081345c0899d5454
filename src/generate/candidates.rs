//! The values to try first for a column: a profile's shapes, already distinct, sorted or a graph.

use std::collections::VecDeque;
use std::ops::Range;

use super::column_rows::{ColumnRows, Stretch, rows_of};
use super::draw::{DrawError, DrawState};
use super::plan::Column;
use super::polygons;
use super::shapes::{self, Profile};
use crate::grammar::{Int, Interval, Lookup, Property, Question, Slot, Step};

#[derive(Debug)]
pub struct Candidates {
    /// For each member, a value for each row and then any spare ones.
    pub columns: Vec<Vec<Int>>,
    /// The rows of each group that was drawn together, and its spare candidates.
    groups: VecDeque<[Range<usize>; 2]>,
    /// The candidates of the current group that no row has taken.
    pub unused: VecDeque<usize>,
}

impl Candidates {
    pub fn start_line(&mut self, line: Range<usize>) {
        if self.groups.front().is_some_and(|[rows, _]| rows.start == line.start) {
            self.unused = self.groups.pop_front().into_iter().flatten().flatten().collect();
        }
    }

    pub fn load(&self, index: usize, tuple: &mut Vec<Int>) {
        tuple.clear();
        tuple.extend(self.columns.iter().map(|values| values[index]));
    }
}

/// The candidates for one member in one group of rows.
struct MemberCandidates<'a> {
    /// Values in `range` or, if a limit lists the member's values, positions in that list.
    drawn: Vec<Int>,
    range: Interval,
    list: Option<&'a [Int]>,
}

impl MemberCandidates<'_> {
    /// The range of the member's values.
    fn values(&self) -> Interval {
        self.list.map_or(self.range, |list| Interval::ALL.ends_among(list))
    }
}

impl<'a> DrawState<'a> {
    pub fn candidates(
        &mut self,
        column: &Column<'_>,
        places: &ColumnRows,
    ) -> Result<Candidates, DrawError> {
        // Each line of an array may have a shape of its own.
        let is_array =
            places.stretches[0].rows.len() > 1 && !matches!(self.profile, Profile::Against(_));
        let is_by_line = column.is_per_line()
            || (column.collections.is_empty() && is_array && self.random.one_in(2));
        let [mut columns, mut spares] = [(); 2].map(|()| vec![Vec::new(); column.members.len()]);
        let mut groups = VecDeque::new();
        for stretches in places.groups(is_by_line) {
            let (rows, first_spare) = (rows_of(stretches), places.rows() + spares[0].len());
            for (member, mut more) in
                self.group_candidates(column, places, stretches)?.into_iter().enumerate()
            {
                spares[member].extend(more.drain(rows.len()..));
                if rows.start == 0 { columns[member] = more } else { columns[member].extend(more) }
            }
            groups.push_back([rows, first_spare..places.rows() + spares[0].len()]);
        }
        columns.iter_mut().zip(spares).for_each(|(all, spares)| all.extend(spares));
        Ok(Candidates { columns, groups, unused: VecDeque::new() })
    }

    /// For each member, at least a value for each row of `stretches`. Any more are spare.
    fn group_candidates(
        &mut self,
        column: &Column<'_>,
        places: &ColumnRows,
        stretches: &[Stretch],
    ) -> Result<Vec<Vec<Int>>, DrawError> {
        let count = rows_of(stretches).len();
        let members = (0..column.members.len())
            .map(|it| self.member_candidates(column, it, places, stretches));
        let mut offers = members.collect::<Result<Vec<_>, _>>()?;

        // Of the collections that allow no repeats, the most demanding gives the shape.
        let own = || {
            column.collections.iter().filter_map(|&it| Some((it, column.positions(&it.members)?)))
        };
        let unique = own().filter(|(it, _)| it.property.rise().is_none());
        match unique.min_by_key(|(it, members)| {
            (!it.property.is_graph(), it.property != Property::Convex, members.len())
        }) {
            Some((whole, ends))
                if whole.property.is_graph() || whole.property == Property::Convex =>
            {
                let edges = match whole.property {
                    Property::Convex => {
                        self.work += count as u64;
                        let ranges = [0, 1].map(|axis| offers[ends[axis]].values());
                        polygons::convex(&mut self.random, ranges, count)
                            .ok_or(DrawError::Limit(whole.limit))?
                    }
                    _ => self.graph_candidates(column, whole, count)?,
                };
                for (end, member) in ends.into_iter().enumerate() {
                    offers[member].list = None;
                    offers[member]
                        .drawn
                        .iter_mut()
                        .zip(&edges)
                        .for_each(|(to, edge)| *to = edge[end]);
                }
            }
            Some((_, members)) => self.list_if_dense(&mut offers, &members, count),
            None => {}
        }
        if let Profile::Against(method) = self.profile {
            for (offer, &slot) in
                offers.iter_mut().zip(&column.members).filter(|it| it.0.list.is_none())
            {
                let values =
                    self.values_against(method, slot, offer.range, count).into_iter().flatten();
                offer.drawn.iter_mut().zip(values).for_each(|(to, it)| *to = offer.range.clamp(it));
            }
        }
        for (_, members) in own().filter(|(it, _)| it.property.rise().is_some()) {
            offers[members[0]].drawn[..count].sort_unstable();
        }
        let len = offers.iter().map(|it| it.drawn.len()).max().unwrap_or(0);
        let values = |MemberCandidates { mut drawn, list, .. }: MemberCandidates<'_>| {
            (drawn.len()..len).for_each(|at| drawn.push(drawn[at - count]));
            if let Some(list) = list {
                drawn.iter_mut().for_each(|value| *value = list[*value as usize]);
            }
            drawn
        };
        Ok(offers.into_iter().map(values).collect())
    }

    fn member_candidates(
        &mut self,
        column: &Column<'_>,
        member: usize,
        places: &ColumnRows,
        stretches: &[Stretch],
    ) -> Result<MemberCandidates<'a>, DrawError> {
        let (slot, count) = (column.members[member], rows_of(stretches).len());
        let mut range =
            stretches.iter().fold(Interval::EMPTY, |all, it| all.hull(places.ranges(it)[member]));
        if self.plan.sizes.is_permutation[slot] {
            range = range.intersect(Interval::new(1, count as Int));
        }
        range = self.range_to_draw(slot, range)?;
        let (is_size, profile) = (self.plan.sizes.is_size[slot], self.profile_for(slot));
        if is_size && count == 1 && matches!(profile, Profile::Large(_)) {
            self.recall(column, places, &stretches[0]);
            if self.limits_another_size(column, &stretches[0], slot, range) {
                // Two equal sizes are the likeliest, and then the lopsided and any other pair.
                let (even, any) = (
                    range.clamp(range.max.max(0).isqrt()),
                    shapes::log_uniform(&mut self.random, range),
                );
                range = Interval::only(*self.random.pick(&[even, even, range.min, any]));
            }
        }
        let within = |list: &'a [Int]| {
            let below = |end: Int| list.partition_point(|&value| value < end);
            Some(&list[below(range.min)..below(range.max + 1)]).filter(|it| !it.is_empty())
        };
        let is_stored = |it: &(usize, &Lookup)| it.1.question == Question::Has(slot);
        let is_stored = column.occurrences.iter().any(|it| it.lookups.iter().any(is_stored));
        let (list, mut drawn) = (
            self.plan.listed(slot).filter(|_| !is_stored).and_then(within),
            std::mem::take(&mut self.spare),
        );
        let range = list.map_or(range, |list| Interval::new(0, list.len() as Int - 1));
        drawn.clear();
        profile.fill(&mut self.random, range, is_size, count, &mut drawn);
        if let Some([from, to]) = self.edges_weighed_by(slot).filter(|_| list.is_none()) {
            let edges = from.iter().zip(to).skip(rows_of(stretches).start);
            let distances = edges.map(|(from, to)| range.clamp((from - to).abs()));
            drawn.iter_mut().zip(distances).for_each(|(weight, distance)| *weight = distance);
        }
        if list.is_none() && count == places.rows() {
            drawn
                .iter_mut()
                .zip(self.ends_of_edges(slot, range, count))
                .for_each(|it| *it.0 = it.1);
        }
        if list.is_none() {
            self.offer_by_value(column, slot, (places, stretches), range, &mut drawn);
        }
        Ok(MemberCandidates { drawn, range, list })
    }

    /// Whether a size at its greatest leaves much less for another, as with `n*m <= 10^6`.
    fn limits_another_size(
        &mut self,
        column: &Column<'_>,
        stretch: &Stretch,
        slot: Slot,
        range: Interval,
    ) -> bool {
        let (constraints, is_size) =
            (&column.occurrences[stretch.occurrence].constraints, &self.plan.sizes.is_size);
        let [free, fixed] = [range, Interval::only(range.max)].map(|range| {
            let is_met = self.narrow(constraints, &[(slot, range)]).is_ok();
            let others = constraints.free.iter().filter(|&&it| is_met && it != slot && is_size[it]);
            others.map(|&other| self.ranges.slots[other].max).collect::<Vec<_>>()
        });
        free.iter().zip(fixed).any(|(&free, fixed)| fixed < free / 2)
    }

    /// The profile for one slot. The lines of a `one of` have no size, so all get their turn. So do
    /// the patterns that a string may match, and the bounds that `min(a)` and `max(a)` set.
    pub fn profile_for(&self, slot: Slot) -> Profile {
        let grammar = self.plan.grammar;
        let is_choice = || {
            grammar
                .steps
                .iter()
                .any(|step| matches!(*step, Step::OneOf { choice, .. } if choice == slot))
                || self.plan.term_of(slot).is_some_and(|term| !self.plan.sizes.is_size[term])
                || grammar
                    .fields
                    .iter()
                    .filter_map(|it| it.kind.as_text())
                    .any(|it| it.patterns.iter().any(|it| it.1 == slot))
        };
        match self.profile {
            // Weights of every size make a detour through a dense graph pay.
            Profile::Longest | Profile::Large(None)
                if self.short_length.is_some() && self.plan.sizes.is_free_value(grammar, slot) =>
            {
                Profile::Log
            }
            // Queries and edges that all name the first position would see nothing.
            Profile::Sparse if self.plan.sizes.is_position(grammar, slot) => Profile::Uniform,
            profile
                if (profile.is_max()
                    || matches!(profile, Profile::Log | Profile::Powers | Profile::Sparse))
                    && is_choice() =>
            {
                Profile::Uniform
            }
            profile => profile,
        }
    }

    /// If few more tuples exist than are wanted, offers all of them in a random order.
    fn list_if_dense(
        &mut self,
        offers: &mut [MemberCandidates<'_>],
        members: &[usize],
        count: usize,
    ) {
        let size = |offers: &MemberCandidates<'_>| offers.range.span().saturating_add(1);
        let all = members.iter().fold(1, |all: Int, &it| all.saturating_mul(size(&offers[it])));
        if all > 4 * count as Int + 16 || all < count as Int {
            return;
        }
        let mut numbers: Vec<u32> = (0..all as u32).collect();
        self.random.shuffle(&mut numbers);
        if self.profile.has_shapes() {
            shapes::arrange(&mut self.random, self.profile, &mut numbers[..count]);
        }
        let mut weight = all as u32;
        for &member in members {
            let (size, least) = (size(&offers[member]) as u32, offers[member].range.min);
            weight /= size;
            offers[member].drawn =
                numbers.iter().map(|it| least + Int::from(it / weight % size)).collect();
        }
    }
}
