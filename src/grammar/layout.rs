//! The layout of a file as steps and the blocks that they form.

use std::ops::Range;

use super::{Collection, Expr, Field, FieldId, Int, Interval, Item, Literal, Rule, ValueKind};
use super::{Lookup, Slot, Store, Sum, Test, Text};
use crate::text::edge::Unit;

/// An index into [`Grammar::blocks`].
pub type BlockId = usize;

/// The outermost block. Its own values are the header.
pub const FILE: BlockId = 0;

/// The layout of a problem's input, and its limits.
#[derive(Clone, Debug)]
pub struct Grammar {
    pub steps: Vec<Step>,
    /// The innermost block of each step.
    pub step_blocks: Vec<BlockId>,
    pub blocks: Vec<Block>,
    pub fields: Vec<Field>,
    pub slots: Vec<SlotInfo>,
    /// The repeat whose rows are the cases. Every grammar has one.
    pub cases: BlockId,
    pub ending: Ending,
    /// How to get from one case to the next, if one number in it decides that.
    pub stride: Option<Stride>,

    /// Each as it was written.
    pub limits: Vec<String>,
    /// In the order in which they are checked.
    pub rules: Vec<Rule>,
    pub sums: Vec<Sum>,
    pub collections: Vec<Collection>,
    pub stores: Vec<Store>,
    /// The words whose fingerprints stand in its comparisons.
    pub compared_words: Vec<String>,
}

/// One instruction for reading or writing a file. Each leads to the next unless it says otherwise.
#[derive(Clone, Debug)]
pub enum Step {
    /// A token that is one integer.
    Integer {
        field: FieldId,
        slot: Slot,
    },
    /// Any other token or, if punctuation joins it to the next step, a part of one.
    Item {
        item: Item,
        joint: Option<u8>,
    },
    /// Looks ahead for how many rows of `width` tokens the line has, up to its end or to `stop`.
    /// The file does not write this field.
    Size {
        field: FieldId,
        width: usize,
        stop: Option<Literal>,
    },
    LineEnd,
    /// Works out how many rows this block has.
    Repeat(BlockId),
    /// Enters the block's next row, or leaves the block.
    Row(BlockId),
    /// Enters the line that starts with the next token.
    OneOf {
        choice: Slot,
        lines: Vec<(Literal, BlockId)>,
    },
    Jump(usize),
    /// A place for the limits that need all of a block's values.
    Mark,
    End,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub parent: BlockId,
    pub kind: BlockKind,
    /// The last of them jumps back or out.
    pub steps: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum BlockKind {
    File,
    Repeat(Repeat),
    /// The line of a `one of` for which the slot `choice` has this number.
    Line {
        choice: Slot,
        number: Int,
    },
}

impl BlockKind {
    /// The slots that decide how often the block is entered, and that number its rows.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::File => Vec::new(),
            Self::Repeat(repeat) => [repeat.count.slots(), vec![repeat.index]].concat(),
            Self::Line { choice, .. } => vec![*choice],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepeatKind {
    /// A `repeat`, or the cases.
    Lines,
    Array,
    /// The block of an `if` or an `else`, which has one row or none.
    Branch,
}

/// A block that comes as often as its count says.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub count: Expr,
    /// The count as it was written.
    pub text: String,
    /// Holds the count's value. Cases that run up to an end hold how many have begun.
    pub rows: Slot,
    /// Holds the number of the current row, from 1.
    pub index: Slot,
    pub kind: RepeatKind,
    pub flat: Option<Flat>,
    /// Whether a row has only further repeats, and so may be nothing at all.
    pub may_be_empty: bool,
}

impl Repeat {
    pub fn is_array(&self) -> bool {
        self.kind == RepeatKind::Array
    }
}

/// A row that is always the same number of tokens, so that many can be passed at once.
#[derive(Clone, Debug)]
pub struct Flat {
    pub width: usize,
    /// How many of the row's tokens come before each of its line ends.
    pub line_ends: Vec<usize>,
    /// The slot of each token, if all are integers.
    pub integers: Option<Vec<Slot>>,
}

/// A case of `fixed + width * (value + offset)` tokens, where the value is its token at `place`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    pub fixed: usize,
    pub width: usize,
    pub place: usize,
    pub offset: i64,
}

/// How the cases come to an end.
#[derive(Clone, Debug)]
pub enum Ending {
    /// The file is one case.
    Single,
    /// After as many as the header says in this slot.
    Counted(Slot),
    /// At these words. If a case may start with the same, they count only as a whole line.
    Closing {
        words: Vec<Literal>,
        needs_line: bool,
    },
    EndOfFile,
}

#[derive(Clone, Debug)]
pub struct SlotInfo {
    /// As limits write it.
    pub name: String,
    /// The innermost block around all places that set it.
    pub block: BlockId,
    /// The slot holds a real times ten to this power.
    pub scale: u32,
    /// What the limits on this slot alone allow.
    pub own: Interval,
    /// What all limits together allow, as far as narrowing can tell.
    pub range: Interval,
}

impl Grammar {
    /// # Panics
    ///
    /// If the block is no repeat.
    #[inline(always)]
    pub fn repeat(&self, block: BlockId) -> &Repeat {
        self.as_repeat(block).expect("the block repeats")
    }

    #[inline(always)]
    pub fn as_repeat(&self, block: BlockId) -> Option<&Repeat> {
        if let BlockKind::Repeat(repeat) = &self.blocks[block].kind { Some(repeat) } else { None }
    }

    /// The arrays and `repeat`s around `block` and itself, from the inside out to its case.
    pub fn repeats_around(&self, block: BlockId) -> impl Iterator<Item = (BlockId, &Repeat)> {
        let blocks = self.outward(block).filter(|&it| it != self.cases);
        let repeats = blocks.filter_map(|it| Some((it, self.as_repeat(it)?)));
        repeats.filter(|(_, repeat)| repeat.kind != RepeatKind::Branch)
    }

    pub fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        let rules = if self.stores.is_empty() { &[] } else { &self.rules[..] };
        rules.iter().filter_map(|rule| match &rule.test {
            Test::LookUp(lookup) => Some(lookup),
            _ => None,
        })
    }

    /// Whether a slot holds a store's answer.
    pub fn is_looked_up(&self, slot: Slot) -> bool {
        self.lookups().any(|lookup| lookup.slot == slot)
    }

    /// Whether the file has an array whose length only its line tells.
    pub fn has_lists(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Size { .. }))
    }

    /// Whether the layout has an `if`.
    pub fn has_branches(&self) -> bool {
        (0..self.blocks.len())
            .filter_map(|it| self.as_repeat(it))
            .any(|it| it.kind == RepeatKind::Branch)
    }

    /// Whether a row of `block` that is nothing at all shows that its later rows are too.
    pub fn are_empty_rows_alike(&self, block: BlockId) -> bool {
        let index = self.repeat(block).index;
        let mut repeats = (0..self.blocks.len()).filter_map(|it| self.as_repeat(it));
        block != self.cases && !repeats.any(|it| it.count.slots().contains(&index))
    }

    pub fn block_at(&self, step: usize) -> BlockId {
        self.step_blocks[step]
    }

    /// `block` and each block around it, out to the file.
    pub fn outward(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&it| (it != FILE).then(|| self.blocks[it].parent))
    }

    /// Whether `inner` is `outer` or lies within it.
    pub fn encloses(&self, outer: BlockId, inner: BlockId) -> bool {
        self.outward(inner).any(|block| block == outer)
    }

    pub fn children(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        (block + 1..self.blocks.len()).filter(move |&child| self.blocks[child].parent == block)
    }

    /// The field that a step reads, if it reads one.
    pub fn field_at(&self, step: usize) -> Option<FieldId> {
        match self.steps[step] {
            Step::Integer { field, .. }
            | Step::Size { field, .. }
            | Step::Item { item: Item::Field(field), .. } => Some(field),
            _ => None,
        }
    }

    /// The steps of one case. The two before them are the `Repeat` and the `Row` of the cases.
    #[inline(always)]
    pub fn case_steps(&self) -> Range<usize> {
        self.blocks[self.cases].steps.clone()
    }

    /// The step before the `Repeat` and the `Row` of a repeat that is not the cases.
    pub fn step_before(&self, block: BlockId) -> usize {
        self.blocks[block].steps.start - 3
    }

    /// The `Mark` that ends the file.
    pub fn last_mark(&self) -> usize {
        self.steps.len() - 2
    }

    /// The line of a `one of` that `block` is or lies in.
    pub fn line_around(&self, block: BlockId) -> Option<BlockId> {
        self.outward(block).find(|&it| matches!(self.blocks[it].kind, BlockKind::Line { .. }))
    }

    /// Whether a slot holds the number of a row.
    pub fn is_index(&self, slot: Slot) -> bool {
        self.as_repeat(self.slots[slot].block).is_some_and(|repeat| repeat.index == slot)
    }

    /// Whether a slot holds a real that the file has, even one with no decimals.
    pub fn is_real(&self, slot: Slot) -> bool {
        self.fields
            .iter()
            .any(|field| field.slot == slot && matches!(field.kind, ValueKind::Real { .. }))
    }

    /// Whether a slot holds a value of the file that may need more than 64 bits.
    pub fn is_wide(&self, slot: Slot) -> bool {
        let is_wide =
            |it: &ValueKind| matches!(it, ValueKind::WideInteger | ValueKind::Real { .. });
        self.fields.iter().any(|field| field.slot == slot && is_wide(&field.kind))
    }

    /// The slot for the number of cases.
    pub fn case_count(&self) -> Slot {
        if let Ending::Counted(slot) = self.ending { slot } else { self.repeat(self.cases).rows }
    }

    /// Whether a file does not say how many cases it has.
    pub fn is_uncounted(&self) -> bool {
        matches!(self.ending, Ending::Closing { .. } | Ending::EndOfFile)
    }

    /// The slots whose ranges a report shows: numbers, lengths, and a number of cases.
    pub fn measured_slots(&self) -> impl Iterator<Item = Slot> {
        let is_word =
            |it: &&Field| matches!(&it.kind, ValueKind::Text(text) if text.words.is_some());
        let fields = self.fields.iter().filter(move |it| !is_word(it)).map(|it| it.slot);
        self.is_uncounted().then(|| self.case_count()).into_iter().chain(fields)
    }

    /// What a reader must not cut.
    pub fn unit(&self) -> Unit {
        let unit = |field: &Field| match &field.kind {
            ValueKind::Text(text) if text.runs_to_line_end => Unit::Line,
            ValueKind::Text(_) => Unit::String,
            _ => Unit::Number,
        };
        let least = if self.has_lists() { Unit::Line } else { Unit::Number };
        self.fields.iter().map(unit).fold(least, Unit::max)
    }

    /// Whether a walk often needs the text of tokens, and not just their values.
    pub fn needs_text(&self) -> bool {
        let before_closing = &self.steps[..self.blocks[self.cases].steps.end];
        before_closing.iter().any(|step| matches!(step, Step::Item { .. } | Step::Size { .. }))
            || matches!(&self.ending, Ending::Closing { words, needs_line }
                if *needs_line || words.iter().any(|word| word.number.is_none()))
    }

    /// The string of which a slot holds something other than its length.
    pub fn string_in(&self, slot: Slot) -> Option<&Field> {
        let is_in = |it: &&Field| it.kind.as_text().is_some() && it.slots()[1..].contains(&slot);
        self.fields.iter().find(is_in)
    }

    /// The string that a slot is the fingerprint of.
    pub fn fingerprinted(&self, slot: Slot) -> Option<(&Field, &Text)> {
        self.fields.iter().find_map(|field| match &field.kind {
            ValueKind::Text(text) if text.fingerprint == Some(slot) => Some((field, text)),
            _ => None,
        })
    }
}
