//! Formulas to integer expressions. A real becomes a fraction, so that every comparison is exact.

use super::lookups::Which;
use super::names::{Meaning, Named, Names};
use crate::description::{AS_DIGITS, Form, Formula, Measure, Mistake, Result};
use crate::grammar::{
    BlockId, Class, Condition, Expr, Grammar, Int, Interval, Op, Slot, ValueKind, fingerprint,
};

/// The most parts in an expression once its reals are multiplied out.
const MAX_PARTS: usize = 4_096;

/// A number as `top / bottom`, where `bottom` is positive. An integer's is 1.
#[derive(Clone, Debug)]
pub struct Fraction {
    pub top: Expr,
    pub bottom: Expr,
    pub is_real: bool,
}

impl Fraction {
    fn integer(top: Expr) -> Self {
        Self { top, bottom: Expr::Constant(1), is_real: false }
    }

    fn real(top: Expr, bottom: Expr) -> Self {
        Self { top, bottom, is_real: true }
    }

    pub fn constant(&self) -> Option<(Int, Int)> {
        self.top.constant().zip(self.bottom.constant())
    }

    /// Both tops over one bottom, and that bottom.
    pub fn align(self, other: Self) -> (Expr, Expr, Expr) {
        let (for_self, for_other) = match (self.bottom.constant(), other.bottom.constant()) {
            (Some(a), Some(b)) => {
                let common = Op::Gcd.apply(a, b).unwrap_or(1);
                (Expr::Constant(b / common), Expr::Constant(a / common))
            }
            _ => (other.bottom, self.bottom.clone()),
        };
        let top = self.top * for_self.clone();
        (top, other.top * for_other, self.bottom * for_self)
    }
}

/// What a sum is called among the names.
pub fn sum_name(sum: &Formula<'_>, is_per_line: bool) -> String {
    let is_per_line = is_per_line
        && sum.any(&mut |part| matches!(part.form, Form::Sum(_, false) | Form::Extreme(..)));
    sum.text.to_owned() + if is_per_line { " per line" } else { "" }
}

/// A length or a count, at the step and block `here`.
pub fn count(
    grammar: &mut Grammar,
    names: &Names,
    count: &Formula<'_>,
    here: (usize, BlockId),
) -> Result<Expr> {
    require_single(grammar, names, count, here)?;
    match Lowering::new(grammar, names, here, false).whole(count)? {
        Expr::Constant(..0) => {
            Err(count.place.mistake("this is below 0; a length or a count is 0 or more"))
        }
        expr => Ok(expr),
    }
}

/// The layout is read from the values in reach alone, so that chunks can be read in parallel.
pub fn require_single(
    grammar: &Grammar,
    names: &Names,
    formula: &Formula<'_>,
    here: (usize, BlockId),
) -> Result<()> {
    match &formula.form {
        Form::Sum(..) | Form::Extreme(..) | Form::Element(_) | Form::Previous(_) => Err(formula.place.mistake(
            "a length, a count or an \"if\" takes single values, not a sum, a count or one of several",
        )),
        Form::Measure(Measure::Size, _) => Ok(()),
        Form::Name(_) => names.in_reach(grammar, formula, here).map(drop),
        _ => formula.parts().iter().try_for_each(|part| require_single(grammar, names, part, here)),
    }
}

/// Looks names up as they are at one step.
pub struct Lowering<'c> {
    pub grammar: &'c mut Grammar,
    pub names: &'c Names,
    pub here: (usize, BlockId),
    pub is_per_line: bool,
    /// Whether `1/2` is a half, as it is beside a real, and not 0.
    pub divides_exactly: bool,
    /// Whether the result serves only to narrow ranges.
    pub is_implied: bool,
    /// What it takes for the positions asked for so far to exist.
    pub guards: Vec<Condition>,
    /// Each holds where a `prev`, `min` or `max` so far has no value.
    pub skips: Vec<Condition>,
    /// Each position so far in a repeat that is still being read, and the last that is read.
    pub must_look_back: Vec<(Expr, Expr)>,
}

impl<'c> Lowering<'c> {
    pub fn new(
        grammar: &'c mut Grammar,
        names: &'c Names,
        here: (usize, BlockId),
        is_per_line: bool,
    ) -> Self {
        let (guards, skips, must_look_back) = Default::default();
        Self {
            grammar,
            names,
            here,
            is_per_line,
            divides_exactly: false,
            is_implied: false,
            guards,
            skips,
            must_look_back,
        }
    }

    /// A name that is in reach, and the block that it is read in.
    pub fn reach(&self, name: &Formula<'_>) -> Result<(&'c Named, BlockId)> {
        self.names.in_reach(self.grammar, name, self.here)
    }

    /// As [`number`](Self::number), where only an integer makes sense.
    fn in_integers(&mut self, formula: &Formula<'_>) -> Result<Fraction> {
        let divides_exactly = std::mem::take(&mut self.divides_exactly);
        let number = self.number(formula);
        self.divides_exactly = divides_exactly;
        number
    }

    /// Formulas that stand in one limit. If it is about a value with decimals, they divide exactly.
    pub fn numbers<const N: usize>(
        &mut self,
        formulas: [&Formula<'_>; N],
    ) -> Result<[Fraction; N]> {
        let mut all = formulas.map(|_| Fraction::integer(Expr::Constant(0)));
        for is_exact in [false, true] {
            self.divides_exactly = is_exact;
            for (number, formula) in all.iter_mut().zip(formulas) {
                *number = self.number(formula)?;
            }
            let mut slots = all.iter().flat_map(|it| [it.top.slots(), it.bottom.slots()]).flatten();
            if slots.all(|slot| self.grammar.slots[slot].scale == 0) {
                formulas.into_iter().try_for_each(refuse_lost_fraction)?;
                break;
            }
        }
        self.divides_exactly = false;
        Ok(all)
    }

    pub fn whole(&mut self, formula: &Formula<'_>) -> Result<Expr> {
        match self.in_integers(formula)? {
            Fraction { top, is_real: false, .. } => Ok(top),
            real => match real.constant() {
                Some((top, bottom)) if top % bottom == 0 => Ok(Expr::Constant(top / bottom)),
                _ => Err(formula
                    .place
                    .mistake(format!("{} is a real; this needs an integer", formula.text))),
            },
        }
    }

    /// The fingerprint of a string or a quoted word, if the formula is one.
    pub fn string(&mut self, formula: &Formula<'_>) -> Result<Option<Expr>> {
        Ok(match &formula.form {
            Form::Word(word) => {
                let words = &mut self.grammar.compared_words;
                words.extend((!words.contains(word)).then(|| word.clone()));
                Some(Expr::Constant(fingerprint(word.as_bytes())))
            }
            Form::Name(_) | Form::Element(_) | Form::Previous(_) => {
                let (named, which) = self.locate(formula)?;
                self.text_slot(named, None).map(|slot| Expr::Slot(self.value(named, slot, which)))
            }
            _ => None,
        })
    }

    /// For a string, the slot that counts a class in it or, with none, holds its fingerprint.
    pub fn text_slot(&mut self, named: &Named, class: Option<&Class>) -> Option<Slot> {
        let Meaning::Field(field) = named.meaning else { return None };
        let new = self.grammar.slots.len();
        let ValueKind::Text(text) = &mut self.grammar.fields[field].kind else { return None };
        let slot = match class {
            None => *text.fingerprint.get_or_insert(new),
            Some(class) => text.counts.iter().find(|it| it.0 == *class).map_or(new, |it| it.1),
        };
        if slot == new {
            text.counts.extend(class.map(|class| (class.clone(), new)));
            let own = if class.is_some() { Interval::from(0) } else { Interval::ALL };
            self.grammar.add_slot(named.name.clone(), self.grammar.slots[named.slot].block, own);
        }
        Some(slot)
    }

    fn slot(&self, slot: Slot) -> Fraction {
        let scale = self.grammar.slots[slot].scale;
        let is_real = scale > 0 || self.grammar.is_real(slot);
        Fraction { top: Expr::Slot(slot), bottom: Expr::Constant(Int::pow(10, scale)), is_real }
    }

    pub fn number(&mut self, formula: &Formula<'_>) -> Result<Fraction> {
        let Formula { place, text, form } = formula;
        let fraction = match form {
            Form::Integer(value) => Fraction::integer(Expr::Constant(*value)),
            Form::Real(top, bottom) => {
                Fraction::real(Expr::Constant(*top), Expr::Constant(*bottom))
            }
            Form::Word(_) => return Err(no_number(formula)),
            Form::Name(_) | Form::Element(_) | Form::Previous(_) => {
                let (named, which) = self.locate(formula)?;
                if self.text_slot(named, None).is_some() {
                    return Err(no_number(formula));
                }
                Fraction {
                    top: Expr::Slot(self.value(named, named.slot, which)),
                    ..self.slot(named.slot)
                }
            }
            Form::Sum(..) | Form::Extreme(..) => {
                self.aggregate(formula).map(|slot| self.slot(slot))?
            }
            Form::Measure(Measure::Size, name) => Fraction::integer(self.size(name)?),
            Form::Measure(measure, name) => {
                Fraction::integer(Expr::Slot(self.measure(measure, name)?))
            }
            Form::Bars(inner) if self.names_string(inner) => {
                Fraction::integer(Expr::Slot(self.measure(&Measure::Length, inner)?))
            }
            Form::Abs(inner) | Form::Bars(inner) => {
                self.number(inner).map(|it| Fraction { top: it.top.abs(), ..it })?
            }
            Form::Negate(inner) => {
                self.number(inner).map(|it| Fraction { top: Expr::Constant(0) - it.top, ..it })?
            }
            Form::Binary(op, sides) => self.binary(*op, sides)?,
        };
        let mut parts = 0;
        for expr in [&fraction.top, &fraction.bottom] {
            let is_stuck = |part: &Expr| match part {
                Expr::Binary(Op::Divide | Op::Remainder, sides)
                    if sides[1] == Expr::Constant(0) =>
                {
                    true
                }
                Expr::Binary(_, sides) => sides.iter().all(|side| side.constant().is_some()),
                _ => false,
            };
            if expr.any(&mut |part| {
                parts += 1;
                is_stuck(part)
            }) {
                return Err(place.mistake(format!(
                    "{text} cannot be computed exactly: it divides by 0, or passes 10^38; {AS_DIGITS}"
                )));
            } else if parts > MAX_PARTS {
                return Err(place.mistake("this divides by reals too often; multiply instead"));
            }
        }
        Ok(fraction)
    }

    fn aggregate(&mut self, formula: &Formula<'_>) -> Result<Slot> {
        let named =
            self.names.position(&sum_name(formula, self.is_per_line)).map(|it| &self.names.0[it]);
        let extreme =
            named.and_then(|named| self.grammar.lookups().find(|it| it.slot == named.slot));
        // `min(a)` and `max(a)` are drawn before `a`, so its rows can go by them.
        let is_known = |it: &&Named| {
            it.read_for(self.grammar, self.here).is_some() || (self.is_implied && extreme.is_some())
        };
        let named = named
            .filter(is_known)
            .ok_or_else(|| formula.place.mistake("a sum cannot stand here"))?;
        if let Some(count) = extreme.map(|it| it.count) {
            self.skip_where(count, 0);
        }
        Ok(named.slot)
    }

    /// Whether a formula is a string's name, or one of its values.
    fn names_string(&self, formula: &Formula<'_>) -> bool {
        let name = match formula.form {
            Form::Element(_) | Form::Previous(_) => &formula.parts()[0],
            _ => formula,
        };
        let meaning = self.names.position(name.text).map(|it| self.names.0[it].meaning);
        matches!(meaning, Some(Meaning::Field(it)) if self.grammar.fields[it].kind.as_text().is_some())
    }

    /// How many values the array of a name has on the line that is being read.
    fn size(&self, name: &Formula<'_>) -> Result<Expr> {
        let named = &self.names.0[self.names.find(name)?];
        let array = named.arrays(self.grammar).find(|&(block, _)| {
            self.grammar.encloses(self.grammar.blocks[block].parent, self.here.1)
                && self.grammar.step_before(block) <= self.here.0
        });
        let mistake = || {
            name.place.mistake(format!("no array of {name} is in reach here, so it has no size"))
        };
        Ok(array.ok_or_else(mistake)?.1.count.clone())
    }

    fn measure(&mut self, measure: &Measure, name: &Formula<'_>) -> Result<Slot> {
        let (named, which) = self.locate(name)?;
        let block = named.read_for(self.grammar, self.here).map_or(self.here.1, |read| read.1);
        let kind = match named.meaning {
            Meaning::Field(field) => &self.grammar.fields[field].kind,
            _ => &ValueKind::Integer,
        };
        let (grammar, text) = (&*self.grammar, name.text);
        let slot = match (measure, kind) {
            (Measure::Length, ValueKind::Text(_)) => Some(named.slot),
            (Measure::Decimals, ValueKind::Real { decimals, .. }) => Some(*decimals),
            (Measure::Count(set), _) => self.text_slot(named, Some(&set.into())),
            (Measure::Index, _) => grammar.repeats_around(block).next().map(|it| it.1.index),
            _ => None,
        };
        let which = match which {
            Which::Back(places, name) if *measure == Measure::Length => {
                Which::Back(places, format!("len({name})"))
            }
            _ if *measure == Measure::Index => Which::Latest,
            which => which,
        };
        slot.map(|slot| self.value(named, slot, which)).ok_or_else(|| {
            name.place.mistake(match measure {
                Measure::Index => format!("{text} is in no array or repeat, so it has no index"),
                Measure::Decimals => format!("{text} is no real; a name has one kind"),
                _ => format!("{text} is no string; give it a class, as in {text} in [a-z]"),
            })
        })
    }

    fn binary(&mut self, op: Op, [left, right]: &[Formula<'_>; 2]) -> Result<Fraction> {
        let operand =
            if matches!(op, Op::Remainder | Op::Gcd) { Self::in_integers } else { Self::number };
        let a = operand(self, left)?;
        if op == Op::Power {
            if self.divides_exactly
                && self.number(right)?.constant().is_some_and(|(top, bottom)| top % bottom != 0)
            {
                return Err(right
                    .place
                    .mistake("an exponent is whole; raise the other side instead"));
            }
            return match self.whole(right)? {
                Expr::Constant(exponent @ ..0) => {
                    let raise = |side: Expr| side.with(op, Expr::Constant(-exponent));
                    Ok(inverse(Fraction::real(raise(a.top), raise(a.bottom))))
                }
                exponent if a.is_real => Ok(Fraction::real(
                    a.top.with(op, exponent.clone()),
                    a.bottom.with(op, exponent),
                )),
                exponent => Ok(Fraction::integer(a.top.with(op, exponent))),
            };
        }
        let b = operand(self, right)?;
        let is_real = a.is_real || b.is_real || (op == Op::Divide && self.divides_exactly);
        Ok(match op {
            _ if !is_real => Fraction::integer(a.top.with(op, b.top)),
            Op::Remainder => {
                return Err(left
                    .place
                    .mistake("% takes integers; limit a real's digits with decimals(...)"));
            }
            Op::Gcd => return Err(left.place.mistake("gcd takes integers")),
            Op::Multiply | Op::Divide => {
                let b = if op == Op::Divide { inverse(b) } else { b };
                Fraction::real(a.top * b.top, a.bottom * b.bottom)
            }
            _ => {
                let (a, b, bottom) = a.align(b);
                Fraction::real(a.with(op, b), bottom)
            }
        })
    }
}

/// Nobody writes `1/2` for 0.
fn refuse_lost_fraction(formula: &Formula<'_>) -> Result<()> {
    let mut mistake = None;
    formula.any(&mut |part| {
        if let Form::Binary(Op::Divide, sides) = &part.form
            && let [Form::Integer(top @ 1..), Form::Integer(bottom)] =
                sides.each_ref().map(|it| &it.form)
            && top < bottom
        {
            let advice = "divide last, as in n*(n-1)/2, or give a real its decimals(...)";
            mistake =
                Some(part.place.mistake(format!("among integers {} is 0; {advice}", part.text)));
        }
        mistake.is_some()
    });
    mistake.map_or(Ok(()), Err)
}

/// The sign moves to the new top, by a division that fails for 0.
fn inverse(Fraction { top, bottom, .. }: Fraction) -> Fraction {
    let sign = top.clone().with(Op::Divide, top.clone().abs());
    Fraction::real(bottom * sign, top.abs())
}

fn no_number(Formula { place, text, .. }: &Formula<'_>) -> Mistake {
    let advice = format!("compare it by == or != with another string, or write len({text})");
    place.mistake(format!("{text} is a string; {advice}"))
}
