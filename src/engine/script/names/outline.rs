//! Finds what a Lua file does with its names: which it assigns, and which it gives to a call or to a field.
//!
//! It reads the tokens once, with a stack of the open brackets and blocks. It does not parse.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::lexer::{Lines, Token, TokenKind, tokens};

/// What stands in a [`Receiver`]'s path for an index in square brackets.
const ANY_ENTRY: &str = "[";
/// What stands there for a call.
const CALL: &str = "(";
/// The most names that are read in a list such as `local a, b, c`. Lua allows a function no more locals.
const LONGEST_NAME_LIST: isize = 200;

/// The words between which a name is a whole value, and no part of a larger expression.
const BEFORE_VALUE: [&str; 5] = ["=", "(", "{", ",", ";"];
#[rustfmt::skip]
const AFTER_VALUE: [&str; 20] = [
    ",", ";", ")", "}", "", "name", "local", "function", "return", "break", "goto", "if", "elseif", "else", "for",
    "while", "repeat", "until", "do", "end",
];

#[derive(Default)]
pub struct Outline {
    /// The names that something assigns, as a global or not.
    pub assigned: BTreeSet<String>,
    /// The locals, with the line that first declares each.
    pub locals: BTreeMap<String, usize>,
    /// How often each name stands by itself, or after `_G.`.
    pub counts: BTreeMap<String, usize>,
    /// For each name and line, what the name is given to. None if that line also uses it in another way, as in a test.
    pub receivers: BTreeMap<String, BTreeMap<usize, Option<Receiver>>>,
}

/// A function that is called, or an object whose field is assigned.
#[derive(Clone, Default)]
pub struct Receiver {
    /// For `rigs.orbit`, that is `rigs` and `orbit`.
    pub path: Vec<String>,
}

/// A block or a bracket that has yet to be closed.
struct Scope {
    kind: ScopeKind,
    /// The path that was being read when it opened, which goes on after it closes.
    outer_path: Vec<String>,
}

#[derive(Clone)]
enum ScopeKind {
    Block,
    /// Round or square brackets that are no call's.
    Brackets,
    /// The arguments of a call, or a table that is among them or that is assigned to a field.
    GivenTo(Receiver),
    /// A table that is the value of this local, or is within that value.
    TableOfLocal(String),
    OtherTable,
}

/// A name that is read as a value.
struct NameUse {
    name: String,
    line: usize,
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    /// The innermost is last.
    scopes: Vec<Scope>,
    /// The latest chain of names. For `hero.eyes`, that is `hero` and `eyes`.
    path: Vec<String>,
    /// For each local that was declared as a table, the names that stand in that table.
    names_in_tables: BTreeMap<String, Vec<NameUse>>,
}

impl Outline {
    pub fn of(text: &str) -> Outline {
        let tokens: Vec<Token> = tokens(text).flatten().collect();
        let lines = Lines::of(text);
        let mut reader = Reader::default();
        for index in 0..tokens.len() {
            reader.read(&Cursor { tokens: &tokens, lines: &lines, index });
        }
        reader.outline
    }
}

/// The present token. An `offset` counts tokens from it: -1 is the one before.
struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    lines: &'a Lines,
    index: usize,
}

impl Cursor<'_> {
    fn token(&self, offset: isize) -> Option<&Token<'_>> {
        self.tokens.get(self.index.checked_add_signed(offset)?)
    }

    /// A keyword or a symbol as it is written; "name", "string" or "number" for the others; "" beyond the file's ends.
    fn word(&self, offset: isize) -> &str {
        self.token(offset).map_or("", |token| match token.kind {
            TokenKind::Symbol => token.text,
            TokenKind::Name => "name",
            TokenKind::String => "string",
            TokenKind::Number => "number",
        })
    }

    fn text(&self, offset: isize) -> &str {
        self.token(offset).map_or("", |token| token.text)
    }

    fn line(&self) -> usize {
        self.lines.number_at(self.tokens[self.index].start)
    }

    /// Whether the token before this one ends something that can be called.
    fn follows_callee(&self) -> bool {
        matches!(self.word(-1), "name" | "string" | ")" | "]" | "}")
    }

    /// The word that comes before, or after, the list of names that this name is in. `direction` is -1 or 1.
    fn word_beyond_names(&self, direction: isize) -> &str {
        let mut offset = direction;
        for _ in 0..LONGEST_NAME_LIST {
            if self.word(offset) != "," || self.word(offset + direction) != "name" {
                return self.word(offset);
            }
            offset += 2 * direction;
        }
        ""
    }
}

impl Reader {
    fn read(&mut self, cursor: &Cursor) {
        match cursor.word(0) {
            "name" => self.read_name(cursor),
            "string" if cursor.follows_callee() => self.add_call_to_path(cursor, 0),
            "(" | "{" if cursor.follows_callee() => {
                let callee = Receiver { path: self.path.clone() };
                self.add_call_to_path(cursor, 1);
                self.open_within_path(ScopeKind::GivenTo(callee));
            }
            "[" => {
                self.path.push(ANY_ENTRY.into());
                self.open_within_path(ScopeKind::Brackets);
            }
            "{" => self.open(self.kind_of_table(cursor)),
            "(" => self.open(ScopeKind::Brackets),
            "function" | "do" | "if" | "repeat" => self.open(ScopeKind::Block),
            ")" | "}" | "]" | "end" | "until" => {
                self.path = self.scopes.pop().map(|scope| scope.outer_path).unwrap_or_default();
            }
            _ => {}
        }
    }

    fn open(&mut self, kind: ScopeKind) {
        self.scopes.push(Scope { kind, outer_path: Vec::new() });
    }

    /// Opens a call or an index, after which the present path goes on.
    fn open_within_path(&mut self, kind: ScopeKind) {
        self.scopes.push(Scope { kind, outer_path: std::mem::take(&mut self.path) });
    }

    fn innermost_scope(&self) -> Option<&ScopeKind> {
        self.scopes.last().map(|scope| &scope.kind)
    }

    fn is_at_statement_level(&self) -> bool {
        matches!(self.innermost_scope(), None | Some(ScopeKind::Block))
    }

    /// For a `{` that is no call's.
    fn kind_of_table(&self, cursor: &Cursor) -> ScopeKind {
        if let Some(outer @ (ScopeKind::GivenTo(_) | ScopeKind::TableOfLocal(_))) = self.innermost_scope() {
            return outer.clone();
        }
        if cursor.word(-3) == "local" && cursor.word(-1) == "=" {
            return ScopeKind::TableOfLocal(cursor.text(-2).to_owned());
        }
        self.assigned_object(cursor).map_or(ScopeKind::OtherTable, ScopeKind::GivenTo)
    }

    /// A call of `require` is added as the module's name. `first_argument` is that argument's offset.
    fn add_call_to_path(&mut self, cursor: &Cursor, first_argument: isize) {
        let is_module = self.path == ["require"] && cursor.word(first_argument) == "string";
        let part = if is_module { cursor.text(first_argument).trim_matches(['"', '\'']) } else { CALL };
        self.path.push(part.to_owned());
    }

    /// The object whose field is given the value that begins here, as `camera` is in `camera.aim = hero`.
    fn assigned_object(&self, cursor: &Cursor) -> Option<Receiver> {
        let (_field, object) = self.path.split_last()?;
        let is_assignment = self.is_at_statement_level() && cursor.word(-1) == "=" && !object.is_empty();
        is_assignment.then(|| Receiver { path: object.to_vec() })
    }

    fn read_name(&mut self, cursor: &Cursor) {
        let name = cursor.text(0).to_owned();
        let is_field = matches!(cursor.word(-1), "." | ":");
        if !is_field || matches!(cursor.text(-2), "_G" | "_ENV") {
            self.read_variable(cursor, &name);
        }
        if is_field {
            self.path.push(name);
            return;
        }
        // A name before `=` is assigned, or is a key in a table. Neither reads the variable.
        if cursor.word(1) != "=" {
            self.read_use(cursor, &name);
        }
        self.path = vec![name];
    }

    /// Counts a variable's name, and notes whether this declares it or assigns it.
    fn read_variable(&mut self, cursor: &Cursor, name: &str) {
        *self.outline.counts.entry(name.to_owned()).or_default() += 1;
        let is_function = cursor.word(-1) == "function" && cursor.word(1) == "(";
        let is_local = cursor.word_beyond_names(-1) == "local" || (is_function && cursor.word(-2) == "local");
        if is_local {
            self.outline.locals.entry(name.to_owned()).or_insert(cursor.line());
        } else if is_function || (self.is_at_statement_level() && cursor.word_beyond_names(1) == "=") {
            self.outline.assigned.insert(name.to_owned());
        }
    }

    fn read_use(&mut self, cursor: &Cursor, name: &str) {
        let own_use = NameUse { name: name.to_owned(), line: cursor.line() };
        let is_whole_value = BEFORE_VALUE.contains(&cursor.word(-1)) && AFTER_VALUE.contains(&cursor.word(1));
        let receiver = match self.innermost_scope() {
            _ if !is_whole_value => None,
            Some(ScopeKind::GivenTo(receiver)) => Some(receiver.clone()),
            Some(ScopeKind::TableOfLocal(local)) => {
                let local = local.clone();
                self.names_in_tables.entry(local).or_default().push(own_use);
                return;
            }
            _ => self.assigned_object(cursor),
        };
        // To give a table away is to give the names that stand in it.
        if receiver.is_some() {
            for inner_use in self.names_in_tables.remove(name).unwrap_or_default() {
                self.note_receiver(inner_use, receiver.clone());
            }
        }
        self.note_receiver(own_use, receiver);
    }

    /// A line keeps its first receiver of a name, unless it also uses the name with no receiver.
    fn note_receiver(&mut self, NameUse { name, line }: NameUse, receiver: Option<Receiver>) {
        let by_line = self.outline.receivers.entry(name).or_default();
        if receiver.is_none() || !by_line.contains_key(&line) {
            by_line.insert(line, receiver);
        }
    }
}
