//! Edits of operators, constants, variables and calls.

use tree_sitter::Node;

use super::{Finder, fitted, is_operation};
use crate::mutants::edit::{Form, Kind};
use crate::mutants::syntax::{Dialect, descendants, parts};

const MINIMA: [[&str; 2]; 5] = [
    ["min", "max"],
    ["fmin", "fmax"],
    ["MIN", "MAX"],
    ["min_element", "max_element"],
    ["chmin", "chmax"],
];
const ABSOLUTES: [&str; 4] = ["abs", "labs", "llabs", "fabs"];

impl Finder<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) {
        match node.kind() {
            "binary_expression"
            | "binary_operator"
            | "boolean_operator"
            | "comparison_operator" => {
                let all =
                    Vec::from_iter(node.children(&mut node.walk()).filter(|it| !it.is_extra()));
                for at in (0..all.len().saturating_sub(2)).step_by(2) {
                    self.operator(node, [all[at], all[at + 1], all[at + 2]]);
                }
            }
            "number_literal" | "decimal_integer_literal" | "integer" => self.number(node),
            "identifier" => self.variable(node),
            _ => self.call(node),
        }
    }

    fn operator(&mut self, node: Node<'_>, operation @ [left, operator, right]: [Node<'_>; 3]) {
        let swapped = |finder: &Self, new| finder.with(node, operator, new);
        match self.source.of(operator) {
            "==" => self.compare(node, operation, &["<=", ">="], None),
            "!=" => self.compare(node, operation, &["<", ">"], None),
            "<" => self.compare(node, operation, &["<="], Some(false)),
            "<=" => self.compare(node, operation, &["<"], Some(true)),
            ">" => self.compare(node, operation, &[">="], Some(true)),
            ">=" => self.compare(node, operation, &[">"], Some(false)),
            word @ ("&&" | "||" | "and" | "or") => {
                let other = match word {
                    "&&" => "||",
                    "||" => "&&",
                    "and" => "or",
                    _ => "and",
                };
                let is_operand = node.parent().is_some_and(|it| it.kind() == node.kind());
                let text = swapped(self, other);
                let text = if is_operand { format!("({text})") } else { text };
                self.replace(Kind::Logic, Form::Truth, node, text);
                // In Python the result is one of the operands, and not just its truth.
                let form = if self.is(Dialect::Python) { Form::Value } else { Form::Truth };
                self.vary(Kind::Logic, form, node, self.source.of(left).into());
                self.replace(Kind::Logic, Form::Truth, node, self.source.of(right).into());
            }
            "*" if left.kind() == "list" => {
                let text = format!("({})", self.halved(right));
                self.replace(Kind::SmallerArray, Form::Value, right, text);
            }
            _ if descendants(node).take(super::MOST_NODES).any(|it| self.is_no_number(it)) => {}
            word => self.arithmetic(node, word, operation),
        }
    }

    /// `is_up` says where the other side of the boundary is, as against the swapped operator's.
    fn compare(
        &mut self,
        node: Node<'_>,
        [_, operator, right]: [Node<'_>; 3],
        others: &[&str],
        is_up: Option<bool>,
    ) {
        if self.is_no_number(right) && is_up.is_none() {
            return;
        }
        for other in others {
            self.vary(Kind::Comparison, Form::Truth, node, self.with(node, operator, other));
        }
        if let Some(is_up) = is_up {
            let is_loop = node.parent().is_some_and(|it| it.kind() == "for_statement");
            let text = self.with(node, right, &self.stepped(right, is_up));
            self.vary(
                if is_loop { Kind::LoopTurn } else { Kind::Comparison },
                Form::Truth,
                node,
                text,
            );
        }
    }

    fn arithmetic(&mut self, node: Node<'_>, word: &str, [left, operator, right]: [Node<'_>; 3]) {
        let swapped = |new| self.with(node, operator, new);
        let texts = match word {
            "+" => vec![swapped("-")],
            "-" => vec![swapped("+")],
            "*" => vec![fitted(node, swapped("+"))],
            "%" => vec![self.source.of(left).into()],
            // One rounds up, and the other falls short where nothing is left over.
            "/" | "//" if self.source.is_pure(right) => {
                let [above, below] = [left, right].map(|it| self.source.of(it));
                let dividends = [format!("({above} + {below} - 1)"), format!("({above} - 1)")];
                dividends.map(|it| self.with(node, left, &it)).into()
            }
            _ => Vec::new(),
        };
        texts.into_iter().for_each(|text| self.vary(Kind::Arithmetic, Form::Value, node, text));

        let is_step =
            word != "*" && self.source.of(right).len() == 1 && right.kind() != "identifier";
        let is_within = node.parent().is_some_and(|it| self.source.field(it, "operator") == word);
        let is_index = node
            .parent()
            .is_some_and(|it| it.kind().contains("subscript") || it.kind() == "array_access");
        if self.has_wide_integers
            && ["+", "*"].contains(&word)
            && !(is_step || is_within || is_index)
            && self.source.is_pure(node)
        {
            // A switch cannot change the type of what stands around it, so the diff must not.
            let is_stored = |it: Node<'_>| {
                it.kind().ends_with("_declarator") || self.source.field(it, "operator") == "="
            };
            let widening = match self.source.dialect {
                _ if node.parent().is_some_and(is_stored) => "",
                Dialect::C => "(long long) ",
                Dialect::Java => "(long) ",
                Dialect::Python => "",
            };
            let text = widening.to_owned() + &self.narrowed(self.source.of(node));
            self.vary(Kind::Narrower, Form::Value, node, text);
        }
    }

    fn is_no_number(&self, node: Node<'_>) -> bool {
        let is_iterator = |it: Node<'_>| ["begin", "end"].contains(&self.source.of(it));
        ["string", "string_literal", "list", "none", "null", "null_literal"].contains(&node.kind())
            || self.source.callee(node).is_some_and(is_iterator)
            || self.source.of(node) == "__name__"
    }

    fn number(&mut self, node: Node<'_>) {
        let text = self.source.of(node);
        let digits = text.trim_end_matches(['l', 'L', 'u', 'U']);
        let is_octal = digits.len() > 1 && digits.starts_with('0');
        let Some(value) = digits.parse::<i64>().ok().filter(|_| !is_octal) else { return };
        let parent = node.parent();
        // The comparison's own edits have that effect, and a status is no answer.
        let is_covered = |it: Node<'_>| {
            let is_status = it.kind() == "return_statement" && self.is_in_main(it);
            let is_order = |it: Node<'_>| ["<", "<=", ">", ">="].contains(&self.source.of(it));
            is_status || it.children(&mut it.walk()).any(is_order)
        };
        if parent.is_some_and(is_covered) {
            return;
        }
        // Another value might have another type.
        let is_alike = |new: &i64| i32::try_from(*new).is_ok() == i32::try_from(value).is_ok();
        let neighbours = [value.checked_add(1), value.checked_sub(1).filter(|_| value != 0)];
        for new in neighbours.into_iter().flatten().filter(is_alike) {
            let new = format!("{new}{}", &text[digits.len()..]);
            match parent.filter(|&it| self.is_equality(it)) {
                Some(it) => self.vary(Kind::Constant, Form::Truth, it, self.with(it, node, &new)),
                None => self.replace(Kind::Constant, Form::Value, node, new),
            }
        }
    }

    fn is_equality(&self, node: Node<'_>) -> bool {
        node.child_count() == 3
            && node.child(1).is_some_and(|it| ["==", "!="].contains(&self.source.of(it)))
    }

    fn variable(&mut self, node: Node<'_>) {
        let is_read = |it: &Node<'_>| {
            let is_shift = ["<<", ">>"].contains(&self.source.field(*it, "operator"));
            let is_index = it.kind() == "subscript_argument_list"
                || ["subscript", "index"]
                    .iter()
                    .any(|name| it.child_by_field_name(name) == Some(node));
            is_index || (is_operation(*it) && !is_shift && it.kind() != "assignment_expression")
        };
        if let Some(other) = node.parent().filter(is_read).and(self.source.neighbour(node)) {
            self.vary(Kind::Variable, Form::Value, node, other.into());
        }
    }

    fn call(&mut self, node: Node<'_>) {
        let Some(callee) = self.source.callee(node) else { return };
        let (name, arguments) = (self.source.of(callee), node.child_by_field_name("arguments"));
        let arguments =
            arguments.filter(|it| it.kind() == "argument_list").map(parts).unwrap_or_default();
        let opposite =
            |[a, b]: [&'static str; 2]| [(a, b), (b, a)].into_iter().find(|it| it.0 == name);
        let is_minimum = MINIMA.into_iter().find_map(opposite).inspect(|(_, other)| {
            // In C, only the linker would find the other one missing, and it names no line.
            if self.source.defines(other) || !self.source.defines(name) {
                self.replace(Kind::Function, Form::Value, node, self.with(node, callee, other));
            }
        });
        let is_choice = is_minimum.is_some() && name.len() <= 4 && arguments.len() == 2;
        let is_plain =
            |it: &Node<'_>| it.kind() != "keyword_argument" && !it.kind().ends_with("_splat");
        if (is_choice || (ABSOLUTES.contains(&name) && arguments.len() == 1))
            && arguments.iter().all(is_plain)
        {
            for &kept in &arguments {
                let text = self.source.of(kept).into();
                let text = if is_operation(kept) { fitted(node, text) } else { text };
                self.vary(Kind::Function, Form::Value, node, text);
            }
        }
        let is_loop =
            self.source.macro_body(name).is_some_and(|it| it.trim_start().starts_with("for"));
        if let Some(&end) = arguments.last().filter(|_| is_loop && self.is(Dialect::C)) {
            self.replace(Kind::LoopTurn, Form::Value, end, self.stepped(end, false));
        }
    }
}
