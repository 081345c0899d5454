//! Powers that pasting from a statement has flattened, such as 105 for 10^5.

use crate::description::{Claim, Constraint, Form, Formula, Mistake, Op, Result, SourceLine};

/// Few people type these, so a line that has one was pasted.
const PASTED_SIGNS: [char; 13] = ['\\', '$', '≦', '≧', '⩽', '⩾', '≤', '≥', '≠', '·', '⋅', '×', '−'];
/// Of 2, in statements.
const USUAL_EXPONENTS: [u32; 12] = [15, 16, 17, 18, 20, 30, 31, 32, 60, 62, 63, 64];

/// Refuses a power that has lost its raised exponent. Where the number is just as likely to be meant,
/// returns a warning instead.
pub fn check_powers(line: &SourceLine<'_, Constraint<'_>>) -> Result<Option<Mistake>> {
    let limit = &line.content;
    let is_chain = |claim: &&Claim<'_>| matches!(claim, Claim::Chain(..));
    // A guess comes from samples, which have no powers.
    let doubt = check_formulas(
        limit.claim.leaves().into_iter().filter(is_chain).flat_map(Claim::formulas),
        limit.text.contains(PASTED_SIGNS),
    )?;
    Ok(doubt.filter(|_| !line.is_guess()))
}

pub fn check_formulas<'f, 'a: 'f>(
    formulas: impl IntoIterator<Item = &'f Formula<'a>>,
    is_pasted: bool,
) -> Result<Option<Mistake>> {
    let mut found = Vec::new();
    formulas.into_iter().for_each(|formula| find_powers(formula, false, &mut found));
    let mut doubt = None;
    for Flattened { formula, power, is_in_arithmetic, is_usual } in found {
        let (text, place) = (formula.text, formula.place);
        let plainly = match formula.form {
            Form::Integer(value) => format!("({}+{})", value / 100 * 100, value % 100),
            _ => text.replace(['-', '−'], " - "),
        };
        let advice = format!("write {power} for the power, or {plainly} for the number");
        let mistake =
            place.mistake(format!("{text} may be {power}, flattened by pasting; {advice}"));
        if is_in_arithmetic || is_pasted {
            return Err(mistake);
        }
        doubt = doubt.or(is_usual.then_some(mistake));
    }
    Ok(doubt)
}

struct Flattened<'f, 'a> {
    formula: &'f Formula<'a>,
    power: String,
    /// Nobody would write it so for a plain number, as in `2*105` or `231-1`.
    is_in_arithmetic: bool,
    /// Whether it is far more usual as a power than as a number, even on a line that was typed.
    is_usual: bool,
}

fn find_powers<'f, 'a>(
    formula: &'f Formula<'a>,
    is_in_arithmetic: bool,
    found: &mut Vec<Flattened<'f, 'a>>,
) {
    match &formula.form {
        Form::Integer(_) => {
            let (power, is_usual) = match formula.text.parse::<u32>() {
                Ok(102..=109 | 1010..=1019) => (format!("10^{}", &formula.text[2..]), true),
                Ok(10_100 | 101_000) => (format!("10^{}", &formula.text[2..]), false),
                Ok(number @ 210..=264)
                    if is_in_arithmetic || USUAL_EXPONENTS.contains(&(number - 200)) =>
                {
                    (format!("2^{}", number - 200), matches!(number, 231 | 232 | 263 | 264))
                }
                _ => return,
            };
            found.push(Flattened { formula, power, is_in_arithmetic, is_usual });
        }
        Form::Binary(Op::Subtract, sides)
            if sides[0].text == "10"
                && matches!(sides[1].form, Form::Integer(1..=18))
                && !formula.text.contains(char::is_whitespace) =>
        {
            let power = format!("10^-{}", sides[1].text);
            found.push(Flattened { formula, power, is_in_arithmetic: true, is_usual: true });
        }
        Form::Binary(Op::Power, _) => {}
        Form::Binary(op, sides) => {
            let is_constant = !formula.has_name() && !matches!(op, Op::Min | Op::Max | Op::Gcd);
            // A power of two stands in arithmetic only as in 2^31-1; 250*4 is just a product.
            let is_telling = |side: &Formula<'_>| match side.text.starts_with('2') {
                true => *op == Op::Subtract && sides[1].text == "1",
                false => true,
            };
            for side in sides.iter() {
                find_powers(side, is_constant && is_telling(side), found);
            }
        }
        Form::Negate(inner)
        | Form::Abs(inner)
        | Form::Bars(inner)
        | Form::Sum(inner, _)
        | Form::Extreme(_, inner) => {
            find_powers(inner, is_in_arithmetic, found);
        }
        _ => {}
    }
}
