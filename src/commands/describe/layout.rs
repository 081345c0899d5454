//! A layout, whole or with gaps that the search has yet to fill.

use std::ops::Range;
use std::rc::Rc;

/// A place for a value, numbered in the order in which the search made it.
pub type Field = usize;
pub type BlockId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Constant(i64),
    /// `times * field + plus`
    Linear {
        times: i64,
        field: Field,
        plus: i64,
    },
    /// `2^(field + shift) + plus`
    Power {
        field: Field,
        shift: i64,
        plus: i64,
    },
    Product(Field, Field),
    Sum(Field, Field),
    /// `from - i + plus` in row i of a `repeat` or, without `from`, `i + plus`. Only a statement says so.
    Triangle {
        from: Option<Field>,
        plus: i64,
    },
}

impl Length {
    pub fn of(field: Field) -> Self {
        Self::Linear { times: 1, field, plus: 0 }
    }

    /// `None` if it is negative or needs a value that is no count.
    pub fn value(self, values: &[Option<i64>]) -> Option<u64> {
        self.value_in_row(values, 1)
    }

    pub fn value_in_row(self, values: &[Option<i64>], row: i64) -> Option<u64> {
        let count = |field: Field| values[field].filter(|it| (0..1 << 40).contains(it));
        let length = match self {
            Self::Constant(length) => length,
            Self::Linear { times, field, plus } => times * count(field)? + plus,
            Self::Power { field, shift, plus } => {
                (1 << Some(count(field)? + shift).filter(|it| (0..40).contains(it))?) + plus
            }
            Self::Product(a, b) => count(a)?.checked_mul(count(b)?)?,
            Self::Sum(a, b) => count(a)? + count(b)?,
            Self::Triangle { from: Some(field), plus } => count(field)? - row + plus,
            Self::Triangle { from: None, plus } => row + plus,
        };
        length.try_into().ok()
    }

    pub fn uses(self, wanted: Field) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::Linear { field, .. } | Self::Power { field, .. } => field == wanted,
            Self::Product(a, b) | Self::Sum(a, b) => a == wanted || b == wanted,
            Self::Triangle { from, .. } => from == Some(wanted),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutItem {
    Value(Field),
    /// So many tuples of these fields.
    Array(Range<Field>, Length),
    /// The rest of the line.
    Text(Field),
}

impl LayoutItem {
    pub fn fields(&self) -> Range<Field> {
        match self {
            Self::Value(field) | Self::Text(field) => *field..field + 1,
            Self::Array(fields, _) => fields.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Looping {
    Repeat(Length),
    Cases(Field),
    CasesUntil(Rc<str>),
    CasesUntilEnd,
}

impl Looping {
    pub fn length(&self) -> Option<Length> {
        match *self {
            Self::Repeat(length) => Some(length),
            Self::Cases(field) => Some(Length::of(field)),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutEntry {
    Line(Rc<[LayoutItem]>),
    /// Each line's first word, and its values.
    OneOf(Vec<(Rc<str>, Range<Field>)>),
    Loop(Looping, BlockId),
}

impl LayoutEntry {
    pub fn items(&self) -> &[LayoutItem] {
        if let Self::Line(items) = self { items } else { &[] }
    }

    pub fn uses_row(&self) -> bool {
        self.lengths().any(|it| matches!(it, Length::Triangle { .. }))
    }

    /// The fields that later entries of the block can use.
    pub fn single_values(&self) -> impl Iterator<Item = Field> {
        self.items()
            .iter()
            .filter_map(|it| if let LayoutItem::Value(it) = it { Some(*it) } else { None })
    }

    pub fn lengths(&self) -> impl Iterator<Item = Length> {
        let of_array =
            |it: &LayoutItem| if let LayoutItem::Array(_, it) = it { Some(*it) } else { None };
        let of_loop = if let Self::Loop(passes, _) = self { passes.length() } else { None };
        self.items().iter().filter_map(of_array).chain(of_loop)
    }
}

#[derive(Clone, Debug, Default)]
pub struct LayoutBlock {
    pub entries: Vec<LayoutEntry>,
    pub is_closed: bool,
}

#[derive(Clone, Debug)]
pub struct Layout {
    /// The first is the whole file.
    pub blocks: Vec<Rc<LayoutBlock>>,
    pub fields: usize,
    pub skips_blanks: bool,
}

impl Layout {
    pub fn empty(skips_blanks: bool) -> Self {
        Self { blocks: vec![Rc::default()], fields: 0, skips_blanks }
    }

    /// How the cases end and their block, unless the file is one case.
    pub fn cases(&self) -> Option<(&Looping, BlockId)> {
        match self.blocks[0].entries.last()? {
            LayoutEntry::Loop(passes, body) if !matches!(passes, Looping::Repeat(_)) => {
                Some((passes, *body))
            }
            _ => None,
        }
    }

    /// The entries of one case.
    pub fn case(&self) -> &[LayoutEntry] {
        &self.blocks[self.cases().map_or(0, |it| it.1)].entries
    }

    pub fn is_count_of_cases(&self, field: Field) -> bool {
        matches!(self.cases(), Some((Looping::Cases(count), _)) if *count == field)
    }

    pub fn is_length(&self, field: Field) -> bool {
        let entries = self.blocks.iter().flat_map(|block| &block.entries);
        entries.flat_map(LayoutEntry::lengths).any(|length| length.uses(field))
    }

    /// Every field, in the order of the text.
    pub fn places(&self) -> Vec<FieldPlace> {
        let mut places = Vec::new();
        self.add_places(0, None, Vec::new(), &mut places);
        places
    }

    fn add_places(
        &self,
        block: BlockId,
        repeat: Option<Length>,
        mut reach: Vec<Field>,
        places: &mut Vec<FieldPlace>,
    ) {
        for entry in &self.blocks[block].entries {
            let mut add = |fields: Range<Field>, first, array, reach: &[Field]| {
                for field in fields {
                    places.push(FieldPlace { field, first, array, repeat, reach: reach.to_vec() });
                }
            };
            match entry {
                LayoutEntry::Line(items) => items.iter().for_each(|item| {
                    let array = if let LayoutItem::Array(_, it) = item { Some(*it) } else { None };
                    add(item.fields(), items[0].fields().start, array, &reach);
                    reach.extend(if let LayoutItem::Value(it) = item { Some(*it) } else { None });
                }),
                LayoutEntry::OneOf(lines) => {
                    lines.iter().for_each(|it| add(it.1.clone(), it.1.start, None, &reach))
                }
                LayoutEntry::Loop(passes, body) => {
                    let repeat = if let Looping::Repeat(it) = passes { Some(*it) } else { None };
                    self.add_places(*body, repeat, reach.clone(), places);
                }
            }
        }
    }
}

/// Where a field stands.
#[derive(Clone, Debug)]
pub struct FieldPlace {
    pub field: Field,
    /// The first field of its line.
    pub first: Field,
    pub array: Option<Length>,
    /// The innermost `repeat` around it.
    pub repeat: Option<Length>,
    /// The single values that a limit on it can use.
    pub reach: Vec<Field>,
}

impl FieldPlace {
    /// How many fields come before it on its line.
    pub fn column(&self) -> usize {
        self.field - self.first
    }

    pub fn is_single(&self) -> bool {
        self.array.or(self.repeat).is_none()
    }
}
