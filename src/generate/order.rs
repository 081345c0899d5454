//! The order in which names are drawn.
//!
//! All of one name's values are drawn together, as a column. Lengths are read before what they
//! count, so by then it is known how many values there are, and what each may be.

use super::constraints::mentions_ends;
use crate::grammar::{
    BlockId, BlockKind, Ending, FILE, FieldId, Grammar, Lookup, Rule, Slot, Step, Test, ValueKind,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Numbers,
    /// The characters of a field whose lengths are drawn.
    Strings(FieldId),
    /// Not drawn but worked out, because later values depend on it.
    Sum(usize),
}

/// What one column holds, and where.
#[derive(Debug)]
pub struct Entry {
    pub content: Content,
    pub members: Vec<Slot>,
    pub blocks: Vec<BlockId>,
    /// A step and, within a `one of`, a depth.
    rank: (usize, usize),
}

/// Every column, in order. `rules` are those in force.
pub fn entries(grammar: &Grammar, rules: &[&Rule]) -> Vec<Entry> {
    let single = |step: usize, slot: Slot, block: BlockId| Entry {
        content: Content::Numbers,
        members: vec![slot],
        blocks: vec![block],
        rank: (step, 0),
    };
    let mut entries = Vec::new();
    for (index, step) in grammar.steps.iter().enumerate() {
        if let Step::OneOf { choice, .. } = *step {
            let block = grammar.block_at(index);
            entries.push(Entry {
                rank: rank(grammar, index, &[block]),
                ..single(index, choice, block)
            });
        }
    }
    if matches!(grammar.ending, Ending::Closing { .. } | Ending::EndOfFile) {
        entries.push(single(grammar.case_steps().start - 1, grammar.case_count(), FILE));
    }
    entries.extend((0..grammar.fields.len()).flat_map(|field| of_field(grammar, field)));
    entries.extend((0..grammar.sums.len()).filter_map(|sum| of_sum(grammar, sum, rules)));
    entries.sort_by_key(|entry| entry.rank);
    for pair in grammar.collections.iter().flat_map(|collection| collection.members.windows(2)) {
        join(&mut entries, pair[0], pair[1]);
    }
    let (extremes, others): (Vec<_>, Vec<_>) = grammar.lookups().partition(|it| it.is_extreme());
    others.into_iter().for_each(|lookup| place_source(&mut entries, grammar, lookup));
    extremes.into_iter().for_each(|lookup| place_extreme(&mut entries, grammar, lookup));
    entries
}

/// In a `one of`, every line's single values come before any line's arrays and blocks.
fn rank(grammar: &Grammar, step: usize, blocks: &[BlockId]) -> (usize, usize) {
    let is_line = |&block: &BlockId| matches!(grammar.blocks[block].kind, BlockKind::Line { .. });
    grammar.outward(blocks[0]).filter(is_line).last().map_or((step, 0), |line| {
        let one_of = (0..step).rfind(|&step| grammar.block_at(step) == grammar.blocks[line].parent);
        let depth = blocks.iter().map(|&block| grammar.outward(block).count()).max();
        (one_of.unwrap_or(0), depth.unwrap_or(0))
    })
}

/// Puts the values that a lookup reads before those that depend on its answer, or with them.
fn place_source(entries: &mut Vec<Entry>, grammar: &Grammar, lookup: &Lookup) {
    let source = grammar.stores[lookup.store].slot;
    let rules =
        grammar.rules.iter().map(|rule| rule.test.slots()).filter(|it| it.contains(&lookup.slot));
    for slot in rules.flatten() {
        let find = |slot| entries.iter().position(|it| it.members.contains(&slot));
        let (Some(user), Some(from)) = (find(slot), find(source)) else { continue };
        if user >= from || !entries[user].blocks.contains(&grammar.slots[lookup.slot].block) {
            continue;
        } else if entries[user].blocks == entries[from].blocks {
            join(entries, slot, source);
        } else if entries[user].rank == entries[from].rank {
            // A string has several columns, and they move together.
            let first = entries[..user]
                .iter()
                .rposition(|it| it.blocks != entries[user].blocks)
                .map_or(0, |it| it + 1);
            let source_blocks = entries[from].blocks.clone();
            entries[first..=from].sort_by_key(|it| it.blocks != source_blocks);
        }
    }
}

/// Gives `min(a)` or `max(a)` a column before that of `a`, which then keeps within it.
fn place_extreme(entries: &mut Vec<Entry>, grammar: &Grammar, lookup: &Lookup) {
    let (store, slots) =
        (&grammar.stores[lookup.store], grammar.stores[lookup.store].value.slots());
    let is_lookup = |rule: &&Rule| matches!(&rule.test, Test::LookUp(it) if it.slot == lookup.slot);
    let blocks =
        grammar.rules.iter().filter(is_lookup).map(|it| grammar.block_at(it.step)).collect();
    let is_term = |it: &Entry| {
        it.blocks.contains(&store.blocks[0]) && it.members.iter().any(|it| slots.contains(it))
    };
    if let Some(at) = entries.iter().position(is_term)
        && entries.iter().all(|it| it.members != [lookup.slot])
    {
        entries.insert(
            at,
            Entry {
                content: Content::Numbers,
                members: vec![lookup.slot],
                blocks,
                rank: entries[at].rank,
            },
        );
    }
}

fn of_field(grammar: &Grammar, index: FieldId) -> Vec<Entry> {
    let steps: Vec<usize> =
        (0..grammar.steps.len()).filter(|&step| grammar.field_at(step) == Some(index)).collect();
    let blocks: Vec<BlockId> = steps.iter().map(|&step| grammar.block_at(step)).collect();
    let rank = rank(grammar, steps[0], &blocks);
    let entry = |content, members| Entry { content, members, blocks: blocks.clone(), rank };
    let (field, numbers) = (&grammar.fields[index], |slot| entry(Content::Numbers, vec![slot]));
    match &field.kind {
        ValueKind::Text(text) => {
            // Which patterns it matches comes first, so that each gets its turn whatever its lengths.
            let flags = text.patterns.iter().map(|pattern| pattern.1);
            let measures = flags.chain([field.slot]).chain(text.counts.iter().map(|count| count.1));
            let characters = entry(Content::Strings(index), text.fingerprint.into_iter().collect());
            measures.map(numbers).chain([characters]).collect()
        }
        _ => field.slots().into_iter().map(numbers).collect(),
    }
}

/// A column for a sum within a case, if a rule ties it to another value.
fn of_sum(grammar: &Grammar, index: usize, rules: &[&Rule]) -> Option<Entry> {
    let sum = &grammar.sums[index];
    let ties = |rule: &&Rule| {
        let slots = rule.test.slots();
        slots.len() > 1 && slots.contains(&sum.slot) && !mentions_ends(rule, |_| true)
    };
    let last =
        *sum.ends.last().filter(|&&end| end != grammar.last_mark() && rules.iter().any(ties))?;
    let blocks = sum.ends.iter().map(|&end| grammar.block_at(end)).collect();
    Some(Entry { content: Content::Sum(index), members: vec![sum.slot], blocks, rank: (last, 0) })
}

/// Makes one column of two numbers of a tuple, in the place of the earlier.
fn join(entries: &mut Vec<Entry>, a: Slot, b: Slot) {
    let find = |slot| {
        entries.iter().position(|it| it.content == Content::Numbers && it.members.contains(&slot))
    };
    if let (Some(a), Some(b)) = (find(a), find(b))
        && a != b
        && entries[a].blocks == entries[b].blocks
    {
        let later = entries.remove(a.max(b));
        entries[a.min(b)].members.extend(later.members);
    }
}
