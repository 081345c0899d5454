//! Expressions.

use super::outline::MAX_DEPTH;
use super::scanner::{Scanner, is_name_part};
use crate::description::{Form, Formula, Measure, Op, Property, Result, SourcePlace, nearest};

/// The most numbers and names in one expression.
const MAX_TERMS: usize = 256;

/// The remedy for a bound that no number can hold.
pub const AS_DIGITS: &str = "read a longer number as digits, with x in [0-9] and len(x) <= 100";

const FUNCTIONS: [&str; 12] = [
    "min", "max", "abs", "gcd", "len", "size", "decimals", "index", "prev", "sum", "total", "count",
];
/// With the properties, the functions that are limits by themselves.
const PREDICATES: [&str; 3] = ["prime", "balanced", "disjoint"];
const THIN_SPACE: &str = "\\,";
const RAISED_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

pub fn parse<'a>(scanner: &mut Scanner<'a>) -> Result<Formula<'a>> {
    Parser { scanner, depth: 0, terms: 0 }.sum()
}

/// A name alone.
pub fn name<'a>(scanner: &mut Scanner<'a>) -> Result<Formula<'a>> {
    only_name(parse(scanner)?)
}

pub fn only_name(formula: Formula<'_>) -> Result<Formula<'_>> {
    match formula.form {
        Form::Name(_) => Ok(formula),
        _ => Err(formula.place.mistake(format!("expected a name alone, not {}", formula.text))),
    }
}

struct Parser<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    depth: usize,
    terms: usize,
}

impl<'a> Parser<'_, 'a> {
    fn made(&self, place: SourcePlace<'a>, form: Form<'a>) -> Formula<'a> {
        Formula { place, text: self.scanner.since(place), form }
    }

    fn binary(&self, left: Formula<'a>, op: Op, right: Formula<'a>) -> Formula<'a> {
        self.made(left.place, Form::Binary(op, Box::new([left, right])))
    }

    fn chain(
        &mut self,
        ops: &[(&str, Op)],
        commands: &[(&str, Op)],
        operand: fn(&mut Self) -> Result<Formula<'a>>,
    ) -> Result<Formula<'a>> {
        let mut left = operand(self)?;
        while let Some(op) =
            self.scanner.eat_any(ops).or_else(|| self.scanner.eat_command(commands))
        {
            let right = operand(self)?;
            left = self.binary(left, op, right);
        }
        Ok(left)
    }

    fn sum(&mut self) -> Result<Formula<'a>> {
        self.chain(&[("+", Op::Add), ("-", Op::Subtract), ("−", Op::Subtract)], &[], Self::product)
    }

    fn product(&mut self) -> Result<Formula<'a>> {
        use Op::{Divide, Multiply, Remainder};
        let ops = [
            ("*", Multiply),
            ("·", Multiply),
            ("⋅", Multiply),
            ("×", Multiply),
            ("/", Divide),
            ("%", Remainder),
        ];
        self.chain(&ops, &[("times", Multiply), ("cdot", Multiply)], Self::signed)
    }

    /// Every way into a deeper formula passes here.
    fn signed(&mut self) -> Result<Formula<'a>> {
        while self.scanner.eat(THIN_SPACE) {}
        let place = self.scanner.place();
        (self.depth, self.terms) = (self.depth + 1, self.terms + 1);
        if self.depth > MAX_DEPTH {
            return Err(
                place.mistake("over 32 levels of brackets and signs, the most for an expression")
            );
        } else if self.terms > MAX_TERMS {
            return Err(place.mistake("over 256 terms, the most for an expression"));
        }
        let formula = match self.scanner.eat_any(&[("-", true), ("−", true), ("+", false)]) {
            Some(true) => {
                self.signed().map(|inner| self.made(place, Form::Negate(Box::new(inner))))
            }
            Some(false) => self.signed(),
            None => self.power(),
        };
        self.depth -= 1;
        while self.scanner.eat(THIN_SPACE) {}
        formula
    }

    fn power(&mut self) -> Result<Formula<'a>> {
        let base = self.atom()?;
        let place = self.scanner.place();
        let exponent = if self.scanner.eat("**") {
            return Err(place.mistake(format!("write a power with ^, as in {}^9", base.text)));
        } else if self.scanner.rest().starts_with(|c| c == '⁻' || RAISED_DIGITS.contains(&c)) {
            self.raised_number()?
        } else if !self.scanner.eat("^") {
            return Ok(base);
        } else if self.scanner.eat("{") {
            let exponent = self.sum()?;
            self.scanner.expect("}").map(|()| exponent)?
        } else {
            self.signed()?
        };
        Ok(self.binary(base, Op::Power, exponent))
    }

    /// The exponent of `10⁵` or `10⁻⁶`. It has no text, since it would not parse without its base.
    fn raised_number(&mut self) -> Result<Formula<'a>> {
        let (place, is_negative) = (self.scanner.place(), self.scanner.eat("⁻"));
        let digits = self.scanner.run(|c| RAISED_DIGITS.contains(&c)).chars();
        let digits: Vec<_> =
            digits.filter_map(|c| RAISED_DIGITS.iter().position(|&it| it == c)).collect();
        if !(1..=3).contains(&digits.len()) {
            return Err(place.mistake("expected an exponent of up to three digits, as in 10^9"));
        }
        let made = |form| Formula { place, text: "", form };
        let value = made(Form::Integer(digits.iter().fold(0, |all, &it| all * 10 + it as i128)));
        Ok(if is_negative { made(Form::Negate(Box::new(value))) } else { value })
    }

    fn atom(&mut self) -> Result<Formula<'a>> {
        let place = self.scanner.place();
        let form = if self.scanner.eat("(") {
            let inner = self.sum()?;
            if self.scanner.rest().starts_with(',') {
                return Err(place.mistake(
                    "pairs cannot be compared; for two different points write x != a or y != b",
                ));
            }
            self.scanner.expect(")")?;
            match inner.form {
                // A name's text is its name.
                Form::Name(_) => return Ok(inner),
                form => form,
            }
        } else if self.scanner.eat("|") {
            let inner = self.sum()?;
            self.scanner.expect("|")?;
            Form::Bars(Box::new(inner))
        } else if let Some(word) = self.scanner.quoted()? {
            Form::Word(word)
        } else if self.scanner.rest().starts_with(|c: char| c.is_ascii_digit()) {
            self.number()?
        } else if let Some(name) = self.scanner.name() {
            self.after_name(place, name)?
        } else {
            return Err(self.scanner.unexpected("expected a number or a name"));
        };
        Ok(self.made(place, form))
    }

    fn after_name(&mut self, place: SourcePlace<'a>, name: &'a str) -> Result<Form<'a>> {
        if name.ends_with('_') && self.scanner.raw().starts_with('{') {
            let subscript = self.scanner.raw().find('}');
            self.scanner
                .take(subscript.ok_or_else(|| place.mistake("this is never closed; add }"))? + 1);
            return Ok(Form::Name(self.scanner.since(place)));
        } else if self.scanner.raw().starts_with('[') {
            let array = self.made(place, Form::Name(name));
            self.scanner.take(1);
            let position = self.sum()?;
            if !self.scanner.eat("]") || self.scanner.raw().starts_with('[') {
                return Err(place.mistake(format!(
                    "write {name} alone for each of its values, or {name}[i] for the one at i"
                )));
            }
            return Ok(Form::Element(Box::new([array, position])));
        } else if !self.scanner.eat("(") {
            return Ok(Form::Name(name));
        }
        let measure = |parser: &mut Self, measure| {
            Ok(Form::Measure(measure, Box::new(only_name(parser.sum()?)?)))
        };
        let predicates = Property::SPELLINGS.iter().map(|it| it.0).chain(PREDICATES);
        let form = match name {
            "abs" => Form::Abs(Box::new(self.sum()?)),
            "sum" | "total" => Form::Sum(Box::new(self.sum()?), name == "total"),
            "len" => match self.sum()? {
                one @ Formula { form: Form::Element(_) | Form::Previous(_), .. } => {
                    Form::Measure(Measure::Length, Box::new(one))
                }
                other => Form::Measure(Measure::Length, Box::new(only_name(other)?)),
            },
            "decimals" => measure(self, Measure::Decimals)?,
            "index" => measure(self, Measure::Index)?,
            "size" => measure(self, Measure::Size)?,
            "prev" => Form::Previous(Box::new(only_name(self.sum()?)?)),
            "count" => {
                let string = Box::new(only_name(self.sum()?)?);
                self.scanner.expect(",")?;
                let each = Form::Measure(Measure::Count(self.scanner.class()?), string);
                Form::Sum(Box::new(self.made(place, each)), false)
            }
            "min" => self.fold(place, Op::Min)?,
            "max" => self.fold(place, Op::Max)?,
            "gcd" => self.fold(place, Op::Gcd)?,
            _ if predicates.clone().any(|it| it == name) => {
                return Err(place.mistake(format!(
                    "{name}(...) is a limit by itself; give it a line of its own"
                )));
            }
            _ => {
                let known: Vec<_> = FUNCTIONS.into_iter().chain(predicates).collect();
                let guess = nearest(name, &known).map(|it| format!("did you mean {it}? "));
                return Err(place.mistake(format!(
                    "unknown function {name}; {}(to multiply, write {name}*(...)); the functions are {}",
                    guess.unwrap_or_default(),
                    known.join(", ")
                )));
            }
        };
        if self.scanner.rest().starts_with(',') {
            return Err(place.mistake(format!(
                "too many values for {name}; for several, write {name}(a), {name}(b)"
            )));
        }
        self.scanner.expect(")")?;
        Ok(form)
    }

    /// The arguments of `min`, `max` or `gcd`.
    fn fold(&mut self, place: SourcePlace<'a>, op: Op) -> Result<Form<'a>> {
        let mut all = self.sum()?;
        match (self.scanner.rest().starts_with(','), op) {
            (true, _) => {}
            (false, Op::Gcd) => return Err(place.mistake("gcd takes two values or more")),
            (false, _) => return Ok(Form::Extreme(op, Box::new(all))),
        }
        while self.scanner.eat(",") {
            let next = self.sum()?;
            all = self.binary(all, op, next);
        }
        Ok(all.form)
    }

    fn number(&mut self) -> Result<Form<'a>> {
        let (place, rest) = (self.scanner.place(), self.scanner.rest());
        let digits_from = |at: usize| rest[at..].bytes().take_while(u8::is_ascii_digit).count();
        let mut whole = digits_from(0);
        // LaTeX parts thousands as in `50\,000` or `50{,}000`.
        let may_be_grouped = whole <= 3;
        while let Some(mark) = [THIN_SPACE, "{,}"].iter().find(|it| rest[whole..].starts_with(**it))
            && may_be_grouped
            && digits_from(whole + mark.len()) == 3
        {
            whole += mark.len() + 3;
        }
        let decimals = if rest[whole..].starts_with('.') { digits_from(whole + 1) } else { 0 };
        let plain = whole + decimals + usize::from(decimals > 0);
        let mark = match rest.as_bytes()[plain..] {
            [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] => 2,
            [b'e' | b'E', b'0'..=b'9', ..] => 1,
            _ => 0,
        };
        let text =
            self.scanner.take(plain + if mark > 0 { mark + digits_from(plain + mark) } else { 0 });

        let next = self.scanner.raw();
        if (whole > 1 && text.starts_with('0')) || next.starts_with(['_', '\'']) {
            return Err(place.mistake(
                "write a number as plain digits, such as 200000: no separator and no leading 0",
            ));
        } else if next.starts_with(|c| is_name_part(c) || c == '(') {
            let factor = Some(self.scanner.run(is_name_part)).filter(|it| !it.is_empty());
            return Err(
                place.mistake(format!("write {text}*{} to multiply", factor.unwrap_or("(...)")))
            );
        }
        let exact = || {
            let digits: i128 =
                text[..plain].replace(|c: char| !c.is_ascii_digit(), "").parse().ok()?;
            let written: i32 = if mark > 0 { text[plain + 1..].parse().ok()? } else { 0 };
            let shift = written.checked_sub(decimals as i32)?;
            let power = i128::checked_pow(10, shift.unsigned_abs())?;
            Some(if shift < 0 {
                Form::Real(digits, power)
            } else {
                Form::Integer(digits.checked_mul(power)?)
            })
        };
        exact().ok_or_else(|| {
            place.mistake(format!(
                "this number has over 38 digits, the most that can be exact; {AS_DIGITS}"
            ))
        })
    }
}
