//! One grammar as a C++ function, while it is written: its variables, tables and lines.

use std::collections::HashMap;

use super::code::Lines;
use super::names::Names;
use super::spelling;
use super::support::{Part, Parts};
use crate::grammar::{Automaton, Class, Grammar, Lookup, Role, Rule, Slot, Test};

/// Something of the grammar that has a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Slot(Slot),
    Sum(usize),
    Collection(usize),
    /// A store's values by position, or its extremes.
    Store(usize),
    /// A store's values as a set.
    Members(usize),
    /// The rows of each loop that is so deep, and has no name for them.
    Row(usize),
    /// A helper that is known by its declaration.
    Helper(String),
}

pub struct Function<'g> {
    pub grammar: &'g Grammar,
    /// For each step, the rules that `validate` checks.
    pub rules: Vec<Vec<&'g Rule>>,
    /// The questions that those put to stores.
    pub lookups: Vec<&'g Lookup>,
    pub names: Names,
    pub variables: HashMap<Holder, String>,
    /// What stands before the first line is read.
    pub declarations: Lines,
    pub body: Lines,
    pub parts: &'g mut Parts,
}

/// A function that reads a whole file of `grammar`. What it needs is added to `parts`.
pub fn write(name: &str, grammar: &Grammar, parts: &mut Parts) -> String {
    let mut function = Function::new(grammar, parts);
    function.steps(0..grammar.steps.len());
    let Function { declarations, body, .. } = function;
    let gap = if declarations.text.is_empty() { "" } else { "\n" };
    format!("void {name}() {{\n{}{gap}{}}}\n", declarations.text, body.text)
}

impl<'g> Function<'g> {
    fn new(grammar: &'g Grammar, parts: &'g mut Parts) -> Self {
        let (mut rules, mut lookups) = (vec![Vec::new(); grammar.steps.len()], Vec::new());
        for rule in grammar.rules.iter().filter(|rule| rule.role != Role::Implied) {
            // Two limits can ask for the same, as a tree and a simple graph do of their vertices.
            let is_same = |it: &&Rule| matches!(it.test, Test::Compare(_)) && it.test == rule.test;
            if !rules[rule.step].iter().any(is_same) {
                rules[rule.step].push(rule);
            }
            if let Test::LookUp(lookup) = &rule.test {
                lookups.push(lookup);
            }
        }
        let rows = (0..grammar.blocks.len()).filter_map(|block| grammar.as_repeat(block));
        let rows = rows.map(|repeat| &*grammar.slots[repeat.index].name);
        let names = Names::new(grammar.fields.iter().map(|field| &*field.name).chain(rows));
        let (variables, declarations, body) = Default::default();
        Self { grammar, rules, lookups, names, variables, declarations, body, parts }
    }

    /// Gives `code`, which needs `part`.
    pub fn using<T>(&mut self, part: Part, code: T) -> T {
        self.parts.insert(part);
        code
    }

    /// The name of a variable. A new one is named after `subject`, and `declare`d at the start.
    pub fn variable(
        &mut self,
        holder: Holder,
        subject: &str,
        declare: impl FnOnce(&str) -> String,
    ) -> String {
        let entry = self.variables.entry(holder).or_insert_with(|| {
            let name = self.names.invent(subject);
            declare(&name).lines().for_each(|line| self.declarations.push(line));
            name
        });
        entry.clone()
    }

    /// A variable of the type `kind`, which `part` defines.
    pub fn object(&mut self, holder: Holder, subject: &str, (part, kind): (Part, &str)) -> String {
        self.parts.insert(part);
        self.variable(holder, subject, |name| format!("{kind} {name};"))
    }

    /// The one variable of its type that is made of these `arguments`.
    pub fn helper(&mut self, subject: &str, (part, kind): (Part, &str), arguments: &str) -> String {
        self.parts.insert(part);
        let holder = Holder::Helper(format!("{kind}{arguments}"));
        self.variable(holder, subject, |name| format!("{kind} {name}{arguments};"))
    }

    /// A class of characters that is asked of the string `subject`.
    pub fn characters(&mut self, subject: &str, class: &Class) -> String {
        let members = String::from_iter(class.members().into_iter().map(char::from));
        let arguments = format!("({})", spelling::word(&members));
        let kind = (Part::Characters, "const Characters");
        self.helper(&format!("characters of {subject}"), kind, &arguments)
    }

    /// An automaton that is asked of the string `subject`.
    pub fn pattern(&mut self, subject: &str, automaton: &Automaton) -> String {
        let states = 0..automaton.state_count();
        // Characters that every state treats alike share a column.
        let mut kinds: Vec<(Vec<u16>, String)> = Vec::new();
        for byte in automaton.characters().members() {
            let column = Vec::from_iter(states.clone().map(|state| automaton.step(state, byte)));
            match kinds.iter_mut().find(|kind| kind.0 == column) {
                Some(kind) => kind.1.push(byte.into()),
                None => kinds.push((column, char::from(byte).into())),
            }
        }
        let row = |state: u16| {
            let next = kinds.iter().map(|kind| format!(" {},", kind.0[usize::from(state)]));
            format!("    {},{}\n", u8::from(automaton.can_end(state, 0)), String::from_iter(next))
        };
        let heading = Vec::from_iter(kinds.iter().map(|kind| spelling::word(&kind.1))).join(", ");
        let arguments = format!("({{{heading}}}, {{\n{}}})", String::from_iter(states.map(row)));
        self.helper(&format!("pattern of {subject}"), (Part::Pattern, "const Pattern"), &arguments)
    }
}
