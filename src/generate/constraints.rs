//! The rules that matter when some slots are drawn, given those that are known by then.

use crate::grammar::{BlockId, Expr, Grammar, Op, Relation, Rule, Slot, System, Test};

#[derive(Debug)]
pub struct Constraints<'a> {
    pub system: System<'a>,
    pub known: Vec<Slot>,
    /// The targets, and then the other slots that are still to be drawn.
    pub free: Vec<Slot>,
    /// Whether every value in the narrowed range is legal.
    pub is_exact: bool,
    /// Whether a rule may leave gaps in the first target's range, as `!=` and `%` do.
    pub has_gaps: bool,
}

impl<'a> Constraints<'a> {
    /// Those `rules` of `block` and the blocks in it that reach `targets` by way of unknown slots.
    pub fn new(
        grammar: &'a Grammar,
        rules: &[&'a Rule],
        block: BlockId,
        targets: &[Slot],
        is_known: impl Fn(Slot) -> bool,
    ) -> Self {
        // A rule on the ends of a whole column is not for a row that has just one of its values.
        let applies = |rule: &&Rule| {
            grammar.encloses(block, grammar.block_at(rule.step))
                && !mentions_ends(rule, |slot| grammar.slots[slot].block == block)
        };
        // A rule in an inner block also bears on whether that block is entered.
        let unknowns = |rule: &Rule| -> Vec<Slot> {
            let between =
                grammar.outward(grammar.block_at(rule.step)).take_while(|&it| it != block);
            let slots =
                between.flat_map(|it| grammar.blocks[it].kind.slots()).chain(rule.test.slots());
            slots.filter(|&slot| !is_known(slot)).collect()
        };
        let mut others: Vec<_> =
            rules.iter().copied().filter(applies).map(|rule| (rule, unknowns(rule))).collect();
        let (mut free, mut reached, mut next) = (targets.to_vec(), Vec::new(), 0);
        while let Some(&slot) = free.get(next) {
            for (rule, slots) in others.extract_if(.., |(_, slots)| slots.contains(&slot)) {
                reached.push(rule);
                slots
                    .into_iter()
                    .for_each(|slot| free.extend((!free.contains(&slot)).then_some(slot)));
            }
            next += 1;
        }

        let is_plain_bound = |rule: &&Rule| match &rule.test {
            Test::Compare(comparison) if grammar.block_at(rule.step) == block => {
                let mut bounds = targets.iter().filter_map(|&target| comparison.range_on(target));
                bounds.any(|(_, bound)| bound.slots().into_iter().all(&is_known))
            }
            _ => false,
        };
        let is_exact = reached.iter().all(is_plain_bound);
        let has_gaps = reached
            .iter()
            .any(|rule| leaves_gaps(&rule.test) && rule.test.slots().contains(&targets[0]));
        let system = System::new(grammar, block, &reached);
        let known = system.slots.iter().copied().filter(|&slot| is_known(slot)).collect();
        Self { system, known, free, is_exact, has_gaps }
    }
}

/// Whether a rule reads the least or the greatest value of a slot that passes `test`.
pub fn mentions_ends(rule: &Rule, test: impl Fn(Slot) -> bool) -> bool {
    has_part(&rule.test, |part| matches!(*part, Expr::Least(slot) | Expr::Most(slot) if test(slot)))
}

fn leaves_gaps(test: &Test) -> bool {
    !matches!(test, Test::Compare(comparison) if comparison.relation != Relation::Unequal)
        || has_part(test, |part| {
            matches!(part, Expr::Binary(Op::Remainder | Op::Gcd, _) | Expr::Holds(_))
        })
}

fn has_part(test: &Test, mut is_wanted: impl FnMut(&Expr) -> bool) -> bool {
    matches!(test, Test::Compare(it) if it.left.any(&mut is_wanted) || it.right.any(&mut is_wanted))
}
