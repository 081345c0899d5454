//! The order in which a header's or a case's values are drawn, and the rules that bear on each.
//!
//! All of one name's values are drawn together, as a column. Lengths are read before what they
//! count, so by then it is known how many values there are, and what each may be.

use crate::grammar::{BlockId, BlockKind, Collection, Ending, Expr, FILE, FieldId, Grammar, Int};
use crate::grammar::{
    Interval, Kind, Op, Relation, Rule, Scope, Slot, Step, Sum, System, Test, Text,
};

#[derive(Debug)]
pub struct Plan<'a> {
    pub grammar: &'a Grammar,
    pub header: Vec<Column<'a>>,
    pub case: Vec<Column<'a>>,
    /// The range of each slot before any is drawn.
    pub start: Vec<Interval>,
    /// The slots that each row of each block takes from the tape.
    pub reads: Vec<Vec<Slot>>,
    /// Whether each slot decides how much there is to write.
    pub is_size: Vec<bool>,
    /// For each total over the cases, the sum's index and the rules on it.
    pub totals: Vec<(usize, Bearing<'a>)>,
    rules: Vec<&'a Rule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Numbers,
    /// The characters of a field whose lengths are drawn.
    Strings(FieldId),
    /// Not drawn but worked out, because later values depend on it.
    Sum(usize),
}

#[derive(Debug)]
pub struct Column<'a> {
    pub content: Content,
    /// The slots of a tuple are drawn together.
    pub members: Vec<Slot>,
    pub places: Vec<Place<'a>>,
    /// Those whose last member is drawn here.
    pub collections: Vec<&'a Collection>,
    /// If these are the lengths of strings that must differ, those strings and their collection.
    pub distinct_strings: Option<(&'a Text, &'a Collection)>,
    /// Which blocks must be entered to find the places, and which slots are drawn by then.
    pub entered: Vec<bool>,
    pub is_drawn: Vec<bool>,
}

/// A block in which a column has values. Only the lines of a `one of` give it several.
#[derive(Debug)]
pub struct Place<'a> {
    pub block: BlockId,
    pub bearing: Bearing<'a>,
    pub budgets: Vec<Budget<'a>>,
    /// The slots that must be remembered in order to narrow here again.
    pub known: Vec<Slot>,
    /// Whether all rows of one repeat have the same range.
    pub is_steady: bool,
}

/// The rules that bear on some slots.
#[derive(Debug)]
pub struct Bearing<'a> {
    pub system: System<'a>,
    pub known: Vec<Slot>,
    pub free: Vec<Slot>,
    /// Whether every value in the narrowed range is legal.
    pub is_exact: bool,
    /// Whether a rule may leave gaps in a range, as `!=` and `%` do.
    pub has_gaps: bool,
}

/// A sum that a column's values take part in.
#[derive(Debug)]
pub struct Budget<'a> {
    pub sum: usize,
    /// What one row adds, and what the rows of the case or line add up to.
    pub term: Slot,
    pub whole: Slot,
    pub bearing: Bearing<'a>,
    pub is_per_line: bool,
}

/// A column before its rules are found.
struct Entry {
    order: (usize, usize, usize),
    content: Content,
    members: Vec<Slot>,
    blocks: Vec<BlockId>,
}

fn has_ends(rule: &Rule, test: impl Fn(Slot) -> bool) -> bool {
    let Test::Compare(comparison) = &rule.test else { return false };
    let mut is_end =
        |part: &Expr| matches!(*part, Expr::Least(slot) | Expr::Most(slot) if test(slot));
    comparison.left.any(&mut is_end) || comparison.right.any(&mut is_end)
}

impl<'a> Plan<'a> {
    /// With `any_count`, the number of cases and the totals are free. One case alone still fits them.
    pub fn new(grammar: &'a Grammar, any_count: bool) -> Self {
        let mut start: Vec<Interval> = grammar.slots.iter().map(|slot| slot.range).collect();
        if any_count {
            start[grammar.case_count()] = Interval::from(0);
        }
        let is_settled = |rule: &Rule| match (&rule.test, &rule.test.slots()[..]) {
            (Test::Compare(comparison), &[slot]) => {
                comparison.range_on(slot).is_some_and(|(relation, bound)| {
                    bound.constant().is_some_and(|it| {
                        relation.allows(Interval::only(it)).intersect(start[slot]) == start[slot]
                    })
                })
            }
            (_, slots) => slots.is_empty(),
        };
        let rules = grammar
            .rules
            .iter()
            .filter(|rule| !(is_settled(rule) || any_count && rule.is_about_count))
            .collect();
        let (header, case, totals) = Default::default();
        let (reads, is_size) = (vec![Vec::new(); grammar.blocks.len()], sizes(grammar));
        let mut plan = Self { grammar, header, case, start, reads, is_size, totals, rules };

        let mut is_drawn = vec![false; grammar.slots.len()];
        for entry in plan.entries() {
            let column = plan.column(&entry, &is_drawn);
            for &member in &entry.members {
                is_drawn[member] = true;
                entry.blocks.iter().for_each(|&block| plan.reads[block].push(member));
            }
            if grammar.encloses(grammar.cases, entry.blocks[0]) {
                &mut plan.case
            } else {
                &mut plan.header
            }
            .push(column);
        }
        for (index, sum) in grammar.sums.iter().enumerate() {
            if let Some(each) =
                sum.part(grammar.cases).filter(|&each| each != sum.slot && !any_count)
            {
                plan.totals.push((index, plan.bearing(FILE, &[sum.slot, each], &is_drawn)));
            }
        }
        plan
    }

    fn entries(&self) -> Vec<Entry> {
        let (grammar, mut entries) = (self.grammar, Vec::new());
        let mut add = |order, content, members, blocks| {
            entries.push(Entry { order, content, members, blocks })
        };
        for (step, instruction) in grammar.steps.iter().enumerate() {
            match *instruction {
                Step::OneOf { choice, .. } => add(
                    (step, 0, step),
                    Content::Numbers,
                    vec![choice],
                    vec![grammar.block_at(step)],
                ),
                Step::Repeat(block)
                    if block == grammar.cases
                        && matches!(grammar.ending, Ending::Closing { .. } | Ending::EndOfFile) =>
                {
                    add((step, 0, step), Content::Numbers, vec![grammar.case_count()], vec![FILE]);
                }
                _ => {}
            }
        }
        for (index, field) in grammar.fields.iter().enumerate() {
            let steps: Vec<usize> = (0..grammar.steps.len())
                .filter(|&step| grammar.field_at(step) == Some(index))
                .collect();
            let blocks: Vec<BlockId> = steps.iter().map(|&step| grammar.block_at(step)).collect();
            // In a `one of`, every line's single values come before any line's arrays.
            let line = grammar
                .outward(blocks[0])
                .find(|&it| matches!(grammar.blocks[it].kind, BlockKind::Line { .. }));
            let order = line.map_or((steps[0], 0, steps[0]), |line| {
                let one_of = (0..steps[0])
                    .rfind(|&step| grammar.block_at(step) == grammar.blocks[line].parent);
                let depth = blocks.iter().map(|&block| grammar.outward(block).count()).max();
                (one_of.unwrap_or(0), depth.unwrap_or(0), steps[0])
            });
            let fingerprint =
                if let Kind::Text(text) = &field.kind { Some(text.fingerprint) } else { None };
            for slot in field.slots().into_iter().filter(|&slot| Some(Some(slot)) != fingerprint) {
                add(order, Content::Numbers, vec![slot], blocks.clone());
            }
            if let Some(fingerprint) = fingerprint {
                add(order, Content::Strings(index), fingerprint.into_iter().collect(), blocks);
            }
        }
        for (index, sum) in grammar.sums.iter().enumerate() {
            let ends = grammar
                .rules
                .iter()
                .filter(|rule| matches!(rule.test, Test::CloseSum(it) if it == index));
            let (steps, blocks): (Vec<_>, Vec<_>) =
                ends.map(|rule| (rule.step, grammar.block_at(rule.step))).unzip();
            let ties = |rule: &&Rule| {
                rule.test.slots().contains(&sum.slot)
                    && rule.test.slots().len() > 1
                    && !has_ends(rule, |_| true)
            };
            if let Some(&step) = steps.last().filter(|&&it| {
                it < grammar.blocks[grammar.cases].steps.end && self.rules.iter().any(ties)
            }) {
                add((step, 0, step), Content::Sum(index), vec![sum.slot], blocks);
            }
        }
        entries.sort_by_key(|entry| entry.order);
        for collection in &grammar.collections {
            let of = |entries: &[Entry], slot| {
                entries
                    .iter()
                    .position(|it| it.members.contains(slot) && it.content == Content::Numbers)
            };
            for pair in collection.members.windows(2) {
                if let (Some(a), Some(b)) = (of(&entries, &pair[0]), of(&entries, &pair[1]))
                    && a != b
                    && entries[a].blocks == entries[b].blocks
                {
                    let later = entries.remove(a.max(b));
                    entries[a.min(b)].members.extend(later.members);
                }
            }
        }
        entries
    }

    fn column(
        &self,
        Entry { content, members, blocks, .. }: &Entry,
        is_drawn: &[bool],
    ) -> Column<'a> {
        let grammar = self.grammar;
        let mut targets = blocks.clone();
        if let Content::Sum(sum) = *content {
            let terms = grammar
                .rules
                .iter()
                .filter(|rule| matches!(rule.test, Test::Add(it, _) if it == sum));
            targets.extend(terms.map(|rule| grammar.block_at(rule.step)));
        }
        let line_around = |block| {
            grammar
                .outward(block)
                .find(|&it| matches!(grammar.blocks[it].kind, BlockKind::Line { .. }))
        };
        let choice = |block| line_around(block).map(|line| grammar.blocks[line].kind.slots());
        let is_entered = |block: BlockId| {
            // The other lines of a `one of` take values of the names that they share.
            let is_beside = choice(block).is_some() && choice(block) == choice(blocks[0]);
            let is_counted = grammar.as_repeat(block).is_none_or(|it| {
                it.count.slots().iter().all(|&slot| is_drawn[slot] || self.is_index(slot))
            });
            targets.iter().any(|&target| grammar.encloses(block, target))
                || (is_beside && is_counted)
        };
        let is_here = |collection: &&Collection| {
            let has_same_rows = |slot: &Slot| {
                is_drawn[*slot]
                    && (0..self.reads.len())
                        .all(|it| self.reads[it].contains(slot) == blocks.contains(&it))
            };
            collection.members.iter().any(|slot| members.contains(slot))
                && collection
                    .members
                    .iter()
                    .all(|slot| members.contains(slot) || has_same_rows(slot))
        };
        Column {
            content: *content,
            members: members.clone(),
            places: blocks.iter().map(|&block| self.place(block, members, is_drawn)).collect(),
            collections: grammar.collections.iter().filter(is_here).collect(),
            distinct_strings: grammar.collections.iter().find_map(|collection| {
                let (field, text) = grammar.fingerprinted(collection.members[0])?;
                (collection.members.len() == 1 && *members == [field.slot])
                    .then_some((text, collection))
            }),
            entered: (0..grammar.blocks.len()).map(is_entered).collect(),
            is_drawn: is_drawn.to_vec(),
        }
    }

    pub fn is_index(&self, slot: Slot) -> bool {
        self.grammar
            .as_repeat(self.grammar.slots[slot].block)
            .is_some_and(|repeat| repeat.index == slot)
    }

    fn place(&self, block: BlockId, members: &[Slot], is_drawn: &[bool]) -> Place<'a> {
        let (grammar, bearing) = (self.grammar, self.bearing(block, members, is_drawn));
        let budget = |(index, sum): (usize, &Sum)| {
            let term = sum.part(block).filter(|term| bearing.free.contains(term))?;
            let is_home = |&it: &BlockId| it == grammar.cases || sum.part(it) == Some(sum.slot);
            let home = grammar.outward(block).find(is_home).filter(|&home| home != block)?;
            let whole = sum.part(home)?;
            Some(Budget {
                sum: index,
                term,
                whole,
                bearing: self.bearing(home, &[whole], is_drawn),
                is_per_line: sum.scope == Scope::Line,
            })
        };
        let budgets: Vec<Budget<'a>> = grammar.sums.iter().enumerate().filter_map(budget).collect();
        let mut known: Vec<Slot> = budgets
            .iter()
            .flat_map(|it| &it.bearing.known)
            .chain(&bearing.known)
            .copied()
            .collect();
        known.sort_unstable();
        known.dedup();
        let varies = |slot: &Slot| {
            self.reads[block].contains(slot)
                || (self.is_index(*slot) && grammar.slots[*slot].block == block)
        };
        Place { block, is_steady: !known.iter().any(varies), bearing, budgets, known }
    }

    /// The rules of `block` and the blocks in it that reach `targets` by way of slots not yet known.
    fn bearing(&self, block: BlockId, targets: &[Slot], is_drawn: &[bool]) -> Bearing<'a> {
        let grammar = self.grammar;
        let is_known = |slot: Slot| match self.is_index(slot) {
            true => grammar.encloses(grammar.slots[slot].block, block),
            false => {
                is_drawn[slot] && grammar.outward(block).any(|it| self.reads[it].contains(&slot))
            }
        };
        let reach = |rule: &Rule| {
            let between =
                grammar.outward(grammar.block_at(rule.step)).take_while(|&it| it != block);
            between
                .flat_map(|it| grammar.blocks[it].kind.slots())
                .chain(rule.test.slots())
                .filter(|&it| !is_known(it))
                .collect::<Vec<_>>()
        };
        // A rule on the ends of a whole column is not for a row that has just one of its values.
        let applies = |rule: &&Rule| {
            grammar.encloses(block, grammar.block_at(rule.step))
                && !has_ends(rule, |it| grammar.slots[it].block == block)
        };
        let mut others: Vec<(&Rule, Vec<Slot>)> =
            self.rules.iter().copied().filter(applies).map(|rule| (rule, reach(rule))).collect();
        let (mut free, mut rules) = (targets.to_vec(), Vec::new());
        while let Some(index) =
            others.iter().position(|(_, slots)| slots.iter().any(|slot| free.contains(slot)))
        {
            let (rule, slots) = others.remove(index);
            for slot in slots {
                free.extend((!free.contains(&slot)).then_some(slot));
            }
            rules.push(rule);
        }
        let is_plain_bound = |rule: &&Rule| match &rule.test {
            Test::Compare(comparison) if grammar.block_at(rule.step) == block => {
                targets.iter().any(|&target| {
                    comparison
                        .range_on(target)
                        .is_some_and(|(_, bound)| bound.slots().into_iter().all(is_known))
                })
            }
            _ => false,
        };
        let has_gaps = |rule: &&Rule| match &rule.test {
            Test::Compare(it) => {
                it.relation == Relation::Unequal
                    || [&it.left, &it.right].iter().any(|side| {
                        side.any(&mut |part| matches!(part, Expr::Binary(Op::Remainder, _)))
                    })
            }
            _ => true,
        };
        let (is_exact, has_gaps) = (
            rules.iter().all(is_plain_bound),
            rules.iter().filter(|it| it.test.slots().contains(&targets[0])).any(has_gaps),
        );
        let system = System::new(grammar, block, &rules);
        Bearing {
            known: system.slots.iter().copied().filter(|&slot| is_known(slot)).collect(),
            system,
            free,
            is_exact,
            has_gaps,
        }
    }

    /// The values that a slot is limited to, if a limit lists them.
    pub fn listed(&self, slot: Slot) -> Option<&'a [Int]> {
        let lists = self.rules.iter().filter_map(|rule| match &rule.test {
            Test::Among(of, values) if *of == slot => Some(&values[..]),
            _ => None,
        });
        lists.min_by_key(|values| values.len())
    }
}

fn sizes(grammar: &Grammar) -> Vec<bool> {
    let counts = (0..grammar.blocks.len())
        .filter_map(|block| grammar.as_repeat(block))
        .flat_map(|it| it.count.slots());
    let lengths = grammar
        .fields
        .iter()
        .filter(|it| matches!(&it.kind, Kind::Text(text) if text.words.is_none()))
        .map(|it| it.slot);
    let vertices = grammar
        .collections
        .iter()
        .flat_map(|it| it.vertices.iter().flatten())
        .flat_map(Expr::slots);
    let mut is_size = vec![false; grammar.slots.len()];
    let totals = grammar
        .sums
        .iter()
        .filter(|sum| sum.scope == Scope::File)
        .filter_map(|sum| sum.part(grammar.cases));
    counts.chain(lengths).chain(vertices).chain(totals).for_each(|slot| is_size[slot] = true);
    // So is the `m` of `len(row) == m`.
    for rule in &grammar.rules {
        if let Test::Compare(comparison) = &rule.test
            && comparison.relation == Relation::Equal
            && comparison.slots().iter().any(|&slot| is_size[slot])
        {
            comparison.slots().into_iter().for_each(|slot| is_size[slot] = true);
        }
    }
    is_size
}

impl Column<'_> {
    /// Whether a collection starts afresh on each line.
    pub fn is_per_line(&self) -> bool {
        self.collections.iter().any(|collection| collection.scope == Scope::Line)
    }
}
