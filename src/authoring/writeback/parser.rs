//! Reads a text into a [`Syntax`], by the grammar in section 9 of Lua 5.4's manual.
//!
//! Whatever has an operator is only [`Form::Computed`], so their precedence does not matter here.

use std::ops::Range;

use super::syntax::{Call, Expr, Field, Form, Local, Syntax};
use crate::engine::lexer::{Kind, Mistake, Token, tokens};

/// How deep blocks and expressions may lie within each other. Lua's own limit is the same.
const DEEPEST: usize = 200;
const UNARY: [&str; 4] = ["-", "not", "#", "~"];
const BINARY: [&str; 21] = [
    "+", "-", "*", "/", "//", "^", "%", "&", "~", "|", ">>", "<<", "..", "<", "<=", ">", ">=", "==", "~=", "and", "or",
];
/// What may follow a block. The empty one is the end of the text.
const BLOCK_ENDS: [&str; 5] = ["end", "else", "elseif", "until", ""];

type Read<T = ()> = Result<T, Mistake>;

struct Parser<'a> {
    /// The last is an empty one, at the end of the text.
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    syntax: Syntax,
    /// The places among the syntax's locals of those whose blocks have not ended.
    in_scope: Vec<usize>,
}

/// A name or a bracketed expression, with its indices and its calls.
struct Suffixed {
    form: Form,
    ends_in_call: bool,
}

pub fn parse(text: &str) -> Read<Syntax> {
    let end = Token { kind: Kind::Symbol, text: "", start: text.len() };
    let tokens = tokens(text).chain([Ok(end)]).collect::<Read<_>>()?;
    let mut parser = Parser { tokens, next: 0, depth: 0, syntax: Syntax::default(), in_scope: Vec::new() };
    parser.syntax.statements = parser.statements()?;
    match parser.peek().text {
        "" => Ok(parser.syntax),
        _ => Err(parser.unexpected("a statement")),
    }
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    /// From a place to the end of the last token that has been taken.
    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next - 1].end()
    }

    /// Takes the next token, if it is this symbol.
    fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.peek().text == symbol;
        self.next += usize::from(is_next);
        is_next
    }

    fn take_any(&mut self, symbols: &[&str]) -> bool {
        symbols.iter().any(|symbol| self.take(symbol))
    }

    fn unexpected(&self, expected: &str) -> Mistake {
        Mistake { at: self.peek().start, cause: format!("expected {expected}") }
    }

    fn expect(&mut self, symbol: &str) -> Read {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn name(&mut self) -> Read<Token<'a>> {
        let token = self.peek();
        if token.kind != Kind::Name {
            return Err(self.unexpected("a name"));
        }
        self.next += 1;
        Ok(token)
    }

    /// A name that stands for a variable.
    fn variable(&mut self) -> Read<&'a str> {
        let name = self.name()?;
        self.syntax.uses.push((name.text.into(), name.start));
        Ok(name.text)
    }

    /// One or more, with commas between them.
    fn list<T>(&mut self, item: fn(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn deeper<T>(&mut self, read: fn(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == DEEPEST {
            return Err(Mistake { at: self.peek().start, cause: "this is nested too deeply".into() });
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// The local can be named from the next token on.
    fn declare(&mut self, name: Token, value: Option<Expr>) {
        let scope = self.peek().start..usize::MAX;
        self.in_scope.push(self.syntax.locals.len());
        self.syntax.locals.push(Local { name: name.text.into(), at: name.start, scope, value });
    }

    /// Reads something whose locals end with it. `names` are its first.
    fn scoped(&mut self, names: Vec<Token>, read: fn(&mut Self) -> Read) -> Read {
        let outer = self.in_scope.len();
        names.into_iter().for_each(|name| self.declare(name, None));
        read(self)?;
        let end = self.peek().start;
        self.in_scope.drain(outer..).for_each(|local| self.syntax.locals[local].scope.end = end);
        Ok(())
    }

    fn block(&mut self, names: Vec<Token>) -> Read {
        self.scoped(names, |parser| parser.statements().map(drop))
    }

    /// Returns the span of each, without its semicolon.
    fn statements(&mut self) -> Read<Vec<Range<usize>>> {
        let mut spans = Vec::new();
        while !BLOCK_ENDS.contains(&self.peek().text) {
            let start = self.peek().start;
            if !self.take(";") {
                self.deeper(Self::statement)?;
                spans.push(self.span_from(start));
            }
        }
        Ok(spans)
    }

    fn statement(&mut self) -> Read {
        let first = self.peek();
        if first.kind == Kind::Name || first.text == "(" {
            return self.call_or_assignment();
        }
        let rest: fn(&mut Self) -> Read = match first.text {
            "break" => |_| Ok(()),
            "goto" => |parser| parser.name().map(drop),
            "::" => |parser| parser.name().and_then(|_| parser.expect("::")),
            "do" => |parser| parser.block(Vec::new()).and_then(|()| parser.expect("end")),
            "while" => |parser| parser.expression().and_then(|_| parser.loop_body(Vec::new())),
            "repeat" => |parser| parser.scoped(Vec::new(), Self::after_repeat),
            "if" => Self::after_if,
            "for" => Self::after_for,
            "function" => Self::after_function,
            "local" => Self::after_local,
            "return" => Self::after_return,
            _ => return Err(self.unexpected("a statement")),
        };
        self.next += 1;
        rest(self)
    }

    fn call_or_assignment(&mut self) -> Read {
        if self.suffixed()?.ends_in_call {
            return Ok(());
        }
        while self.take(",") {
            self.suffixed()?;
        }
        self.expect("=")?;
        self.list(Self::expression).map(drop)
    }

    fn loop_body(&mut self, names: Vec<Token>) -> Read {
        self.expect("do")?;
        self.block(names)?;
        self.expect("end")
    }

    /// Its condition sees the locals of its block.
    fn after_repeat(&mut self) -> Read {
        self.statements()?;
        self.expect("until")?;
        self.expression().map(drop)
    }

    fn after_if(&mut self) -> Read {
        loop {
            self.expression()?;
            self.expect("then")?;
            self.block(Vec::new())?;
            if !self.take("elseif") {
                break;
            }
        }
        if self.take("else") {
            self.block(Vec::new())?;
        }
        self.expect("end")
    }

    fn after_for(&mut self) -> Read {
        let names = self.list(Self::name)?;
        if !self.take("=") {
            self.expect("in")?;
        }
        self.list(Self::expression)?;
        self.loop_body(names)
    }

    fn after_function(&mut self) -> Read {
        self.variable()?;
        while self.take(".") {
            self.name()?;
        }
        let mut implicit = Vec::new();
        if self.take(":") {
            implicit.push(Token { text: "self", ..self.name()? });
        }
        self.function_body(implicit)
    }

    /// `parameters` are those that are not written.
    fn function_body(&mut self, mut parameters: Vec<Token<'a>>) -> Read {
        self.expect("(")?;
        if self.peek().text != ")" {
            let written = self.list(|parser| if parser.take("...") { Ok(None) } else { parser.name().map(Some) })?;
            parameters.extend(written.into_iter().flatten());
        }
        self.expect(")")?;
        self.block(parameters)?;
        self.expect("end")
    }

    fn after_local(&mut self) -> Read {
        if self.take("function") {
            let name = self.name()?;
            self.declare(name, None);
            return self.function_body(Vec::new());
        }
        let names = self.list(Self::name_with_attribute)?;
        let mut values = if self.take("=") { self.list(Self::expression)? } else { Vec::new() }.into_iter();
        names.into_iter().for_each(|name| self.declare(name, values.next()));
        Ok(())
    }

    fn name_with_attribute(&mut self) -> Read<Token<'a>> {
        let name = self.name()?;
        if self.take("<") {
            self.name()?;
            self.expect(">")?;
        }
        Ok(name)
    }

    fn after_return(&mut self) -> Read {
        let next = self.peek().text;
        if next == ";" || BLOCK_ENDS.contains(&next) { Ok(()) } else { self.list(Self::expression).map(drop) }
    }

    fn expression(&mut self) -> Read<Expr> {
        let start = self.peek().start;
        let mut form = self.deeper(Self::operand)?;
        while self.take_any(&BINARY) {
            self.deeper(Self::operand)?;
            form = Form::Computed;
        }
        Ok(Expr { span: self.span_from(start), form })
    }

    fn operand(&mut self) -> Read<Form> {
        let first = self.peek();
        if self.take_any(&UNARY) {
            return Ok(match self.deeper(Self::operand)? {
                Form::Number(number) if first.text == "-" => Form::Number(number.map(|it| -it)),
                _ => Form::Computed,
            });
        }
        if self.take("function") {
            return self.function_body(Vec::new()).map(|()| Form::Computed);
        }
        let form = match (first.kind, first.text) {
            (Kind::Number, text) => Form::Number(text.parse().ok()),
            (Kind::String, _) => Form::Text(first.string()),
            (_, "true" | "false" | "nil") => Form::Word,
            (_, "...") => Form::Computed,
            (_, "{") => return self.table(),
            (Kind::Name, _) | (_, "(") => return Ok(self.suffixed()?.form),
            _ => return Err(self.unexpected("a value")),
        };
        self.next += 1;
        Ok(form)
    }

    fn table(&mut self) -> Read<Form> {
        self.expect("{")?;
        let mut fields = Vec::new();
        while self.peek().text != "}" {
            let start = self.peek().start;
            let key = self.key()?;
            let value = self.expression()?;
            let separator = self.take_any(&[",", ";"]).then(|| self.span_from(start).end);
            fields.push(Field { start, key, value, separator });
            if separator.is_none() {
                break;
            }
        }
        self.expect("}")?;
        Ok(Form::Table(fields))
    }

    /// A [`Field`]'s key and the `=` after it, if it has one.
    fn key(&mut self) -> Read<Option<String>> {
        let key = if self.take("[") {
            let given = self.expression()?;
            self.expect("]")?;
            if let Form::Text(Some(text)) = given.form { text } else { String::new() }
        } else if self.peek().kind == Kind::Name && self.tokens[self.next + 1].text == "=" {
            self.name()?.text.into()
        } else {
            return Ok(None);
        };
        self.expect("=")?;
        Ok(Some(key))
    }

    fn suffixed(&mut self) -> Read<Suffixed> {
        let start = self.peek().start;
        let mut last_name = "";
        let mut read = Suffixed { form: Form::Computed, ends_in_call: false };
        if self.take("(") {
            self.expression()?;
            self.expect(")")?;
        } else {
            last_name = self.variable()?;
            read.form = Form::Name(last_name.into());
        }
        loop {
            let is_vector = matches!(&read.form, Form::Name(name) if name == "vec3") && self.is_at_arguments();
            let mut form = Form::Computed;
            let ends_in_call = self.peek().text == ":" || self.is_at_arguments();
            if self.take_any(&[".", ":"]) {
                last_name = self.name()?.text;
            } else if self.take("[") {
                self.expression()?;
                self.expect("]")?;
            } else if !ends_in_call {
                return Ok(read);
            }
            if ends_in_call {
                let head = start..self.peek().start;
                let arguments = self.arguments()?;
                if is_vector {
                    form = Form::Vector(arguments.clone());
                }
                self.syntax.calls.push(Call { name: last_name.into(), head, arguments });
            }
            read = Suffixed { form, ends_in_call };
        }
    }

    fn is_at_arguments(&self) -> bool {
        self.peek().kind == Kind::String || matches!(self.peek().text, "(" | "{")
    }

    fn arguments(&mut self) -> Read<Vec<Expr>> {
        let start = self.peek().start;
        if !self.is_at_arguments() {
            return Err(self.unexpected("arguments"));
        }
        if !self.take("(") {
            let form = self.operand()?;
            return Ok(vec![Expr { span: self.span_from(start), form }]);
        }
        let arguments = if self.peek().text == ")" { Vec::new() } else { self.list(Self::expression)? };
        self.expect(")")?;
        Ok(arguments)
    }
}
