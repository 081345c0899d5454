//! The kinds of value, and how each is read from its text.

use std::hash::{DefaultHasher, Hasher};

use super::{Comparison, Condition, Expr, INFINITY, Int, Pattern, Relation, Slot, Test};
use crate::text::lexer::{Flaw, MAX_STRING, MAX_TOKEN, parse_integer};

/// An index into [`Grammar::fields`](super::Grammar::fields).
pub type FieldId = usize;

#[derive(Clone, Debug)]
pub enum Item {
    Field(FieldId),
    Literal(Literal),
}

/// A word that the input must have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    pub text: String,
    /// Its value, if it is an integer in plain spelling.
    pub number: Option<i64>,
}

impl Literal {
    pub fn new(text: &str) -> Self {
        let is_plain = |number: &i64| number.to_string() == text && *number != i64::MIN;
        Self { text: text.to_owned(), number: text.parse().ok().filter(is_plain) }
    }

    /// An integer matches in any spelling.
    pub fn matches(&self, text: &[u8]) -> bool {
        self.number.map_or(self.text.as_bytes() == text, |number| parse_integer(text) == Ok(number))
    }
}

/// A named value of the input.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// Holds its value or, for a string, its length.
    pub slot: Slot,
    pub kind: ValueKind,
}

#[derive(Clone, Debug)]
pub enum ValueKind {
    Integer,
    /// One whose limits reach past 64 bits, so that the scanner's numbers cannot hold it.
    WideInteger,
    /// `decimals` holds how many digits follow the point.
    Real {
        scale: u32,
        decimals: Slot,
    },
    Text(Text),
}

impl ValueKind {
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Integer)
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// A string, and the slots for what limits ask about it.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub runs_to_line_end: bool,
    /// The characters that all its limits allow.
    pub class: Class,
    /// The words that all its limits allow, if any lists words.
    pub words: Option<Vec<String>>,
    /// What it must match in any case. Its regular expressions are joined into one.
    pub required: Vec<Pattern>,
    pub fingerprint: Option<Slot>,
    /// Each holds how many of its characters are in a class.
    pub counts: Vec<(Class, Slot)>,
    /// Each holds 1 if the string matches a pattern, and otherwise 0.
    pub patterns: Vec<(Pattern, Slot)>,
}

impl Text {
    /// What its words and classes mean for its counts and for `length`, its own slot.
    pub fn implied(&self, length: Slot) -> Vec<Test> {
        let compare = |left, relation, right| Test::Compare(Comparison::new(left, relation, right));
        let within =
            |class: &Class| Class::of(|it| class.contains(it) && self.class.contains(it)).members();
        let mut tests = Vec::new();
        if let Some(words) = &self.words {
            let mut lengths: Vec<Int> = words.iter().map(|word| word.len() as Int).collect();
            lengths.sort_unstable();
            lengths.dedup();
            tests.push(Test::Among(length, lengths));
        }
        tests.extend(
            self.required.iter().flat_map(|it| it.lengths(&self.class, length).into_tests()),
        );
        tests.extend(self.implied_by_patterns(length).into_tests());
        // Classes that share no character share the length.
        let (mut taken, mut apart) = (Vec::new(), None::<Expr>);
        for (class, slot) in &self.counts {
            let (members, count) = (within(class), Expr::Slot(*slot));
            let most = if members.is_empty() { Expr::Constant(0) } else { Expr::Slot(length) };
            let is_all = members == self.class.members();
            tests.push(compare(
                count.clone(),
                if is_all { Relation::Equal } else { Relation::AtMost },
                most,
            ));
            for (_, wider) in self
                .counts
                .iter()
                .filter(|it| it.1 != *slot && members.iter().all(|&c| it.0.contains(c)))
            {
                tests.push(compare(count.clone(), Relation::AtMost, Expr::Slot(*wider)));
            }
            if members.iter().all(|member| !taken.contains(member)) {
                taken.extend(members);
                apart = Some(apart.map_or(count.clone(), |sum| sum + count));
            }
        }
        let relation = if taken.len() == self.class.members().len() {
            Relation::Equal
        } else {
            Relation::AtMost
        };
        tests.extend(apart.map(|sum| compare(sum, relation, Expr::Slot(length))));
        tests
    }

    fn implied_by_patterns(&self, length: Slot) -> Condition {
        let is = |slot: Slot, value: Int| Condition::equals(Expr::Slot(slot), value);
        let patterns = self.patterns.iter();
        let Some(words) = self.words.as_ref().filter(|_| !self.patterns.is_empty()) else {
            let lengths = |(pattern, flag): &(Pattern, Slot)| {
                Condition::Any(vec![is(*flag, 0), pattern.lengths(&self.class, length)])
            };
            return Condition::All(patterns.map(lengths).collect());
        };
        let mut kinds = Vec::new();
        for word in words {
            let flags = patterns.clone().map(|it| is(it.1, it.0.matches(word.as_bytes()).into()));
            let kind = Condition::All(flags.chain([is(length, word.len() as Int)]).collect());
            kinds.extend((!kinds.contains(&kind)).then_some(kind));
        }
        Condition::Any(kinds)
    }
}

impl Field {
    /// Every slot that reading it sets.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = vec![self.slot];
        match &self.kind {
            ValueKind::Integer | ValueKind::WideInteger => {}
            ValueKind::Real { decimals, .. } => slots.push(*decimals),
            ValueKind::Text(text) => {
                slots.extend(text.patterns.iter().map(|it| it.1));
                slots.extend(text.counts.iter().map(|it| it.1).chain(text.fingerprint));
            }
        }
        slots
    }

    /// Sets its slots from its text, which may have a plus sign and leading zeros.
    pub fn read(&self, text: &[u8], slots: &mut [Int]) -> Result<(), Flaw> {
        let is_string = matches!(self.kind, ValueKind::Text(_));
        if text.len() > if is_string { MAX_STRING } else { MAX_TOKEN } {
            return Err(Flaw::TooLong);
        }
        slots[self.slot] = match &self.kind {
            ValueKind::Integer => parse_integer(text)?.into(),
            ValueKind::WideInteger if text.contains(&b'.') => return Err(Flaw::NotDigits),
            ValueKind::WideInteger => parse_real(text, 0)?.0,
            ValueKind::Real { scale, decimals } => {
                let value;
                (value, slots[*decimals]) = parse_real(text, *scale)?;
                value
            }
            ValueKind::Text(_) if text.is_empty() => return Err(Flaw::NotDigits),
            ValueKind::Text(string) => {
                string.fingerprint.iter().for_each(|&slot| slots[slot] = fingerprint(text));
                for (class, slot) in &string.counts {
                    slots[*slot] = class.count_in(text) as Int;
                }
                for (pattern, slot) in &string.patterns {
                    slots[*slot] = pattern.matches(text).into();
                }
                text.len() as Int
            }
        };
        Ok(())
    }
}

/// A plain decimal times ten to the `scale`, without any further digits, and its decimals.
fn parse_real(text: &[u8], scale: u32) -> Result<(Int, Int), Flaw> {
    let (sign, unsigned) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let point = unsigned.iter().position(|&byte| byte == b'.');
    let (whole, fraction) =
        point.map_or((unsigned, &[][..]), |at| (&unsigned[..at], &unsigned[at + 1..]));
    if whole.len() + fraction.len() == 0 || !whole.iter().chain(fraction).all(u8::is_ascii_digit) {
        return Err(Flaw::NotDigits);
    }
    let kept = fraction.iter().chain(std::iter::repeat(&b'0')).take(scale as usize);
    let append = |value: Int, digit: &u8| {
        value.checked_mul(10)?.checked_add((digit - b'0').into()).filter(|&it| it < INFINITY)
    };
    let magnitude = whole.iter().chain(kept).try_fold(0, append).ok_or(Flaw::TooLarge)?;
    Ok((sign * magnitude, fraction.len() as Int))
}

/// 126 bits that stand for a string, so that comparing strings keeps none of them.
///
/// Two different strings agree with a chance of 2^-126. It is the same only within one run.
pub fn fingerprint(text: &[u8]) -> Int {
    let mut hasher = DefaultHasher::new();
    hasher.write(text);
    let first = hasher.finish();
    hasher.write_u8(0xff);
    Int::from(first >> 2) << 64 | Int::from(hasher.finish())
}

/// A set of ASCII characters. The default has them all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class(Box<[bool; 256]>);

impl Default for Class {
    fn default() -> Self {
        Self::of(|_| true)
    }
}

impl Class {
    pub fn of(test: impl Fn(u8) -> bool) -> Self {
        Self(Box::new(std::array::from_fn(|byte| byte < 128 && test(byte as u8))))
    }

    /// The characters that are in both.
    pub fn and(&self, other: &Self) -> Self {
        Self::of(|byte| self.contains(byte) && other.contains(byte))
    }

    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    pub fn count_in(&self, text: &[u8]) -> usize {
        text.iter().filter(|&&byte| self.contains(byte)).count()
    }

    pub fn members(&self) -> Vec<u8> {
        (0..128).filter(|&byte| self.contains(byte)).collect()
    }
}
