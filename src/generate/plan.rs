//! All that can be worked out about drawing a grammar's values before any is drawn.

use super::constraints::Constraints;
use super::draw::MAX_BYTES;
use super::order::{Content, Entry, entries};
use super::sizes::{Scale, Sizes};
use crate::grammar::{BlockId, Collection, FILE, Gathered, Grammar, Int, Interval, Rule};
use crate::grammar::{Expr, Lookup, Question, Scope, Slot, Sum, Test, Text};

#[derive(Debug)]
pub struct Plan<'a> {
    pub grammar: &'a Grammar,
    pub header: Vec<Column<'a>>,
    pub case: Vec<Column<'a>>,
    /// The range of each slot before any is drawn.
    pub start: Vec<Interval>,
    /// The slots that each row of each block takes from the tape.
    pub reads: Vec<Vec<Slot>>,
    pub sizes: Sizes,
    pub scale: Scale,
    /// The most that one case may take on the tape.
    pub most_bytes: u64,
    /// For each total over the cases, the sum's index and the rules on it.
    pub totals: Vec<(usize, Constraints<'a>)>,
    /// The slot of each `min(a)` or `max(a)`, and the slot of its term.
    extremes: Vec<(Slot, Slot)>,
    rules: Vec<&'a Rule>,
}

#[derive(Debug)]
pub struct Column<'a> {
    pub content: Content,
    /// The slots of a tuple are drawn together.
    pub members: Vec<Slot>,
    pub occurrences: Vec<Occurrence<'a>>,
    /// Those whose last member is drawn here.
    pub collections: Vec<&'a Collection>,
    /// If these are the lengths of strings that must differ, those strings and their collection.
    pub distinct_strings: Option<(&'a Text, &'a Collection)>,
    /// Which blocks must be entered to find the occurrences, and which slots are drawn by then.
    pub entered: Vec<bool>,
    pub is_drawn: Vec<bool>,
    /// The stores that its values go into.
    pub stores: Vec<usize>,
    /// Each member whose value in the row before is asked for, and the slot for the answer.
    pub previous: Vec<(usize, Slot)>,
    /// The lookups for the least or the greatest of a term that it has a part in.
    pub extremes: Vec<&'a Lookup>,
    /// Whether these are strings whose lengths and counts are known for sure only once they are drawn.
    pub is_measured_again: bool,
}

/// A block in which a column has values. Only the lines of a `one of` give it several.
#[derive(Debug)]
pub struct Occurrence<'a> {
    pub block: BlockId,
    pub constraints: Constraints<'a>,
    pub sum_parts: Vec<SumPart<'a>>,
    /// The slots that must be remembered in order to narrow here again.
    pub known: Vec<Slot>,
    /// Whether all rows of one repeat have the same range.
    pub is_steady: bool,
    /// The lookups here whose `count` is known, each with its step.
    pub lookups: Vec<(usize, &'a Lookup)>,
}

/// A sum that a column's values take part in.
#[derive(Debug)]
pub struct SumPart<'a> {
    pub sum: usize,
    /// What one row adds, and what the rows of the case or line add up to.
    pub term: Slot,
    pub whole: Slot,
    pub constraints: Constraints<'a>,
    pub is_per_line: bool,
}

impl<'a> Plan<'a> {
    /// With `any_count`, the number of cases and the totals are free. One case alone still fits them.
    pub fn new(grammar: &'a Grammar, any_count: bool, scale: Scale) -> Self {
        let mut start: Vec<Interval> = grammar.slots.iter().map(|slot| slot.range).collect();
        if any_count {
            start[grammar.case_count()] = Interval::from(0);
        }
        // Limits on `min(a)` and `max(a)` are met even where `a` turns out to have no values.
        grammar
            .lookups()
            .filter(|it| it.is_extreme())
            .for_each(|it| start[it.count] = Interval::from(1));
        let is_needed =
            |rule: &&Rule| !(is_met_by(&start, &rule.test) || any_count && rule.is_about_count);
        let rules = grammar.rules.iter().filter(is_needed).collect();
        let (header, case, totals) = Default::default();
        let (reads, sizes) = (vec![Vec::new(); grammar.blocks.len()], Sizes::new(grammar));
        let most_bytes = MAX_BYTES;
        let extremes = grammar.lookups().filter(|it| it.is_extreme());
        let extremes = extremes.map(|it| (it.slot, grammar.stores[it.store].slot)).collect();
        let mut plan = Self {
            grammar,
            header,
            case,
            start,
            reads,
            sizes,
            scale,
            most_bytes,
            totals,
            extremes,
            rules,
        };

        for entry in entries(grammar, &plan.rules) {
            let column = plan.column(&entry);
            entry.blocks.iter().for_each(|&block| plan.reads[block].extend(&entry.members));
            match grammar.encloses(grammar.cases, entry.blocks[0]) {
                true => plan.case.push(column),
                false => plan.header.push(column),
            }
        }
        for (index, sum) in grammar.sums.iter().enumerate().filter(|_| !any_count) {
            if let Some(each) = sum.part(grammar.cases).filter(|&each| each != sum.slot) {
                plan.totals.push((index, plan.constraints(FILE, &[sum.slot, each])));
            }
        }
        plan
    }

    /// How many cases of the largest size the totals have room for, if there are totals.
    pub fn largest_cases(&self) -> Option<Int> {
        let filling = self.totals.iter().filter_map(|(_, constraints)| {
            let [total, each] = [0, 1].map(|target| self.start[constraints.free[target]].max);
            total.checked_div(each)
        });
        filling.min()
    }

    /// If a slot holds `min(a)` or `max(a)`, the slot of `a`.
    pub fn term_of(&self, slot: Slot) -> Option<Slot> {
        self.extremes.iter().find(|it| it.0 == slot).map(|it| it.1)
    }

    /// The blocks in which the columns planned so far have values of `slot`.
    fn blocks_of(&self, slot: Slot) -> Vec<BlockId> {
        (0..self.reads.len()).filter(|&block| self.reads[block].contains(&slot)).collect()
    }

    fn constraints(&self, block: BlockId, targets: &[Slot]) -> Constraints<'a> {
        let grammar = self.grammar;
        let is_counted = |lookup: &Lookup| {
            let source = grammar.stores[lookup.store].slot;
            !lookup.is_extreme()
                && grammar.slots[lookup.count].block == block
                && (targets.contains(&source) || !self.blocks_of(source).is_empty())
        };
        let is_known = |slot: Slot| match grammar.is_index(slot) {
            true => grammar.encloses(grammar.slots[slot].block, block),
            false if targets.contains(&slot) => false,
            false => {
                grammar.outward(block).any(|it| self.reads[it].contains(&slot))
                    || grammar.lookups().any(|it| it.count == slot && is_counted(it))
            }
        };
        Constraints::new(grammar, &self.rules, block, targets, is_known)
    }

    fn column(&self, entry: &Entry) -> Column<'a> {
        let (grammar, Entry { content, members, blocks, .. }) = (self.grammar, entry);
        let mut is_drawn = vec![false; grammar.slots.len()];
        self.reads.iter().flatten().for_each(|&slot| is_drawn[slot] = true);
        let ends_here = |collection: &&Collection| {
            let is_ready = |slot: &Slot| members.contains(slot) || self.blocks_of(*slot) == *blocks;
            collection.members.iter().any(|slot| members.contains(slot))
                && collection.members.iter().all(is_ready)
        };
        let with_these_lengths = |collection: &'a Collection| {
            let (field, text) = grammar.fingerprinted(collection.members[0])?;
            (collection.members.len() == 1 && *members == [field.slot])
                .then_some((text, collection))
        };
        let measures = self.measures_to_check(*content);
        let targets = measures.as_deref().unwrap_or(members);
        let occurrences: Vec<_> =
            blocks.iter().map(|&block| self.occurrence(block, targets)).collect();
        let member = |store: usize| members.iter().position(|&it| it == grammar.stores[store].slot);
        let previous = grammar
            .lookups()
            .filter(|it| it.question == Question::Back(Expr::Constant(1)) && it.latest.is_some());
        let has_term = |it: &&Lookup| {
            grammar.stores[it.store].value.slots().iter().any(|it| members.contains(it))
        };
        Column {
            content: *content,
            members: members.clone(),
            collections: grammar.collections.iter().filter(ends_here).collect(),
            distinct_strings: grammar.collections.iter().find_map(with_these_lengths),
            entered: self.blocks_to_enter(entry, &occurrences),
            occurrences,
            is_drawn,
            stores: (0..grammar.stores.len())
                .filter(|&it| grammar.stores[it].is_looked_into() && member(it).is_some())
                .collect(),
            previous: previous.filter_map(|it| Some((member(it.store)?, it.slot))).collect(),
            extremes: grammar.lookups().filter(|it| it.is_extreme()).filter(has_term).collect(),
            is_measured_again: measures.is_some(),
        }
    }

    /// All slots of a string that a pattern steers or that may be a copy of an earlier one.
    fn measures_to_check(&self, content: Content) -> Option<Vec<Slot>> {
        let Content::Strings(field) = content else { return None };
        let (grammar, field) = (self.grammar, &self.grammar.fields[field]);
        let text = field.kind.as_text()?;
        let is_steered = !text.required.is_empty() || !text.patterns.is_empty();
        let may_be_copy = text.fingerprint.is_some() && !grammar.stores.is_empty();
        (is_steered || may_be_copy).then(|| field.slots())
    }

    fn blocks_to_enter(
        &self,
        Entry { content, blocks, .. }: &Entry,
        occurrences: &[Occurrence<'a>],
    ) -> Vec<bool> {
        let (grammar, mut entered) = (self.grammar, vec![false; self.grammar.blocks.len()]);
        let mut waiting = blocks.clone();
        if let Content::Sum(sum) = *content {
            waiting.extend(grammar.sums[sum].terms.iter().map(|term| term.0));
        }
        let lookups = occurrences.iter().flat_map(|it| &it.lookups);
        waiting.extend(lookups.flat_map(|it| self.blocks_of(grammar.stores[it.1.store].slot)));
        while let Some(block) = waiting.pop() {
            if !std::mem::replace(&mut entered[block], true) {
                waiting.push(grammar.blocks[block].parent);
                // The other lines of a `one of` take values of the names that they share.
                waiting.extend(self.reads[block].iter().flat_map(|&slot| self.blocks_of(slot)));
            }
        }
        entered
    }

    fn occurrence(&self, block: BlockId, members: &[Slot]) -> Occurrence<'a> {
        let (grammar, own) = (self.grammar, self.constraints(block, members));
        let part = |(index, sum): (usize, &Sum)| {
            let term = sum.part(block).filter(|term| own.free.contains(term))?;
            let is_home = |&it: &BlockId| it == grammar.cases || sum.part(it) == Some(sum.slot);
            let home = grammar.outward(block).find(is_home).filter(|&home| home != block)?;
            let (whole, is_per_line) = (sum.part(home)?, sum.scope == Scope::Line);
            Some(SumPart {
                sum: index,
                term,
                whole,
                constraints: self.constraints(home, &[whole]),
                is_per_line,
            })
        };
        let sum_parts: Vec<SumPart<'a>> =
            grammar.sums.iter().enumerate().filter_map(part).collect();
        let mut known = own.known.clone();
        known.extend(sum_parts.iter().flat_map(|part| &part.constraints.known));
        let index = grammar.as_repeat(block).map(|repeat| repeat.index);
        let varies = |slot: &Slot| self.reads[block].contains(slot) || index == Some(*slot);
        let lookups = self.rules.iter().filter_map(|rule| match &rule.test {
            Test::LookUp(lookup) if own.known.contains(&lookup.count) => Some((rule.step, lookup)),
            _ => None,
        });
        let lookups: Vec<_> = lookups.collect();
        let grows =
            |(_, lookup): &(usize, &Lookup)| grammar.stores[lookup.store].blocks.contains(&block);
        Occurrence {
            block,
            is_steady: !known.iter().any(varies) && !lookups.iter().any(grows),
            lookups,
            constraints: own,
            sum_parts,
            known,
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

/// Whether a test has nothing to say of values that are in these ranges.
fn is_met_by(ranges: &[Interval], test: &Test) -> bool {
    let &[slot] = &test.slots()[..] else { return test.slots().is_empty() };
    test.fixed_range(slot).is_some_and(|allowed| allowed.intersect(ranges[slot]) == ranges[slot])
}

impl Column<'_> {
    pub fn occurrence_in(&self, block: BlockId) -> Option<usize> {
        self.occurrences.iter().position(|occurrence| occurrence.block == block)
    }

    /// Where each of `slots` is among the members, if all are there.
    pub fn positions(&self, slots: &[Slot]) -> Option<Vec<usize>> {
        slots.iter().map(|slot| self.members.iter().position(|member| member == slot)).collect()
    }

    /// Forgets what the collections that hold for each line have gathered.
    pub fn start_line(&self, gathered: &mut [Gathered]) {
        let both = gathered.iter_mut().zip(&self.collections);
        both.filter(|(_, it)| it.scope == Scope::Line).for_each(|(gathered, _)| gathered.clear());
    }

    /// Whether a collection starts afresh on each line.
    pub fn is_per_line(&self) -> bool {
        self.collections.iter().any(|collection| collection.scope == Scope::Line)
    }
}
