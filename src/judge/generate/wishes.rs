//! The values to try first for a column: a profile's shapes, already distinct, sorted or a graph.

use super::draw::{DrawError, Drawer, Stretch, Survey};
use super::graphs::{self, Needs};
use super::plan::Column;
use super::shapes::{self, Profile};
use crate::grammar::{Collection, Int, Interval, Property, Slot};

/// The values of one member that can be drawn: a range, or positions in a list.
#[derive(Clone, Copy, Debug)]
pub struct Choices<'a> {
    pub range: Interval,
    list: Option<&'a [Int]>,
}

impl Choices<'_> {
    pub fn value(&self, drawn: Int) -> Int {
        self.list.map_or(drawn, |list| list[drawn as usize])
    }
}

impl<'a> Drawer<'a> {
    pub fn choices(&self, slot: Slot, range: Interval) -> Result<Choices<'a>, DrawError> {
        let range = self.bounded(slot, range)?;
        let within = |list: &'a [Int]| {
            &list[list.partition_point(|&it| it < range.min)
                ..list.partition_point(|&it| it <= range.max)]
        };
        Ok(match self.plan.listed(slot).map(within).filter(|list| !list.is_empty()) {
            Some(list) => {
                Choices { range: Interval::new(0, list.len() as Int - 1), list: Some(list) }
            }
            None => Choices { range, list: None },
        })
    }

    /// For each member, at least a value for each row of `stretches`. Any more are spare.
    pub fn wishes(
        &mut self,
        column: &Column<'_>,
        survey: &Survey,
        stretches: &[Stretch],
    ) -> Result<Vec<Vec<Int>>, DrawError> {
        let count: usize = stretches.iter().map(|stretch| stretch.len).sum();
        let (mut wishes, mut choices) = (Vec::new(), Vec::new());
        for (index, &slot) in column.members.iter().enumerate() {
            let mut range = stretches.iter().fold(Interval::EMPTY, |all, stretch| {
                all.hull(survey.ranges[stretch.ranges + index])
            });
            if column
                .collections
                .iter()
                .any(|it| it.property == Property::Permutation && it.members == [slot])
            {
                range = range.intersect(Interval::new(1, count as Int));
            }
            let (of_member, mut values) =
                (self.choices(slot, range)?, std::mem::take(&mut self.spare));
            values.clear();
            let is_size = self.plan.is_size[slot];
            let is_traded = is_size
                && count == 1
                && self.profile == Profile::Large
                && self.is_traded(column, survey, &stretches[0], slot, range);
            let profile = if is_traded { Profile::Edges } else { self.profile_for(slot) };
            profile.fill(&mut self.random, of_member.range, is_size, count, &mut values);
            wishes.push(values);
            choices.push(of_member);
        }

        let occurrences = |it: &Collection| {
            it.members
                .iter()
                .map(|slot| column.members.iter().position(|it| it == slot))
                .collect::<Option<Vec<_>>>()
        };
        let mut own: Vec<(&Collection, Vec<usize>)> =
            column.collections.iter().filter_map(|&it| Some((it, occurrences(it)?))).collect();
        own.sort_by_key(|(collection, members)| (!collection.property.is_graph(), members.len()));
        match own.iter().find(|(collection, _)| collection.property.rise().is_none()) {
            Some((graph, members)) if graph.property.is_graph() => {
                let has = |property| own.iter().any(|(other, _)| other.property == property);
                let needs = Needs {
                    is_connected: has(Property::Tree) || has(Property::Connected),
                    is_simple: has(Property::Tree)
                        || has(Property::Simple)
                        || has(Property::Distinct),
                };
                let ends = graph.vertices.iter().flatten().map(|end| end.value(&self.values));
                let [Some(first), Some(last)] = ends.collect::<Vec<_>>()[..] else {
                    return Err(DrawError::Limit(graph.limit));
                };
                let vertices = u64::try_from(last.saturating_sub(first) + 1)
                    .map_err(|_| DrawError::Limit(graph.limit))?;
                let edges = graphs::edges(&mut self.random, self.profile, needs, vertices, count);
                for (end, &member) in members.iter().enumerate() {
                    choices[member].list = None;
                    wishes[member]
                        .iter_mut()
                        .zip(&edges)
                        .for_each(|(wish, edge)| *wish = first + Int::from(edge[end]));
                }
            }
            Some((_, members)) => self.list_if_dense(&mut wishes, &choices, members, count),
            None => {}
        }
        let len = wishes.iter().map(Vec::len).max().unwrap_or(0);
        for (values, choices) in wishes.iter_mut().zip(&choices) {
            (values.len()..len).for_each(|at| values.push(values[at - count]));
            if choices.list.is_some() {
                values.iter_mut().for_each(|value| *value = choices.value(*value));
            }
        }
        for (_, members) in
            own.iter().filter(|(collection, _)| collection.property.rise().is_some())
        {
            wishes[members[0]][..count].sort_unstable();
        }
        Ok(wishes)
    }

    /// Whether a size at its greatest leaves less for another, as with `n*m <= 10^6`.
    fn is_traded(
        &mut self,
        column: &Column<'_>,
        survey: &Survey,
        stretch: &Stretch,
        slot: Slot,
        range: Interval,
    ) -> bool {
        let occurrence = &column.occurrences[stretch.occurrence];
        let others = occurrence
            .constraints
            .free
            .iter()
            .filter(|&&other| other != slot && self.plan.is_size[other]);
        let others: Vec<Slot> = others.copied().collect();
        self.recall(occurrence, survey, stretch);
        let [free, fixed] = [range, Interval::only(range.max)].map(|range| {
            let is_met = self.narrow(&occurrence.constraints, &[(slot, range)]).is_ok();
            others
                .iter()
                .filter(|_| is_met)
                .map(|&other| self.ranges.slots[other].max)
                .collect::<Vec<_>>()
        });
        free.iter().zip(fixed).any(|(&free, fixed)| fixed < free / 2)
    }

    /// The profile for a slot. Choosing a line or a word has no largest, so `max` mixes them.
    pub fn profile_for(&self, slot: Slot) -> Profile {
        let is_line = self
            .plan
            .grammar
            .blocks
            .iter()
            .any(|block| block.kind.slots() == [slot] && !self.plan.grammar.is_index(slot));
        match self.profile {
            Profile::Greatest | Profile::Large | Profile::Log if is_line => Profile::Uniform,
            profile => profile,
        }
    }

    /// If few more tuples exist than are wanted, wishes for all of them in a random order.
    fn list_if_dense(
        &mut self,
        wishes: &mut [Vec<Int>],
        choices: &[Choices<'_>],
        members: &[usize],
        count: usize,
    ) {
        let size = |member: usize| choices[member].range.span().saturating_add(1);
        let all = members.iter().fold(1, |all: Int, &member| all.saturating_mul(size(member)));
        if all > 4 * count as Int + 16 || all < count as Int {
            return;
        }
        let mut numbers: Vec<u32> = (0..all as u32).collect();
        self.random.shuffle(&mut numbers);
        if self.profile.has_shapes() {
            shapes::arrange(&mut self.random, &mut numbers[..count]);
        }
        let mut weight = all as u32;
        for &member in members {
            let size = size(member) as u32;
            weight /= size;
            wishes[member] = numbers
                .iter()
                .map(|number| choices[member].range.min + Int::from(number / weight % size))
                .collect();
        }
    }
}
