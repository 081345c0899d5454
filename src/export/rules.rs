//! The rules of one step, each as a check beside its limit's text or as a statement.

use super::code::{Binding, Code, Joint};
use super::function::{Function, Holder};
use super::spelling;
use super::support::Part;
use crate::grammar::{Expr, INFINITY, LimitId, Lookup, Property, Question, Rule, Test};

enum Action {
    Check(LimitId, Code),
    Statement(String),
}

/// The type that gathers the values of a collection.
fn gatherer(property: Property) -> (Part, &'static str) {
    match property {
        Property::Sorted => (Part::Order, "Sorted"),
        Property::Increasing => (Part::Order, "Increasing"),
        Property::Distinct => (Part::Set, "Set"),
        Property::Permutation => (Part::Permutation, "Permutation"),
        Property::Simple => (Part::Simple, "Simple"),
        Property::Connected => (Part::Connected, "Connected"),
        Property::Tree => (Part::Connected, "Tree"),
        Property::Acyclic => (Part::Acyclic, "Acyclic"),
        Property::Polygon => (Part::Polygon, "Polygon"),
        Property::Convex => (Part::Convex, "Convex"),
    }
}

impl Function<'_> {
    /// Writes the rules of a step. Those of one limit that follow each other share a line.
    pub fn check(&mut self, step: usize) {
        let rules = self.rules[step].clone();
        let actions = Vec::from_iter(rules.into_iter().flat_map(|rule| self.actions(rule)));
        let mut actions = actions.into_iter().peekable();
        while let Some(action) = actions.next() {
            match action {
                Action::Statement(statement) => self.body.push(statement),
                Action::Check(limit, first) => {
                    let mut all = vec![first];
                    let is_same =
                        |it: &Action| matches!(it, Action::Check(other, _) if *other == limit);
                    while let Some(Action::Check(_, next)) = actions.next_if(is_same) {
                        all.push(next);
                    }
                    let text = spelling::message(&self.grammar.limits[limit]);
                    self.body.require(&Code::join(Joint::And, all), &text);
                }
            }
        }
    }

    fn actions(&mut self, rule: &Rule) -> Vec<Action> {
        let field = self.grammar.field_at(rule.step).map(|it| &self.grammar.fields[it]);
        let holds = match (&rule.test, field) {
            (Test::Compare(comparison), _) => self.comparison(comparison),
            (Test::Among(slot, values), _) => self.listed(&Expr::Slot(*slot), values, true),
            (Test::Characters(class), Some(field)) => {
                let characters = self.characters(&field.name, class);
                Code::atom(format!("{characters}.make_up({})", self.field_name(field)))
            }
            (Test::Words(words), Some(field)) => self.is_listed(field, words),
            (Test::Matches(pattern), Some(field)) => self.matches(field, pattern),
            (Test::Characters(_) | Test::Words(_) | Test::Matches(_), None) => Code::atom("false"),
            (Test::Add(sum, term), _) => return self.add(*sum, term, rule.limit),
            (Test::CloseSum(sum), _) => {
                let (running, whole) =
                    (self.running(*sum), self.slot(self.grammar.sums[*sum].slot));
                return vec![Action::Statement(format!("{whole} = {running}.close();"))];
            }
            (Test::Insert(collection), _) => return vec![self.insert(*collection)],
            (Test::CloseCollection(collection), _) => return vec![self.close(*collection)],
            (Test::Store(store, value), _) => return self.store(*store, value, rule.limit),
            (Test::LookUp(lookup), _) => return self.look_up(lookup),
            (Test::CloseStore(store), _) => {
                let clear = |keeper| Action::Statement(format!("{keeper}.clear();"));
                return self.keepers(*store).into_iter().map(clear).collect();
            }
        };
        vec![Action::Check(rule.limit, holds)]
    }

    fn running(&mut self, sum: usize) -> String {
        let name = &self.grammar.slots[self.grammar.sums[sum].slot].name;
        self.object(Holder::Sum(sum), &format!("running {name}"), (Part::Sum, "Sum"))
    }

    fn add(&mut self, sum: usize, term: &Expr, limit: LimitId) -> Vec<Action> {
        let running = self.running(sum);
        let adds = Code::atom(format!("{running}.add({})", self.expression(term)));
        let mut actions = vec![Action::Check(limit, adds)];
        // A sum that only grows is refused on the line where it becomes too large.
        if let Some((most, limit)) = self.grammar.sums[sum].cap.filter(|cap| cap.0 < INFINITY) {
            let (so_far, most) = (Code::atom(format!("{running}.so_far")), self.constant(most));
            actions.push(Action::Check(limit, so_far.with("<=", Binding::Comparison, &most)));
        }
        actions
    }

    fn gathered(&mut self, index: usize) -> String {
        let (grammar, collection) = (self.grammar, &self.grammar.collections[index]);
        let names = collection.members.iter().map(|&slot| format!(" {}", grammar.slots[slot].name));
        let subject =
            format!("{:?}", collection.property).to_lowercase() + &String::from_iter(names);
        self.object(Holder::Collection(index), &subject, gatherer(collection.property))
    }

    fn insert(&mut self, index: usize) -> Action {
        use Property::{Distinct, Increasing, Simple, Sorted};
        let collection = &self.grammar.collections[index];
        let members = Vec::from_iter(collection.members.iter().map(|&it| self.slot(it).text));
        let call = format!("{}.add({})", self.gathered(index), members.join(", "));
        match collection.property {
            Sorted | Increasing | Distinct | Simple => {
                Action::Check(collection.limit, Code::atom(call))
            }
            _ => Action::Statement(call + ";"),
        }
    }

    fn close(&mut self, index: usize) -> Action {
        let (collection, gathered) = (&self.grammar.collections[index], self.gathered(index));
        if let Property::Sorted | Property::Increasing | Property::Distinct = collection.property {
            return Action::Statement(format!("{gathered}.clear();"));
        }
        let vertices = collection.vertices.iter().flatten().map(|end| self.expression(end).text);
        let call = format!("{gathered}.close({})", Vec::from_iter(vertices).join(", "));
        Action::Check(collection.limit, Code::atom(call))
    }

    /// The variable that has a store's values by position.
    pub fn earlier(&mut self, index: usize) -> String {
        let store = &self.grammar.stores[index];
        let value = if self.is_string(store.slot) { "std::string" } else { "Int" };
        let kind = match u32::try_from(store.depth) {
            Ok(depth) => format!("Earlier<{value}, {depth}>"),
            Err(_) => format!("Earlier<{value}>"),
        };
        let subject = format!("earlier {}", self.grammar.slots[store.slot].name);
        self.object(Holder::Store(index), &subject, (Part::Earlier, &kind))
    }

    /// The variable that has a store's values as a set.
    pub fn members(&mut self, index: usize) -> String {
        let name = &self.grammar.slots[self.grammar.stores[index].slot].name;
        self.object(Holder::Members(index), &format!("values of {name}"), (Part::Set, "Set"))
    }

    fn extremes(&mut self, index: usize) -> String {
        let name = &self.grammar.slots[self.grammar.stores[index].slot].name;
        let kind = (Part::Extremes, "Extremes");
        self.object(Holder::Store(index), &format!("extremes of {name}"), kind)
    }

    /// A variable for each kind of question that a store is asked.
    fn keepers(&mut self, store: usize) -> Vec<String> {
        let mut keepers = Vec::new();
        for lookup in self.lookups.clone().into_iter().filter(|it| it.store == store) {
            let keeper = match lookup.question {
                Question::Back(_) => self.earlier(store),
                Question::Has(_) => self.members(store),
                Question::Least | Question::Greatest => self.extremes(store),
            };
            keepers.extend((!keepers.contains(&keeper)).then_some(keeper));
        }
        keepers
    }

    fn store(&mut self, store: usize, value: &Expr, limit: LimitId) -> Vec<Action> {
        let code = self.expression(value);
        // Only `min` and `max` keep a term that is computed, and so may have no value.
        let add = |keeper| match value {
            Expr::Slot(_) => Action::Statement(format!("{keeper}.add({code});")),
            _ => Action::Check(limit, Code::atom(format!("{keeper}.add({code})"))),
        };
        self.keepers(store).into_iter().map(add).collect()
    }

    /// Keeps an extreme for later steps. Other questions are asked where their answers are used.
    fn look_up(&mut self, lookup: &Lookup) -> Vec<Action> {
        let end = match lookup.question {
            Question::Least => "least",
            Question::Greatest => "greatest",
            Question::Back(_) | Question::Has(_) => return Vec::new(),
        };
        let extremes = self.extremes(lookup.store);
        let keep = |(slot, member)| {
            Action::Statement(format!("{} = {extremes}.{member};", self.slot(slot)))
        };
        [(lookup.slot, end), (lookup.count, "count")].map(keep).into()
    }
}
