//! Puts a grammar together step by step, and finds the shapes that allow bulk reading.

use super::{
    Block, BlockId, BlockKind, Ending, Expr, FILE, Field, FieldId, Flat, Grammar, Interval,
};
use super::{Item, Literal, Repeat, RepeatKind, Slot, SlotInfo, Step, Stride, ValueKind};

impl Grammar {
    pub fn add_slot(&mut self, name: String, block: BlockId, own: Interval) -> Slot {
        self.slots.push(SlotInfo { name, block, scale: 0, own, range: own });
        self.slots.len() - 1
    }
}

/// A grammar under construction. It needs one call of [`open_cases`](Self::open_cases).
#[derive(Debug)]
pub struct Builder {
    pub grammar: Grammar,
    /// The block that the next step goes into.
    pub block: BlockId,
}

impl Default for Builder {
    fn default() -> Self {
        let grammar = Grammar {
            steps: Vec::new(),
            step_blocks: Vec::new(),
            blocks: vec![Block { parent: FILE, kind: BlockKind::File, steps: 0..0 }],
            fields: Vec::new(),
            slots: Vec::new(),
            cases: FILE,
            ending: Ending::Single,
            stride: None,
            limits: Vec::new(),
            rules: Vec::new(),
            sums: Vec::new(),
            collections: Vec::new(),
            stores: Vec::new(),
            compared_words: Vec::new(),
        };
        Self { grammar, block: FILE }
    }
}

impl Builder {
    /// Appends a step, and returns its index.
    pub fn push(&mut self, step: Step) -> usize {
        self.grammar.steps.push(step);
        self.grammar.step_blocks.push(self.block);
        self.grammar.steps.len() - 1
    }

    /// Declares an integer field. The caller may change its kind before it is read.
    pub fn add_field(&mut self, name: &str) -> FieldId {
        let slot = self.grammar.add_slot(name.to_owned(), self.block, Interval::ALL);
        self.grammar.fields.push(Field { name: name.to_owned(), slot, kind: ValueKind::Integer });
        self.grammar.fields.len() - 1
    }

    /// Reads an item, which `joint` joins to the next.
    pub fn read(&mut self, item: Item, joint: Option<u8>) {
        let is_joined =
            matches!(self.grammar.steps.last(), Some(Step::Item { joint: Some(_), .. }));
        let step = match item {
            Item::Field(field) if !is_joined && joint.is_none() => match self.grammar.fields[field]
            {
                Field { kind: ValueKind::Integer, slot, .. } => Step::Integer { field, slot },
                _ => Step::Item { item, joint },
            },
            _ => Step::Item { item, joint },
        };
        self.push(step);
    }

    /// Declares and reads an integer, and returns its slot.
    pub fn read_integer(&mut self, name: &str) -> Slot {
        let field = self.add_field(name);
        self.read(Item::Field(field), None);
        self.grammar.fields[field].slot
    }

    fn open(&mut self, kind: BlockKind) -> BlockId {
        let start = self.grammar.steps.len();
        self.grammar.blocks.push(Block { parent: self.block, kind, steps: start..start });
        self.block = self.grammar.blocks.len() - 1;
        self.block
    }

    fn close(&mut self, target: usize) {
        let end = self.push(Step::Jump(target)) + 1;
        let block = &mut self.grammar.blocks[self.block];
        (block.steps.end, self.block) = (end, block.parent);
    }

    pub fn open_repeat(&mut self, count: Expr, text: &str, kind: RepeatKind) -> BlockId {
        let block = self.grammar.blocks.len();
        self.push(Step::Repeat(block));
        self.push(Step::Row(block));
        let rows = self.grammar.add_slot(text.to_owned(), self.block, Interval::from(0));
        let index = self.grammar.add_slot("index".to_owned(), block, Interval::from(1));
        let text = text.to_owned();
        self.open(BlockKind::Repeat(Repeat {
            count,
            text,
            rows,
            index,
            kind,
            flat: None,
            may_be_empty: false,
        }))
    }

    pub fn close_repeat(&mut self) {
        let block = self.block;
        self.close(self.grammar.blocks[block].steps.start - 1);
        let (grammar, mut steps) = (&self.grammar, self.grammar.blocks[block].steps.clone());
        let is_line = |step| {
            matches!(
                grammar.steps[step],
                Step::Integer { .. } | Step::Item { .. } | Step::LineEnd | Step::OneOf { .. }
            )
        };
        let may_be_empty = !steps.any(|step| grammar.block_at(step) == block && is_line(step));
        let found = flat(grammar, block);
        if let BlockKind::Repeat(repeat) = &mut self.grammar.blocks[block].kind {
            (repeat.flat, repeat.may_be_empty) = (found, may_be_empty);
        }
    }

    /// Starts a `one of` with so many lines, and returns its step.
    pub fn open_one_of(&mut self, lines: usize) -> usize {
        let numbers = Interval::new(0, lines as super::Int - 1);
        let choice = self.grammar.add_slot("one of".to_owned(), self.block, numbers);
        self.push(Step::OneOf { choice, lines: Vec::new() })
    }

    /// Starts the line of a `one of` that is known by `first`. It must still read that word.
    pub fn open_line(&mut self, one_of: usize, first: Literal) {
        let block = self.grammar.blocks.len();
        if let Step::OneOf { choice, lines } = &mut self.grammar.steps[one_of] {
            let kind = BlockKind::Line { choice: *choice, number: lines.len() as super::Int };
            lines.push((first, block));
            self.open(kind);
        }
    }

    /// Ends a line of a `one of`, and leads it and the lines before it on to the next step.
    pub fn close_line(&mut self, one_of: usize) {
        self.close(0);
        let Grammar { steps, blocks, .. } = &mut self.grammar;
        let exit = steps.len();
        let (before, after) = steps.split_at_mut(one_of + 1);
        if let Step::OneOf { lines, .. } = &before[one_of] {
            for (_, block) in lines {
                after[blocks[*block].steps.end - 2 - one_of] = Step::Jump(exit);
            }
        }
    }

    pub fn open_cases(&mut self, ending: Ending) {
        let (count, text) = match ending {
            Ending::Single => (Expr::Constant(1), "cases".to_owned()),
            Ending::Counted(slot) => (Expr::Slot(slot), self.grammar.slots[slot].name.clone()),
            // This is the repeat's own `rows`, the next slot to be made.
            _ => (Expr::Slot(self.grammar.slots.len()), "cases".to_owned()),
        };
        self.grammar.cases = self.open_repeat(count, &text, RepeatKind::Lines);
        self.grammar.ending = ending;
    }

    /// Ends the cases and the file.
    pub fn finish(mut self) -> Grammar {
        self.close_repeat();
        if let Ending::Closing { words, .. } = &self.grammar.ending {
            words.clone().into_iter().for_each(|word| self.read(Item::Literal(word), None));
            self.push(Step::LineEnd);
        }
        self.push(Step::Mark);
        self.grammar.blocks[FILE].steps.end = self.push(Step::End) + 1;
        self.grammar.stride = stride(&self.grammar);
        self.grammar
    }
}

/// How many tokens a step starts, if that is always the same and it enters no block.
fn tokens_in(grammar: &Grammar, step: usize) -> Option<usize> {
    let kind = grammar.field_at(step).map(|field| &grammar.fields[field].kind);
    match (&grammar.steps[step], kind) {
        (_, Some(ValueKind::Text(text))) if text.runs_to_line_end => None,
        (Step::Integer { .. } | Step::Item { joint: None, .. }, _) => Some(1),
        (Step::Item { .. } | Step::LineEnd | Step::Mark, _) => Some(0),
        _ => None,
    }
}

fn flat(grammar: &Grammar, block: BlockId) -> Option<Flat> {
    let mut flat = Flat { width: 0, line_ends: Vec::new(), integers: Some(Vec::new()) };
    let steps = &grammar.blocks[block].steps;
    for step in steps.start..steps.end - 1 {
        flat.width += tokens_in(grammar, step)?;
        match grammar.steps[step] {
            Step::Integer { slot, .. } => flat.integers.iter_mut().for_each(|all| all.push(slot)),
            Step::LineEnd if flat.line_ends.last().unwrap_or(&0) == &flat.width => return None,
            Step::LineEnd => flat.line_ends.push(flat.width),
            _ => flat.integers = None,
        }
    }
    Some(flat)
}

fn stride(grammar: &Grammar) -> Option<Stride> {
    let mut children = grammar.children(grammar.cases);
    let (Some(child), None) = (children.next(), children.next()) else { return None };
    let repeat = grammar.as_repeat(child)?;
    let (slot, offset) = repeat.count.as_offset()?;
    let (case, inner) = (&grammar.case_steps(), &grammar.blocks[child].steps);
    let (mut fixed, mut place) = (0, None);
    for step in (case.start..inner.start - 2).chain(inner.end..case.end - 1) {
        if matches!(grammar.steps[step], Step::Integer { slot: read, .. } if read == slot) {
            place = Some(fixed);
        }
        fixed += tokens_in(grammar, step)?;
    }
    let offset = i32::try_from(offset).ok()?.into();
    Some(Stride { fixed, width: repeat.flat.as_ref()?.width, place: place?, offset })
}
