//! What a Lua file does with its names: which it assigns, and which it gives to a call or to a field.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::lexer::{Kind, Lines, Token, tokens};

/// In a [`Receiver`]'s path: an index in square brackets, and a call.
const ANY_ENTRY: &str = "[";
const CALL: &str = "(";

#[derive(Default)]
pub struct Outline {
    /// Names that something assigns, as a global or not.
    pub assigned: BTreeSet<String>,
    /// The locals, with the line that first declares each.
    pub locals: BTreeMap<String, usize>,
    /// How often each name stands by itself, or after `_G.`.
    pub counts: BTreeMap<String, usize>,
    /// For each name and line, what it is given to. None if that line also uses it in another way, as in a test.
    pub given: BTreeMap<String, BTreeMap<usize, Option<Receiver>>>,
}

/// A function that is called, or an object whose field is assigned.
#[derive(Clone, Default)]
pub struct Receiver {
    /// As in `rigs`, `orbit`.
    pub path: Vec<String>,
}

/// What is open at a place in the text.
enum Open {
    Block,
    /// Round or square brackets that are no call's.
    Brackets,
    /// The arguments of a call, or a table that is among them or that is assigned to a field.
    Given(Receiver),
    /// A table that is the value of this local, or is within that value.
    Local(String),
    Table,
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    /// With each, the path that was being read when it opened.
    open: Vec<(Open, Vec<String>)>,
    /// The latest chain of names, such as `hero`, `eyes`.
    path: Vec<String>,
    /// The names that stand in the table that each local was declared as, with their lines.
    in_tables: BTreeMap<String, Vec<(String, usize)>>,
}

impl Outline {
    pub fn of(text: &str) -> Outline {
        let tokens: Vec<Token> = tokens(text).flatten().collect();
        let lines = Lines::of(text);
        let mut reader = Reader::default();
        for place in 0..tokens.len() {
            reader.read(&Cursor { tokens: &tokens, lines: &lines, place });
        }
        reader.outline
    }
}

/// A place among the tokens.
struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    lines: &'a Lines,
    place: usize,
}

impl Cursor<'_> {
    /// The token that many further on.
    fn token(&self, offset: isize) -> Option<&Token<'_>> {
        self.tokens.get(self.place.checked_add_signed(offset)?)
    }

    /// A token's text. A string, a number and a name each have a word of their own.
    fn word(&self, offset: isize) -> &str {
        self.token(offset).map_or("", |token| match token.kind {
            Kind::Symbol => token.text,
            Kind::Name => "name",
            Kind::String => "string",
            Kind::Number => "number",
        })
    }

    fn text(&self, offset: isize) -> String {
        self.token(offset).map_or("", |token| token.text).to_owned()
    }

    /// Whether the token before this one ends something that can be called.
    fn follows_callee(&self) -> bool {
        matches!(self.word(-1), "name" | "string" | ")" | "]" | "}")
    }

    /// The word that comes before, or after, the list of names that this one is in. `way` is -1 or 1.
    fn beyond_names(&self, way: isize) -> &str {
        const LONGEST_LIST: isize = 200;
        let mut offsets = (0..LONGEST_LIST).map(|count| way * (1 + 2 * count));
        let end = offsets.find(|offset| self.word(*offset) != "," || self.word(offset + way) != "name");
        end.map_or("", |offset| self.word(offset))
    }
}

impl Reader {
    fn read(&mut self, cursor: &Cursor) {
        match cursor.word(0) {
            "name" => self.read_name(cursor),
            "string" if cursor.follows_callee() => self.note_call(cursor, 0),
            "function" | "do" | "if" | "repeat" => self.open.push((Open::Block, Vec::new())),
            "(" | "{" if cursor.follows_callee() => {
                let receiver = Receiver { path: self.path.clone() };
                self.note_call(cursor, 1);
                self.open.push((Open::Given(receiver), std::mem::take(&mut self.path)));
            }
            "{" => {
                let open = match self.open.last() {
                    Some((Open::Given(receiver), _)) => Open::Given(receiver.clone()),
                    Some((Open::Local(name), _)) => Open::Local(name.clone()),
                    _ if cursor.word(-1) == "=" && cursor.word(-3) == "local" => Open::Local(cursor.text(-2)),
                    _ => self.assigned_object(cursor).map_or(Open::Table, Open::Given),
                };
                self.open.push((open, Vec::new()));
            }
            "[" => {
                self.path.push(ANY_ENTRY.into());
                self.open.push((Open::Brackets, std::mem::take(&mut self.path)));
            }
            "(" => self.open.push((Open::Brackets, Vec::new())),
            ")" | "}" | "]" | "end" | "until" => self.path = self.open.pop().map(|(_, path)| path).unwrap_or_default(),
            _ => {}
        }
    }

    /// Adds a call to the path. For `require`, that is the module's name. `first` is the offset of the first argument.
    fn note_call(&mut self, cursor: &Cursor, first: isize) {
        let is_module = self.path == ["require"] && cursor.word(first) == "string";
        self.path.push(if is_module { cursor.text(first).trim_matches(['"', '\'']).into() } else { CALL.into() });
    }

    fn is_statement_level(&self) -> bool {
        matches!(self.open.last(), None | Some((Open::Block, _)))
    }

    /// The object whose field is given the value that begins here, as `camera` in `camera.aim = hero`.
    fn assigned_object(&self, cursor: &Cursor) -> Option<Receiver> {
        let (_, object) = self.path.split_last()?;
        let is_assignment = self.is_statement_level() && cursor.word(-1) == "=" && !object.is_empty();
        is_assignment.then(|| Receiver { path: object.to_vec() })
    }

    fn read_name(&mut self, cursor: &Cursor) {
        let name = cursor.text(0);
        let line = cursor.lines.number_at(cursor.tokens[cursor.place].start);
        let is_field = matches!(cursor.word(-1), "." | ":");
        if !is_field || matches!(&*cursor.text(-2), "_G" | "_ENV") {
            *self.outline.counts.entry(name.clone()).or_default() += 1;
            let is_function = cursor.word(-1) == "function" && cursor.word(1) == "(";
            if cursor.beyond_names(-1) == "local" || (is_function && cursor.word(-2) == "local") {
                self.outline.locals.entry(name.clone()).or_insert(line);
            } else if is_function || (self.is_statement_level() && cursor.beyond_names(1) == "=") {
                self.outline.assigned.insert(name.clone());
            }
        }
        if is_field {
            self.path.push(name);
            return;
        }
        // A key of a table is no use of a variable.
        if cursor.word(1) != "=" {
            self.read_use(cursor, &name, line);
        }
        self.path = vec![name];
    }

    fn read_use(&mut self, cursor: &Cursor, name: &str, line: usize) {
        #[rustfmt::skip]
        let is_whole_value = matches!(cursor.word(-1), "=" | "(" | "{" | "," | ";") && matches!(
            cursor.word(1),
            "," | ";" | ")" | "}" | "" | "name" | "local" | "function" | "return" | "break" | "goto" | "if" | "elseif"
                | "else" | "for" | "while" | "repeat" | "until" | "do" | "end"
        );
        let receiver = match self.open.last() {
            _ if !is_whole_value => None,
            Some((Open::Given(receiver), _)) => Some(receiver.clone()),
            Some((Open::Local(local), _)) => {
                self.in_tables.entry(local.clone()).or_default().push((name.to_owned(), line));
                return;
            }
            _ => self.assigned_object(cursor),
        };
        // To give a table is to give what stands in it.
        let inner = receiver.as_ref().and_then(|_| self.in_tables.remove(name)).unwrap_or_default();
        for (name, line) in inner.into_iter().chain([(name.to_owned(), line)]) {
            let uses = self.outline.given.entry(name).or_default();
            if receiver.is_none() || !uses.contains_key(&line) {
                uses.insert(line, receiver.clone());
            }
        }
    }
}
