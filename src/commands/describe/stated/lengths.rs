//! A statement's formula for a count, as a length that a layout can have.

use super::aspects::with_claim;
use crate::commands::describe::draft::ROW;
use crate::commands::describe::layout::{Field, Layout, LayoutEntry, Length, Looping};
use crate::description::{Form, Op};
use crate::statement::{Formula, Mention, Piece, find};

/// `mentions` are those of the fields in `reach`.
pub fn stated_length(count: &Formula, reach: &[Field], mentions: &[Mention]) -> Option<Length> {
    let text = count.write(|piece| match piece {
        Piece::Symbol(symbol) if symbol.is_index() => Some(ROW.into()),
        Piece::Symbol(symbol) => {
            Some(format!("f{}", reach[find(mentions, symbol, usize::MAX).pop()?]))
        }
        Piece::Either(_, plain) => Some(plain.clone()),
        _ => None,
    })?;
    with_claim(&format!("{text} == 0"), |it| length_of(&it.comparisons().next()?.0.form))?
}

/// A formula in fields `f0`, `f1` and so on, if it has one of the forms of a length.
fn length_of(form: &Form<'_>) -> Option<Length> {
    use Length::{Constant, Linear, Power, Product, Sum, Triangle};
    let (operator, [left, right]) = match form {
        Form::Integer(value) => {
            return i64::try_from(*value).ok().filter(|&it| it < 1 << 20).map(Constant);
        }
        Form::Name(ROW) => return Some(Triangle { from: None, plus: 0 }),
        Form::Name(name) => return name[1..].parse().ok().map(Length::of),
        Form::Binary(operator, sides) => {
            (*operator, sides.each_ref().map(|it| length_of(&it.form)))
        }
        _ => return None,
    };
    let sign = if operator == Op::Subtract { -1 } else { 1 };
    Some(match (operator, left?, right?) {
        (Op::Add | Op::Subtract, Constant(a), Constant(b)) => Constant(a + sign * b),
        (Op::Add | Op::Subtract, Linear { times, field, plus }, Constant(more)) => {
            Linear { times, field, plus: plus + sign * more }
        }
        (Op::Add | Op::Subtract, Power { field, shift, plus }, Constant(more)) => {
            Power { field, shift, plus: plus + sign * more }
        }
        (Op::Add | Op::Subtract, Triangle { from, plus }, Constant(more)) => {
            Triangle { from, plus: plus + sign * more }
        }
        (Op::Subtract, Linear { times: 1, field, plus }, Triangle { from: None, plus: 0 }) => {
            Triangle { from: Some(field), plus }
        }
        (Op::Multiply, Constant(by @ ..1024), Linear { times: 1, field, plus })
        | (Op::Multiply, Linear { times: 1, field, plus }, Constant(by @ ..1024)) => {
            Linear { times: by, field, plus: by * plus }
        }
        (Op::Power, Constant(2), Linear { times: 1, field, plus }) => {
            Power { field, shift: plus, plus: 0 }
        }
        (Op::Power, Linear { times: 1, field, plus: 0 }, Constant(2)) => Product(field, field),
        (
            Op::Multiply,
            Linear { times: 1, field: a, plus: 0 },
            Linear { times: 1, field: b, plus: 0 },
        ) => Product(a, b),
        (
            Op::Add,
            Linear { times: 1, field: a, plus: 0 },
            Linear { times: 1, field: b, plus: 0 },
        ) => Sum(a, b),
        _ => return None,
    })
}

/// A length can use a row's number only in an array, straight within the one `repeat` that names it.
pub fn has_rows_to_number(layout: &Layout) -> bool {
    let entries = || layout.blocks.iter().flat_map(|it| &it.entries);
    let is_numbered = |entry: &&LayoutEntry| match entry {
        LayoutEntry::Loop(Looping::Repeat(_), body) => {
            layout.blocks[*body].entries.iter().any(|it| it.uses_row() && !it.items().is_empty())
        }
        _ => false,
    };
    let users = entries().filter(|it| it.uses_row()).count();
    users <= 1 && entries().filter(is_numbered).count() == users
}
