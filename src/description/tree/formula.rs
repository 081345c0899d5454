//! Expressions.

use std::ops::RangeInclusive;

use super::{Op, SourcePlace};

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
