//! Finds the edits that a source allows. None needs to be right: the compiler has the last word.

mod declarations;
mod expressions;
mod statements;

use tree_sitter::Node;

use super::edit::{Edit, Form, Kind};
use super::syntax::{Dialect, Source, innermost, is_function, parts};

/// A switch holds a copy of what it changes, so large parts are changed only within.
const MOST_NODES: usize = 100;
const MOST_DEPTH: usize = 200;
/// A compiler needs the values in these, or they are no part of the method.
const FIXED: [&str; 17] = [
    "template_argument_list",
    "array_declarator",
    "enumerator",
    "static_assert_declaration",
    "sizeof_expression",
    "decltype",
    "parameter_list",
    "initializer_list",
    "preproc_def",
    "preproc_function_def",
    "switch_label",
    "annotation",
    "assert_statement",
    "string",
    "case_pattern",
    "decorator",
    "parameters",
];

struct Finder<'a> {
    source: &'a Source<'a>,
    /// Otherwise no integer can be made narrower.
    has_wide_integers: bool,
    edits: Vec<Edit>,
}

pub fn edits(source: &Source<'_>) -> Vec<Edit> {
    let is_wide = |word| source.mentions(word) > 0;
    let has_wide_integers = source.dialect == Dialect::Python
        || ["long", "int64_t", "uint64_t", "__int64"].into_iter().any(is_wide);
    let mut finder = Finder { source, has_wide_integers, edits: Vec::new() };
    finder.visit(source.root(), source.dialect == Dialect::Python, 0);
    finder.edits.retain(|it| it.diff(source.text).is_some());
    finder.edits.sort_by(|a, b| (a.span.start, &a.text).cmp(&(b.span.start, &b.text)));
    finder.edits.dedup_by(|a, b| (&a.span, &a.text) == (&b.span, &b.text));
    finder.edits
}

impl Finder<'_> {
    /// `is_run` says whether the node is computed while the program runs.
    fn visit(&mut self, node: Node<'_>, is_run: bool, depth: usize) {
        if depth > MOST_DEPTH || self.is_idle(node) {
            return;
        }
        if !node.has_error() {
            self.declaration(node);
        }
        if FIXED.contains(&node.kind()) || self.is_constant(node) {
            return;
        }
        if is_run {
            self.statement(node);
            self.expression(node);
        }
        let field = |name| node.child_by_field_name(name);
        let fixed = match node.kind() {
            "case_statement" => field("value"),
            "preproc_if" | "preproc_elif" => field("condition"),
            _ => None,
        };
        for part in parts(node).into_iter().filter(|&it| Some(it) != fixed) {
            let is_body = (is_function(node) && field("body") == Some(part))
                || node.kind() == "static_initializer";
            self.visit(part, is_run || is_body, depth + 1);
        }
    }

    /// Whether it is a function that nothing calls, as many in a contestant's template are, or a
    /// check or a note that has no part in the answer.
    fn is_idle(&self, node: Node<'_>) -> bool {
        let source = self.source;
        if let Some(name) = source.callee(node) {
            return ["assert", "setrecursionlimit", "stack_size", "tie", "sync_with_stdio"]
                .contains(&source.of(name));
        }
        let name = is_function(node).then(|| innermost(node, &["declarator", "name"])).flatten();
        name.filter(|it| it.kind().ends_with("identifier")).map(|it| source.of(it)).is_some_and(
            |name| {
                let is_implied = ["main", "run", "compare", "compareTo"].contains(&name)
                    || name.starts_with("__");
                source.mentions(name) == 1 && !is_implied
            },
        )
    }

    fn is_constant(&self, node: Node<'_>) -> bool {
        let words: &[&str] = match node.kind() {
            "declaration" => &["const", "constexpr", "static"],
            "function_definition" | "if_statement" => &["constexpr", "consteval"],
            _ => return false,
        };
        node.children(&mut node.walk()).any(|it| words.contains(&self.source.of(it)))
    }

    fn is(&self, dialect: Dialect) -> bool {
        self.source.dialect == dialect
    }

    fn add(
        &mut self,
        kind: Kind,
        form: Form,
        node: Node<'_>,
        text: String,
        differs: Option<String>,
    ) {
        if !node.has_error() && node.descendant_count() <= MOST_NODES {
            self.edits.push(Edit { kind, form, span: node.byte_range(), text, differs });
        }
    }

    /// An edit of an expression that may compute more than the original, and so might crash.
    fn replace(&mut self, kind: Kind, form: Form, node: Node<'_>, text: String) {
        self.add(kind, form, node, text, None);
    }

    /// An edit of an expression whose result can be compared with the original's.
    fn vary(&mut self, kind: Kind, form: Form, node: Node<'_>, text: String) {
        let old = self.source.of(node);
        let differs = match (form, self.source.dialect) {
            (Form::Truth, Dialect::Python) => format!("(not ({old})) != (not ({text}))"),
            (Form::Truth, _) => format!("!({old}) != !({text})"),
            _ => format!("({old}) != ({text})"),
        };
        self.add(kind, form, node, text, self.source.is_pure(node).then_some(differs));
    }

    /// The text of `node`, with other `text` for a `part` of it.
    fn with(&self, node: Node<'_>, part: Node<'_>, text: &str) -> String {
        let whole = self.source.text;
        [
            &whole[node.start_byte()..part.start_byte()],
            text,
            &whole[part.end_byte()..node.end_byte()],
        ]
        .concat()
    }

    /// The text of `node`, in brackets unless it binds as tightly as one of these `operators`.
    fn operand(&self, node: Node<'_>, operators: &[&str]) -> String {
        let text = self.source.of(node);
        let is_loose =
            is_operation(node) && !operators.contains(&self.source.field(node, "operator"));
        if is_loose { format!("({text})") } else { text.into() }
    }

    /// `node` and one more, or one less.
    fn stepped(&self, node: Node<'_>, is_up: bool) -> String {
        let sign = if is_up { '+' } else { '-' };
        format!("{} {sign} 1", self.operand(node, &["+", "-", "*", "/", "//", "%"]))
    }

    fn halved(&self, node: Node<'_>) -> String {
        let operator = if self.is(Dialect::Python) { "//" } else { "/" };
        format!("{} {operator} 2", self.operand(node, &["*"]))
    }

    /// An expression's value as 32 bits hold it.
    fn narrowed(&self, text: &str) -> String {
        match self.source.dialect {
            Dialect::Python => format!("as_int32({text})"),
            _ => format!("({}) ({text})", self.narrow_type()),
        }
    }

    fn narrow_type(&self) -> &'static str {
        if self.source.macro_body("int").is_some() { "signed" } else { "int" }
    }
}

fn is_operation(node: Node<'_>) -> bool {
    let kind = node.kind();
    kind.ends_with("_operator")
        || ["binary", "conditional", "ternary", "assignment", "comma", "named"]
            .iter()
            .any(|it| kind.strip_suffix("_expression") == Some(it))
}

/// `text` for the place of `node`, in brackets if an operator stands beside it.
fn fitted(node: Node<'_>, text: String) -> String {
    let binds = |it: Node<'_>| is_operation(it) && it.kind() != "assignment_expression";
    if node.parent().is_some_and(binds) { format!("({text})") } else { text }
}
