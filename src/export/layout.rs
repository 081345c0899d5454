//! A grammar's steps, as the loops and branches that they were compiled from.

use std::ops::Range;

use super::code::{Code, Joint};
use super::expressions::may_be_undecided;
use super::function::{Function, Holder};
use super::spelling;
use super::support::Part;
use crate::grammar::{BlockId, Condition, Ending, Expr, Item, Literal, Relation, Repeat, Step};
use crate::grammar::{RepeatKind, wording};

impl<'g> Function<'g> {
    /// Writes the steps of one block, with the blocks within it.
    pub fn steps(&mut self, steps: Range<usize>) {
        let mut step = steps.start;
        while step < steps.end {
            step = self.step(step);
        }
    }

    /// Writes a step, or the whole block that it starts. Returns the step after that.
    fn step(&mut self, step: usize) -> usize {
        let grammar = self.grammar;
        match &grammar.steps[step] {
            &Step::Integer { field, .. } => self.read_field(field, None),
            &Step::Item { item: Item::Field(field), joint } => self.read_field(field, joint),
            Step::Item { item: Item::Literal(word), joint } => self.read_word(word, *joint),
            Step::Size { field, width, stop } => self.read_size(*field, *width, stop.as_ref()),
            Step::LineEnd => self.body.push("read_line_end();"),
            Step::End => self.body.push("read_file_end();"),
            Step::OneOf { lines, .. } => return self.one_of(lines).unwrap_or(step + 1),
            &Step::Repeat(block) => {
                match self.as_branch(block) {
                    Some(condition) => return self.branch(block, condition),
                    None if block == grammar.cases => self.cases(),
                    None => self.repeat(block),
                }
                return grammar.blocks[block].steps.end;
            }
            Step::Row(_) | Step::Jump(_) | Step::Mark => {}
        }
        self.check(step);
        step + 1
    }

    fn block(&mut self, block: BlockId) {
        self.steps(self.grammar.blocks[block].steps.clone());
    }

    fn one_of(&mut self, lines: &[(Literal, BlockId)]) -> Option<usize> {
        let end = self.grammar.blocks[lines.last()?.1].steps.end;
        for (number, (word, block)) in lines.iter().enumerate() {
            let test = format!("if (is_next({}))", spelling::word(&word.text));
            if number == 0 {
                self.body.open(test)
            } else {
                self.body.reopen(format!("else {test}"))
            }
            self.block(*block);
        }
        let words = Vec::from_iter(lines.iter().map(|line| &*line.0.text)).join(", ");
        self.body.reopen("else");
        let expected = spelling::message(&format!("one of {words}"));
        self.body.push(format_args!("refuse(input.at, {expected});"));
        self.body.close();
        Some(end)
    }

    /// The condition of a block that is an `if` or an `else`.
    fn as_branch(&self, block: BlockId) -> Option<&'g Condition> {
        match self.grammar.repeat(block) {
            Repeat { kind: RepeatKind::Branch, count: Expr::Holds(condition), .. } => {
                Some(condition)
            }
            _ => None,
        }
    }

    /// Writes an `if` and its `else`, and returns the step after them.
    fn branch(&mut self, block: BlockId, condition: &Condition) -> usize {
        let (grammar, opposite) = (self.grammar, condition.clone().negated());
        let holds = self.condition(condition);
        if may_be_undecided(condition) {
            let either = Code::join(Joint::Or, [holds.clone(), self.condition(&opposite)]);
            let limit = format!("{} can be computed", grammar.repeat(block).text);
            self.body.require(&either, &spelling::message(&limit));
        }
        self.body.open(format_args!("if ({holds})"));
        self.block(block);
        let mut end = grammar.blocks[block].steps.end;
        // Limits that are checked between the two keep them apart.
        let is_idle = matches!(grammar.steps[end], Step::Mark) && self.rules[end].is_empty();
        if let Step::Repeat(other) = grammar.steps[end + usize::from(is_idle)]
            && self.as_branch(other) == Some(&opposite)
        {
            self.body.reopen("else");
            self.block(other);
            end = grammar.blocks[other].steps.end;
        }
        self.body.close();
        end
    }

    fn cases(&mut self) {
        let grammar = self.grammar;
        let goes_on = match &grammar.ending {
            Ending::Single => {
                self.check(grammar.case_steps().start - 1);
                return self.block(grammar.cases);
            }
            Ending::Counted(_) => return self.repeat(grammar.cases),
            Ending::EndOfFile => "!is_file_over()".to_owned(),
            Ending::Closing { .. } => {
                let line = spelling::word(wording::closing_line(grammar).trim_end());
                let kind = (Part::Closing, "ClosingLine");
                format!("!{}.is_next()", self.helper("closing line", kind, &format!("({line})")))
            }
        };
        let count = self.slot(grammar.case_count());
        self.body.open(format_args!("while ({goes_on})"));
        self.body.push(format_args!("++{count};"));
        self.row(grammar.cases);
    }

    fn repeat(&mut self, block: BlockId) {
        let repeat = self.grammar.repeat(block);
        if !self.is_count_checked(block) {
            let zero = Expr::Constant(0);
            let holds =
                self.condition(&Condition::compare(zero, Relation::AtMost, repeat.count.clone()));
            self.body.require(&holds, &spelling::message(&format!("0 <= {}", repeat.text)));
        }
        let (count, row) = (self.expression(&repeat.count), self.row_name(block));
        let heading = match repeat.count {
            Expr::Constant(_) | Expr::Slot(_) => format!("Int {row} = 1; {row} <= {count}"),
            _ => {
                let last = self.local("last");
                format!("Int {row} = 1, {last} = {count}; {row} <= {last}")
            }
        };
        self.body.open(format_args!("for ({heading}; ++{row})"));
        self.row(block);
    }

    /// Whether a repeat's count is sure to be 0 or more by the time that it starts.
    fn is_count_checked(&self, block: BlockId) -> bool {
        let grammar = self.grammar;
        let slot = match grammar.repeat(block).count {
            Expr::Slot(slot) => slot,
            ref count => return count.constant().is_some_and(|it| it >= 0),
        };
        let mut earlier = (0..grammar.blocks[block].steps.start - 2)
            .filter(|&step| grammar.encloses(grammar.block_at(step), block));
        grammar.is_index(slot)
            || earlier.any(|step| {
                let mut ranges = self.rules[step].iter().filter_map(|it| it.test.fixed_range(slot));
                ranges.any(|range| range.min >= 0)
                    || matches!(grammar.steps[step], Step::Size { field, .. } if grammar.fields[field].slot == slot)
            })
    }

    /// A name that each block may declare for itself.
    fn local(&mut self, subject: &str) -> String {
        self.variable(Holder::Helper(subject.to_owned()), subject, |_| String::new())
    }

    fn row_name(&mut self, block: BlockId) -> String {
        let (grammar, index) = (self.grammar, self.grammar.repeat(block).index);
        let name = match &*grammar.slots[index].name {
            _ if block == grammar.cases => self.local("case number"),
            "index" => {
                let depth = grammar.repeats_around(block).count() - 1;
                self.variable(Holder::Row(depth), ["i", "j", "k"][depth % 3], |_| String::new())
            }
            own => self.names.keep(own),
        };
        self.variables.insert(Holder::Slot(index), name.clone());
        name
    }

    /// Writes the body of a loop that is open, and closes it.
    fn row(&mut self, block: BlockId) {
        let (grammar, repeat) = (self.grammar, self.grammar.repeat(block));
        let start = repeat.may_be_empty.then(|| self.local("row start"));
        if let Some(start) = &start {
            self.body.push(format_args!("const auto {start} = input.position();"));
        }
        self.check(grammar.blocks[block].steps.start - 1);
        self.block(block);
        if let Some(start) = start {
            let rows = self.helper("empty rows", (Part::EmptyRows, "EmptyRows"), "");
            self.body.push(match grammar.are_empty_rows_alike(block) {
                true => format!("if ({rows}.note({start})) break;"),
                false => format!("{rows}.note({start});"),
            });
        }
        self.body.close();
    }
}
