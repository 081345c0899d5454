//! Edits of conditions, loops, assignments and exits.

use tree_sitter::Node;

use super::Finder;
use crate::mutants::edit::{Form, Kind};
use crate::mutants::syntax::{Dialect, ancestors, descendants, is_function, parts};

/// Any test shows that a statement with one of these is missing.
const TRANSFERS: [&str; 12] = [
    "cin", "cout", "scanf", "printf", "puts", "print", "println", "input", "readline", "write",
    "flush", "main",
];

impl Finder<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "conditional_expression" if self.is(Dialect::Python) => {
                self.condition(parts(node).get(1).copied())
            }
            "if_statement" | "elif_clause" | "conditional_expression" | "ternary_expression" => {
                self.condition(field("condition"))
            }
            "for_statement" | "for_in_clause" if self.is(Dialect::Python) => {
                self.items(field("right"))
            }
            "for_statement" => self.first_turn(node),
            "expression_statement" => self.effect(node),
            "break_statement" | "continue_statement" | "return_statement" if is_early(node) => {
                self.restate(Kind::EarlyExit, node, None, None)
            }
            _ => {}
        }
    }

    fn condition(&mut self, node: Option<Node<'_>>) {
        let inner =
            |it: &Node<'_>| matches!(it.kind(), "condition_clause" | "parenthesized_expression");
        let Some(node) = node.and_then(|it| if inner(&it) { parts(it).pop() } else { Some(it) })
        else {
            return;
        };
        let words = match self.source.dialect {
            Dialect::C => ["0", "1"],
            Dialect::Java => ["false", "true"],
            Dialect::Python => ["False", "True"],
        };
        if node.kind() != "declaration" && !self.source.of(node).contains("__name__") {
            words
                .into_iter()
                .for_each(|it| self.vary(Kind::Condition, Form::Truth, node, it.into()));
        }
    }

    /// What a Python loop goes through.
    fn items(&mut self, node: Option<Node<'_>>) {
        let Some(node) = node else { return };
        let text = self.source.of(node);
        let is_range = self.source.field(node, "function") == "range";
        let list = if is_range { text.into() } else { format!("list({text})") };
        for part in ["[1:]", "[:-1]"].into_iter().filter(|_| node.kind() != "expression_list") {
            self.replace(Kind::LoopTurn, Form::Value, node, format!("{list}{part}"));
        }
    }

    /// The last turn is skipped by an edit of the comparison.
    fn first_turn(&mut self, node: Node<'_>) {
        let start = ["initializer", "init"].into_iter().find_map(|it| node.child_by_field_name(it));
        let value = start.into_iter().flat_map(descendants).find_map(|it| match it.kind() {
            "assignment_expression" => it.child_by_field_name("right"),
            "init_declarator" | "variable_declarator" => it.child_by_field_name("value"),
            _ => None,
        });
        let Some(value) = value else { return };
        let is_up = !self.source.field(node, "update").contains('-');
        let text = match self.source.of(value).parse::<i32>() {
            Ok(number) => (i64::from(number) + if is_up { 1 } else { -1 }).to_string(),
            Err(_) => self.stepped(value, is_up),
        };
        self.replace(Kind::LoopTurn, Form::Value, value, text);
    }

    fn effect(&mut self, statement: Node<'_>) {
        let (source, [node]) =
            (self.source, parts(statement)[..].try_into().unwrap_or([statement]));
        if descendants(statement)
            .take(super::MOST_NODES)
            .any(|it| TRANSFERS.contains(&source.of(it)))
        {
            return;
        }
        let [left, operator, right] =
            ["left", "operator", "right"].map(|it| source.field(node, it));
        match node.kind() {
            "assignment_expression" | "augmented_assignment" if operator != "=" => {
                self.restate(Kind::Dropped, statement, None, None);
                self.update(statement, node);
            }
            "assignment_expression" | "assignment" if !self.may_be_first(node, left) => {
                let is_reset = right.parse::<i64>().is_ok() && source.is_pure(parts(node)[0]);
                self.restate(
                    Kind::Dropped,
                    statement,
                    None,
                    is_reset.then(|| format!("{left} != {right}")),
                );
            }
            "update_expression" | "call" | "call_expression" | "method_invocation" => {
                self.restate(Kind::Dropped, statement, None, None)
            }
            _ => {}
        }
    }

    /// An assignment such as `sum += a`.
    fn update(&mut self, statement: Node<'_>, node: Node<'_>) {
        let [left, operator, right] =
            ["left", "operator", "right"].map(|it| node.child_by_field_name(it));
        let Some(((left, operator), right)) = left.zip(operator).zip(right) else { return };
        let word = self.source.of(operator).trim_end_matches('=');
        if let Some((_, other)) =
            [("+", "-="), ("-", "+="), ("*", "+=")].into_iter().find(|it| it.0 == word)
        {
            self.restate(
                Kind::Arithmetic,
                statement,
                Some(self.with(statement, operator, other)),
                None,
            );
        }
        if self.has_wide_integers
            && ["+", "*"].contains(&word)
            && [left, right].iter().all(|&it| self.source.is_pure(it))
        {
            let name = self.source.of(left);
            let value = format!("{name} {word} {}", self.operand(right, &["*"]));
            let narrow = self.narrowed(&value);
            let text = self.with(statement, node, &format!("{name} = {narrow}"));
            self.restate(
                Kind::Narrower,
                statement,
                Some(text),
                Some(format!("{value} != {narrow}")),
            );
        }
    }

    /// Whether the variable may have no value without this assignment. Only C lets that pass.
    fn may_be_first(&self, node: Node<'_>, name: &str) -> bool {
        match self.source.dialect {
            Dialect::C => false,
            Dialect::Java => self.source.is_declared_unset(name),
            Dialect::Python => {
                let is_nested = ancestors(node).any(|it| {
                    ["if", "for", "while"].contains(&it.kind().trim_end_matches("_statement"))
                });
                !name.contains('[') && (!is_nested || self.source.mentions(name) < 3)
            }
        }
    }

    /// Replaces a statement, or drops it if there is no `text`.
    fn restate(
        &mut self,
        kind: Kind,
        node: Node<'_>,
        text: Option<String>,
        differs: Option<String>,
    ) {
        let is_python = self.is(Dialect::Python);
        // In Python, only a statement with a line to itself can go into an `if`.
        let (before, after) =
            (&self.source.text[..node.start_byte()], &self.source.text[node.end_byte()..]);
        let is_alone = before.rsplit('\n').next().is_some_and(|it| it.trim().is_empty())
            && !after.trim_start_matches([' ', '\t']).starts_with(';');
        if is_alone || !is_python {
            let text = text.unwrap_or(if is_python { "pass" } else { ";" }.into());
            self.add(kind, Form::Statement, node, text, differs);
        }
    }

    pub(super) fn is_in_main(&self, node: Node<'_>) -> bool {
        let function =
            ancestors(node).find(|&it| is_function(it) || it.kind() == "lambda_expression");
        function.is_some_and(|it| {
            self.source.field(it, "declarator").split('(').next().map(str::trim) == Some("main")
        })
    }
}

/// Whether an exit is in an `if` with no `else`, so that the program could go on without it.
fn is_early(exit: Node<'_>) -> bool {
    let around = ancestors(exit).find(|it| !matches!(it.kind(), "compound_statement" | "block"));
    around.is_some_and(|it| {
        it.kind() == "if_statement" && it.child_by_field_name("alternative").is_none()
    })
}
