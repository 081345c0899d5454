//! The lines of the `input` section.

use super::{Constraint, Formula, SourceLine, SourcePlace};

pub type InputBlock<'a> = Vec<SourceLine<'a, InputEntry<'a>>>;

#[derive(Clone, Debug, PartialEq)]
pub enum InputEntry<'a> {
    Blank,
    Line(Vec<InputItem<'a>>),
    /// `row` is the `i` of `repeat n as i`.
    Repeat {
        count: Formula<'a>,
        row: Option<(SourcePlace<'a>, &'a str)>,
        body: InputBlock<'a>,
    },
    OneOf(Vec<SourceLine<'a, Alternative<'a>>>),
    If {
        condition: Constraint<'a>,
        body: InputBlock<'a>,
    },
    /// Only straight after an `If`.
    Else(InputBlock<'a>),
    /// Only as the last entry of the section. `place` is that of `end`.
    Cases {
        place: SourcePlace<'a>,
        end: CasesEnd<'a>,
        body: InputBlock<'a>,
    },
}

impl<'a> InputEntry<'a> {
    /// The blocks under it.
    pub fn blocks(&self) -> Vec<&InputBlock<'a>> {
        match self {
            Self::Blank | Self::Line(_) => Vec::new(),
            Self::Repeat { body, .. }
            | Self::Cases { body, .. }
            | Self::If { body, .. }
            | Self::Else(body) => vec![body],
            Self::OneOf(lines) => lines.iter().map(|line| &line.content.body).collect(),
        }
    }

    /// The items of its line, or of the lines of a `one of`.
    pub fn items(&self) -> Vec<&InputItem<'a>> {
        match self {
            Self::Line(items) => items.iter().collect(),
            Self::OneOf(lines) => lines.iter().flat_map(|line| &line.content.items).collect(),
            _ => Vec::new(),
        }
    }
}

/// The entries of a block and of all blocks within it.
pub fn all_entries<'t, 'a>(block: &'t InputBlock<'a>) -> Vec<&'t InputEntry<'a>> {
    let with_inner = |line: &'t SourceLine<'a, InputEntry<'a>>| {
        [&line.content].into_iter().chain(line.content.blocks().into_iter().flat_map(all_entries))
    };
    block.iter().flat_map(with_inner).collect()
}

/// A line of a `one of`, and the block that follows it, which may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Alternative<'a> {
    pub items: Vec<InputItem<'a>>,
    pub body: InputBlock<'a>,
}

impl<'a> From<Vec<InputItem<'a>>> for Alternative<'a> {
    fn from(items: Vec<InputItem<'a>>) -> Self {
        Self { items, body: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CasesEnd<'a> {
    /// After as many as a name says.
    Count(Formula<'a>),
    ClosingLine(Vec<WrittenWord>),
    EndOfFile,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputItem<'a> {
    /// One value, or several that are joined.
    Token(Vec<TokenPart<'a>>),
    /// Items, and how often they come.
    Array(Vec<InputItem<'a>>, Formula<'a>),
    /// Items that come as often as the line has them.
    List(SourcePlace<'a>, Vec<InputItem<'a>>),
}

impl<'a> InputItem<'a> {
    /// Each name and word in it.
    pub fn parts(&self) -> Vec<&TokenPart<'a>> {
        match self {
            Self::Token(parts) => parts.iter().collect(),
            Self::Array(items, _) | Self::List(_, items) => {
                items.iter().flat_map(Self::parts).collect()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TokenPart<'a> {
    pub place: SourcePlace<'a>,
    pub atom: Atom<'a>,
    /// What follows each part but the last.
    pub joint: Option<char>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Atom<'a> {
    Name(&'a str),
    Word(WrittenWord),
}

#[derive(Clone, Debug, PartialEq)]
pub struct WrittenWord {
    pub text: String,
    pub is_quoted: bool,
}
