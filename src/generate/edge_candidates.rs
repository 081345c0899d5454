//! The candidates for pairs that are a graph's edges, or may well be, and for their weights.

use super::draw::{DrawError, DrawState};
use super::graphs::{self, Needs};
use super::plan::Column;
use crate::grammar::{Collection, Int, Interval, Property, Slot};

impl DrawState<'_> {
    pub fn graph_candidates(
        &mut self,
        column: &Column<'_>,
        graph: &Collection,
        count: usize,
    ) -> Result<Vec<[Int; 2]>, DrawError> {
        let has = |property| column.collections.iter().any(|it| it.property == property);
        let is_distinct = |end: &Slot| column.collections.iter().any(|it| it.members == [*end]);
        let needs = Needs {
            is_connected: has(Property::Tree) || has(Property::Connected),
            is_simple: has(Property::Tree) || has(Property::Simple) || has(Property::Distinct),
            is_acyclic: has(Property::Acyclic),
            child_end: graph.members.iter().position(is_distinct),
            is_in_order: column.occurrences.iter().any(|it| !it.is_steady) && self.random.one_in(2),
        };
        let vertices = graph.vertices.as_ref().and_then(|[first, last]| {
            let first = first.value(&self.values)?;
            Some((first, u64::try_from(last.value(&self.values)?.checked_sub(first)? + 1).ok()?))
        });
        let (first, vertices) = vertices.ok_or(DrawError::Limit(graph.limit))?;
        let edges = graphs::edges(&mut self.random, self.profile, needs, vertices, count);
        Ok(edges.into_iter().map(|edge| edge.map(|vertex| first + Int::from(vertex))).collect())
    }

    /// Now and then, `slot`'s ends of a graph's edges, if it is one of two neighbours that name
    /// positions. Such pairs are often edges, though no limit says so.
    pub fn ends_of_edges(&mut self, slot: Slot, range: Interval, count: usize) -> Vec<Int> {
        if let Some((_, ends)) = self.other_ends.take_if(|it| it.0 == slot) {
            return ends.into_iter().map(|end| range.clamp(end)).collect();
        }
        let (grammar, within) = (self.plan.grammar, &self.plan.sizes.within);
        let next = grammar.fields.iter().map(|it| it.slot).skip_while(|&it| it != slot).nth(1);
        let is_pair = |&next: &Slot| {
            !within[slot].is_empty()
                && within[slot] == within[next]
                && grammar.slots[slot].block == grammar.slots[next].block
                && grammar.collections.iter().all(|it| !it.members.contains(&slot))
        };
        let Some(next) = next.filter(|_| count > 1 && self.profile.has_shapes()).filter(is_pair)
        else {
            return Vec::new();
        };
        if self.profile.shape(&mut self.random, 2) == 1 {
            return Vec::new();
        }
        let needs = Needs { is_connected: true, ..Needs::default() };
        let vertices = u64::try_from(range.span() + 1).unwrap_or(u64::MAX);
        let edges = graphs::edges(&mut self.random, self.profile, needs, vertices, count);
        let ends = |end: usize| edges.iter().map(|it| range.min + Int::from(it[end])).collect();
        self.other_ends = Some((next, ends(1)));
        ends(0)
    }

    /// Now and then, the ends of the edges that `slot` is a weight of. If each weighs the distance
    /// between its ends, many paths tie.
    pub fn edges_weighed_by(&mut self, slot: Slot) -> Option<[&[Int]; 2]> {
        let grammar = self.plan.grammar;
        let graph = grammar.collections.iter().find(|it| {
            let is_beside = it.blocks == [grammar.slots[slot].block]
                && it.members.iter().all(|&end| end < slot);
            it.property.is_graph() && is_beside && !self.tape.columns[it.members[0]].is_empty()
        })?;
        (self.profile.is_varied() && self.random.one_in(3))
            .then(|| [0, 1].map(|end| &self.tape.columns[graph.members[end]][..]))
    }
}
