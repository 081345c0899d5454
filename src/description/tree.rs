//! The syntax tree. Two trees are equal if they say the same, wherever and however it is written.
//!
//! A node that is built, and not parsed, has the default place and no `text`.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::SourcePlace;
pub use crate::operators::{Op, Property, Relation};

/// The comment on a limit that comes from samples, and not from the statement.
pub const GUESS_MARK: &str = "# a guess";
/// What may join the values of one token.
pub const JOINTS: [char; 5] = ['-', '/', ':', ',', ';'];

#[derive(Clone, Debug, PartialEq)]
pub struct Description<'a> {
    pub input: Section<'a, InputEntry<'a>>,
    pub limits: Vec<Section<'a, Constraint<'a>>>,
    pub output: Option<Section<'a, OutputRule<'a>>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Section<'a, T> {
    /// It holds the group, if the section is `limits NAME:`.
    pub heading: SourceLine<'a, Option<&'a str>>,
    pub lines: Vec<SourceLine<'a, T>>,
    /// The comments after its last line.
    pub below: Vec<String>,
}

impl<'a, T> Section<'a, T> {
    pub fn new(lines: Vec<SourceLine<'a, T>>) -> Self {
        Self { heading: None.into(), lines, below: Vec::new() }
    }
}

/// What one line says, with its comments. Each of those starts with its `#`.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceLine<'a, T> {
    pub place: SourcePlace<'a>,
    pub above: Vec<String>,
    pub content: T,
    pub beside: Option<String>,
}

impl<T> From<T> for SourceLine<'_, T> {
    fn from(content: T) -> Self {
        Self { place: SourcePlace::default(), above: Vec::new(), content, beside: None }
    }
}

impl SourceLine<'_, Constraint<'_>> {
    pub fn is_guess(&self) -> bool {
        self.beside.as_ref().is_some_and(|comment| comment.starts_with(GUESS_MARK))
    }
}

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

/// One line of a `limits` section.
#[derive(Clone, Debug)]
pub struct Constraint<'a> {
    pub place: SourcePlace<'a>,
    pub text: &'a str,
    pub claim: Claim<'a>,
    pub is_per_line: bool,
}

impl PartialEq for Constraint<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.claim == other.claim && self.is_per_line == other.is_per_line
    }
}

impl<'a> From<Claim<'a>> for Constraint<'a> {
    fn from(claim: Claim<'a>) -> Self {
        Self { place: SourcePlace::default(), text: "", claim, is_per_line: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Claim<'a> {
    /// Lists of expressions, with a relation between each two.
    Chain(Vec<Vec<Formula<'a>>>, Vec<Relation>),
    Characters(Vec<Formula<'a>>, CharacterSet),
    Words(Vec<Formula<'a>>, Vec<WrittenWord>),
    /// Strings, and a regular expression.
    Matches(Vec<Formula<'a>>, String),
    Balanced(Vec<Formula<'a>>),
    Prime(Vec<Formula<'a>>),
    /// Each is among the values of the name.
    Member(Vec<Formula<'a>>, Formula<'a>),
    Disjoint(Box<[Formula<'a>; 2]>),
    /// Two or more claims, joined by `and`.
    All(Vec<Claim<'a>>),
    /// Two or more claims, joined by `or`.
    Any(Vec<Claim<'a>>),
    /// `if` the first `then` the second.
    If(Box<[Claim<'a>; 2]>),
    Collection {
        property: Property,
        vertices: Option<Box<[Formula<'a>; 2]>>,
        names: Vec<Formula<'a>>,
    },
    Time(Duration),
    Memory(u64),
}

impl<'a> Claim<'a> {
    /// The claims that `and`, `or` or `if` joins into this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::All(parts) | Self::Any(parts) => parts,
            Self::If(parts) => &parts[..],
            _ => &[],
        }
    }

    /// The claims within this one that have no parts.
    pub fn leaves(&self) -> Vec<&Self> {
        match self.parts() {
            [] => vec![self],
            parts => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// The claims that must all hold for this one to.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// Every formula that stands in it or in its parts, in the order written.
    pub fn formulas(&self) -> Vec<&Formula<'a>> {
        match self {
            Self::Chain(lists, _) => lists.iter().flatten().collect(),
            Self::Characters(names, _)
            | Self::Words(names, _)
            | Self::Matches(names, _)
            | Self::Balanced(names)
            | Self::Prime(names) => names.iter().collect(),
            Self::Member(values, name) => values.iter().chain([name]).collect(),
            Self::Disjoint(names) => names.iter().collect(),
            Self::Collection { vertices, names, .. } => {
                vertices.iter().flat_map(|ends| ends.iter()).chain(names).collect()
            }
            _ => self.parts().iter().flat_map(Self::formulas).collect(),
        }
    }

    /// As [`formulas`](Self::formulas), to change them.
    pub fn formulas_mut(&mut self) -> Vec<&mut Formula<'a>> {
        match self {
            Self::Chain(lists, _) => lists.iter_mut().flatten().collect(),
            Self::Characters(names, _)
            | Self::Words(names, _)
            | Self::Matches(names, _)
            | Self::Balanced(names)
            | Self::Prime(names) => names.iter_mut().collect(),
            Self::Member(values, name) => values.iter_mut().chain([name]).collect(),
            Self::Disjoint(names) => names.iter_mut().collect(),
            Self::Collection { vertices, names, .. } => {
                vertices.iter_mut().flat_map(|ends| ends.iter_mut()).chain(names).collect()
            }
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().flat_map(Self::formulas_mut).collect()
            }
            Self::If(parts) => parts.iter_mut().flat_map(Self::formulas_mut).collect(),
            Self::Time(_) | Self::Memory(_) => Vec::new(),
        }
    }

    /// Each comparison of a chain.
    pub fn comparisons(&self) -> impl Iterator<Item = (&Formula<'a>, Relation, &Formula<'a>)> {
        let (lists, relations) = match self {
            Self::Chain(lists, relations) => (&lists[..], &relations[..]),
            _ => (&[][..], &[][..]),
        };
        lists.windows(2).zip(relations).flat_map(|(pair, &relation)| {
            pair[0]
                .iter()
                .flat_map(move |left| pair[1].iter().map(move |right| (left, relation, right)))
        })
    }
}

impl Relation {
    /// The first spelling of each is printed. None is the start of a later one.
    pub const SPELLINGS: [(&str, Self); 14] = [
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        ("≤", Self::AtMost),
        ("≥", Self::AtLeast),
        ("≦", Self::AtMost),
        ("≧", Self::AtLeast),
        ("⩽", Self::AtMost),
        ("⩾", Self::AtLeast),
        ("≠", Self::Unequal),
        ("<", Self::Below),
        (">", Self::Above),
        ("=", Self::Equal),
    ];
}

impl Property {
    pub const SPELLINGS: [(&str, Self); 10] = [
        ("distinct", Self::Distinct),
        ("increasing", Self::Increasing),
        ("sorted", Self::Sorted),
        ("permutation", Self::Permutation),
        ("tree", Self::Tree),
        ("simple", Self::Simple),
        ("connected", Self::Connected),
        ("acyclic", Self::Acyclic),
        ("polygon", Self::Polygon),
        ("convex", Self::Convex),
    ];
}

/// A class such as `[a-z.]`, in the order written. Its characters are printable ASCII.
#[derive(Clone, Debug, PartialEq)]
pub struct CharacterSet(pub Vec<RangeInclusive<u8>>);

/// An expression, before its names are looked up.
#[derive(Clone, Debug)]
pub struct Formula<'a> {
    pub place: SourcePlace<'a>,
    pub text: &'a str,
    pub form: Form<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form<'a> {
    /// It has no sign.
    Integer(i128),
    /// A numerator and a power of ten.
    Real(i128, i128),
    Name(&'a str),
    Word(String),
    Negate(Box<Formula<'a>>),
    Abs(Box<Formula<'a>>),
    /// `|x|`: a string's length, or a number's absolute value.
    Bars(Box<Formula<'a>>),
    Binary(Op, Box<[Formula<'a>; 2]>),
    /// What is asked of a name.
    Measure(Measure, Box<Formula<'a>>),
    /// `sum`, or with `true`, `total`. `count` is the sum of a measure.
    Sum(Box<Formula<'a>>, bool),
    /// `min` or `max` of one term, over a case.
    Extreme(Op, Box<Formula<'a>>),
    /// A name, and a position among its values.
    Element(Box<[Formula<'a>; 2]>),
    /// `prev` of a name.
    Previous(Box<Formula<'a>>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Length,
    Decimals,
    Index,
    Size,
    Count(CharacterSet),
}

impl PartialEq for Formula<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

impl<'a> From<Form<'a>> for Formula<'a> {
    fn from(form: Form<'a>) -> Self {
        Self { place: SourcePlace::default(), text: "", form }
    }
}

impl Formula<'_> {
    /// `self operator other`
    pub fn with(self, operator: Op, other: Self) -> Self {
        Form::Binary(operator, Box::new([self, other])).into()
    }

    /// The formulas that this one is made of.
    pub fn parts(&self) -> &[Self] {
        match &self.form {
            Form::Negate(inner)
            | Form::Abs(inner)
            | Form::Bars(inner)
            | Form::Measure(_, inner)
            | Form::Sum(inner, _)
            | Form::Extreme(_, inner)
            | Form::Previous(inner) => std::slice::from_ref(inner),
            Form::Binary(_, sides) | Form::Element(sides) => &sides[..],
            Form::Integer(_) | Form::Real(..) | Form::Name(_) | Form::Word(_) => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Self] {
        match &mut self.form {
            Form::Negate(inner)
            | Form::Abs(inner)
            | Form::Bars(inner)
            | Form::Measure(_, inner)
            | Form::Sum(inner, _)
            | Form::Extreme(_, inner)
            | Form::Previous(inner) => std::slice::from_mut(inner),
            Form::Binary(_, sides) | Form::Element(sides) => &mut sides[..],
            Form::Integer(_) | Form::Real(..) | Form::Name(_) | Form::Word(_) => &mut [],
        }
    }

    /// Whether `test` holds for this or any formula within it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    pub fn has_name(&self) -> bool {
        self.any(&mut |part| matches!(part.form, Form::Name(_)))
    }
}

/// One line of the `output` section, which has each kind at most once.
#[derive(Clone, Debug, PartialEq)]
pub enum OutputRule<'a> {
    Label(String),
    BlankBetween,
    BlankAfter,
    Tolerance(Formula<'a>),
    AnyLetterCase,
    Answer(GameCall<'a>),
    /// A word or a name, as for `Win`.
    Lose(Formula<'a>),
    Win(Formula<'a>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct GameCall<'a> {
    pub place: SourcePlace<'a>,
    pub name: &'a str,
    /// Empty unless a whole list in brackets follows the name. The advice for that depends on the game.
    pub arguments: Vec<Formula<'a>>,
}
