//! The order in which names are drawn.
//!
//! All of one name's values are drawn together, as a column. Lengths are read before what they
//! count, so by then it is known how many values there are, and what each may be.

use super::constraints::mentions_ends;
use crate::grammar::{BlockId, Ending, FILE, FieldId, Grammar, Rule, Slot, Step, ValueKind};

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
            entries.push(single(index, choice, grammar.block_at(index)));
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
    entries
}

fn of_field(grammar: &Grammar, index: FieldId) -> Vec<Entry> {
    let steps: Vec<usize> =
        (0..grammar.steps.len()).filter(|&step| grammar.field_at(step) == Some(index)).collect();
    let blocks: Vec<BlockId> = steps.iter().map(|&step| grammar.block_at(step)).collect();
    // In a `one of`, every line's single values come before any line's arrays.
    let rank = grammar.line_around(blocks[0]).map_or((steps[0], 0), |line| {
        let one_of =
            (0..steps[0]).rfind(|&step| grammar.block_at(step) == grammar.blocks[line].parent);
        let depth = blocks.iter().map(|&block| grammar.outward(block).count()).max();
        (one_of.unwrap_or(0), depth.unwrap_or(0))
    });
    let entry = |content, members| Entry { content, members, blocks: blocks.clone(), rank };
    let (field, numbers) = (&grammar.fields[index], |slot| entry(Content::Numbers, vec![slot]));
    match &field.kind {
        ValueKind::Text(text) => {
            let measures = [field.slot].into_iter().chain(text.counts.iter().map(|count| count.1));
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
