//! A recursive descent parser from Lua source to a [`Syntax`], by the grammar in section 9 of Lua 5.4's manual.
//!
//! Every expression with an operator is only [`Form::Computed`], so precedence does not matter here.

use std::ops::Range;

use super::syntax::{Call, Expr, Field, FieldKey, Form, Local, Syntax, VariableUse};
use crate::engine::lexer::{SyntaxError, Token, TokenKind, tokens};

/// How deep blocks and expressions may lie within each other. Lua's own limit is the same.
const MAX_DEPTH: usize = 200;
const UNARY_OPERATORS: [&str; 4] = ["-", "not", "#", "~"];
const BINARY_OPERATORS: [&str; 21] = [
    "+", "-", "*", "/", "//", "^", "%", "&", "~", "|", ">>", "<<", "..", "<", "<=", ">", ">=", "==", "~=", "and", "or",
];
/// The text of an extra token that the parser puts at the end of the source.
const END_OF_SOURCE: &str = "";
const BLOCK_ENDS: [&str; 5] = ["end", "else", "elseif", "until", END_OF_SOURCE];

type Parsed<T = ()> = Result<T, SyntaxError>;

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    /// The index of the next token.
    next: usize,
    depth: usize,
    syntax: Syntax,
    /// The indices in `syntax.locals` of those whose blocks have not ended.
    in_scope: Vec<usize>,
}

/// A variable or an expression in brackets, with all its suffixes, as in `a.b[c]:d(e)`.
struct Suffixed {
    form: Form,
    ends_in_call: bool,
}

pub fn parse(text: &str) -> Parsed<Syntax> {
    let mut tokens = tokens(text).collect::<Parsed<Vec<_>>>()?;
    tokens.push(Token { kind: TokenKind::Symbol, text: END_OF_SOURCE, start: text.len() });
    let mut parser = Parser { tokens, next: 0, depth: 0, syntax: Syntax::default(), in_scope: Vec::new() };
    parser.syntax.statements = parser.statements()?;
    if parser.peek().text != END_OF_SOURCE {
        return Err(parser.unexpected("a statement"));
    }
    Ok(parser.syntax)
}

// Tokens, lists and scopes.
impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    /// From an offset to the end of the last token that has been taken.
    fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next - 1].end()
    }

    /// Takes the next token, if it is this symbol.
    fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.peek().text == symbol;
        if is_next {
            self.next += 1;
        }
        is_next
    }

    fn take_any(&mut self, symbols: &[&str]) -> bool {
        symbols.iter().any(|symbol| self.take(symbol))
    }

    fn unexpected(&self, expected: &str) -> SyntaxError {
        SyntaxError { offset: self.peek().start, cause: format!("expected {expected}") }
    }

    fn expect(&mut self, symbol: &str) -> Parsed {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        let token = self.peek();
        if token.kind != TokenKind::Name {
            return Err(self.unexpected("a name"));
        }
        self.next += 1;
        Ok(token)
    }

    /// Reads a name, and records it as the use of a variable.
    fn variable(&mut self) -> Parsed<&'a str> {
        let name = self.name()?;
        let local = self.in_scope.iter().copied().rfind(|index| self.syntax.locals[*index].name == name.text);
        if let Some(index) = local {
            self.syntax.locals[index].use_count += 1;
        }
        self.syntax.uses.push(VariableUse { name: name.text.into(), offset: name.start, local });
        Ok(name.text)
    }

    /// Reads one or more items, with commas between them.
    fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads something one level deeper. The limit keeps the stack from overflowing.
    fn nested<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError { offset: self.peek().start, cause: "this is nested too deeply".into() });
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// Declares a local, whose scope begins at the next token. `scoped` sets its end.
    fn declare(&mut self, name: Token, value: Option<Expr>) {
        let scope = self.peek().start..usize::MAX;
        self.in_scope.push(self.syntax.locals.len());
        self.syntax.locals.push(Local { name: name.text.into(), offset: name.start, scope, value, use_count: 0 });
    }

    /// Reads something that has a scope of its own. `names` are declared at its start, as parameters are.
    fn scoped(&mut self, names: Vec<Token>, read: fn(&mut Self) -> Parsed) -> Parsed {
        let outer_count = self.in_scope.len();
        for name in names {
            self.declare(name, None);
        }
        read(self)?;
        let end = self.peek().start;
        for index in self.in_scope.drain(outer_count..) {
            self.syntax.locals[index].scope.end = end;
        }
        Ok(())
    }
}

// Statements. A method named `after_x` reads the rest of a statement whose keyword `x` has been taken.
impl<'a> Parser<'a> {
    fn block(&mut self, names: Vec<Token>) -> Parsed {
        self.scoped(names, |parser| parser.statements().map(drop))
    }

    fn block_and_end(&mut self, names: Vec<Token>) -> Parsed {
        self.block(names)?;
        self.expect("end")
    }

    /// Reads statements up to the end of a block. Returns the span of each, without its semicolon.
    fn statements(&mut self) -> Parsed<Vec<Range<usize>>> {
        let mut spans = Vec::new();
        while !BLOCK_ENDS.contains(&self.peek().text) {
            let start = self.peek().start;
            if !self.take(";") {
                self.nested(Self::statement)?;
                spans.push(self.span_from(start));
            }
        }
        Ok(spans)
    }

    fn statement(&mut self) -> Parsed {
        let first = self.peek();
        if first.kind == TokenKind::Name || first.text == "(" {
            return self.call_or_assignment();
        }
        self.next += 1;
        match first.text {
            "break" => Ok(()),
            "goto" => self.name().map(drop),
            "::" => {
                self.name()?;
                self.expect("::")
            }
            "do" => self.block_and_end(Vec::new()),
            "while" => {
                self.expression()?;
                self.loop_body(Vec::new())
            }
            "repeat" => self.scoped(Vec::new(), Self::after_repeat),
            "if" => self.after_if(),
            "for" => self.after_for(),
            "function" => self.after_function(),
            "local" => self.after_local(),
            "return" => self.after_return(),
            _ => Err(SyntaxError { offset: first.start, cause: "expected a statement".into() }),
        }
    }

    fn call_or_assignment(&mut self) -> Parsed {
        if self.suffixed()?.ends_in_call {
            return Ok(());
        }
        while self.take(",") {
            self.suffixed()?;
        }
        self.expect("=")?;
        self.list(Self::expression).map(drop)
    }

    fn loop_body(&mut self, names: Vec<Token>) -> Parsed {
        self.expect("do")?;
        self.block_and_end(names)
    }

    /// The condition is within the scope of the block's locals.
    fn after_repeat(&mut self) -> Parsed {
        self.statements()?;
        self.expect("until")?;
        self.expression().map(drop)
    }

    fn after_if(&mut self) -> Parsed {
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

    fn after_for(&mut self) -> Parsed {
        let names = self.list(Self::name)?;
        if !self.take("=") {
            self.expect("in")?;
        }
        self.list(Self::expression)?;
        self.loop_body(names)
    }

    fn after_function(&mut self) -> Parsed {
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

    /// `parameters` begins with the implicit ones, which is `self` for a method.
    fn function_body(&mut self, mut parameters: Vec<Token<'a>>) -> Parsed {
        self.expect("(")?;
        if self.peek().text != ")" {
            parameters.extend(self.list(Self::parameter)?.into_iter().flatten());
        }
        self.expect(")")?;
        self.block_and_end(parameters)
    }

    /// None for `...`.
    fn parameter(&mut self) -> Parsed<Option<Token<'a>>> {
        if self.take("...") { Ok(None) } else { self.name().map(Some) }
    }

    fn after_local(&mut self) -> Parsed {
        if self.take("function") {
            let name = self.name()?;
            self.declare(name, None);
            return self.function_body(Vec::new());
        }
        let names = self.list(Self::name_with_attribute)?;
        let values = if self.take("=") { self.list(Self::expression)? } else { Vec::new() };
        let mut values = values.into_iter();
        for name in names {
            self.declare(name, values.next());
        }
        Ok(())
    }

    /// Reads a name, and any attribute such as `<const>`.
    fn name_with_attribute(&mut self) -> Parsed<Token<'a>> {
        let name = self.name()?;
        if self.take("<") {
            self.name()?;
            self.expect(">")?;
        }
        Ok(name)
    }

    fn after_return(&mut self) -> Parsed {
        let next = self.peek().text;
        if next == ";" || BLOCK_ENDS.contains(&next) { Ok(()) } else { self.list(Self::expression).map(drop) }
    }
}

// Expressions.
impl Parser<'_> {
    fn expression(&mut self) -> Parsed<Expr> {
        let start = self.peek().start;
        let mut form = self.nested(Self::operand)?;
        while self.take_any(&BINARY_OPERATORS) {
            self.nested(Self::operand)?;
            form = Form::Computed;
        }
        Ok(Expr { span: self.span_from(start), form })
    }

    fn operand(&mut self) -> Parsed<Form> {
        let first = self.peek();
        if self.take_any(&UNARY_OPERATORS) {
            return Ok(match self.nested(Self::operand)? {
                Form::Number(number) if first.text == "-" => Form::Number(number.map(|number| -number)),
                _ => Form::Computed,
            });
        }
        if self.take("function") {
            self.function_body(Vec::new())?;
            return Ok(Form::Computed);
        }
        let form = match (first.kind, first.text) {
            (TokenKind::Number, text) => Form::Number(text.parse().ok()),
            (TokenKind::String, _) => Form::Text(first.string()),
            (_, "true" | "false" | "nil") => Form::Keyword,
            (_, "...") => Form::Computed,
            (_, "{") => return self.table(),
            (TokenKind::Name, _) | (_, "(") => return Ok(self.suffixed()?.form),
            _ => return Err(self.unexpected("a value")),
        };
        self.next += 1;
        Ok(form)
    }

    fn table(&mut self) -> Parsed<Form> {
        self.expect("{")?;
        let mut fields = Vec::new();
        while self.peek().text != "}" {
            let start = self.peek().start;
            let key = self.key()?;
            let value = self.expression()?;
            let has_separator = self.take_any(&[",", ";"]);
            let separator_end = has_separator.then(|| self.span_from(start).end);
            fields.push(Field { start, key, value, separator_end });
            if !has_separator {
                break;
            }
        }
        self.expect("}")?;
        Ok(Form::Table(fields))
    }

    /// Reads a field's key and the `=` after it, if it has a key.
    fn key(&mut self) -> Parsed<FieldKey> {
        let key = if self.take("[") {
            let index = self.expression()?;
            self.expect("]")?;
            match index.form {
                Form::Text(Some(text)) if !text.is_empty() => FieldKey::Named(text),
                _ => FieldKey::Computed,
            }
        } else if self.peek().kind == TokenKind::Name && self.tokens[self.next + 1].text == "=" {
            FieldKey::Named(self.name()?.text.into())
        } else {
            return Ok(FieldKey::Positional);
        };
        self.expect("=")?;
        Ok(key)
    }

    fn suffixed(&mut self) -> Parsed<Suffixed> {
        let start = self.peek().start;
        let mut last_name = "";
        let mut form = Form::Computed;
        if self.take("(") {
            self.expression()?;
            self.expect(")")?;
        } else {
            last_name = self.variable()?;
            form = Form::Name(last_name.into());
        }
        let mut ends_in_call = false;
        loop {
            if self.take(".") {
                last_name = self.name()?.text;
                form = Form::Computed;
                ends_in_call = false;
            } else if self.take("[") {
                self.expression()?;
                self.expect("]")?;
                form = Form::Computed;
                ends_in_call = false;
            } else if self.take(":") {
                last_name = self.name()?.text;
                self.call(start, last_name)?;
                form = Form::Computed;
                ends_in_call = true;
            } else if self.is_at_arguments() {
                let is_vector = matches!(&form, Form::Name(name) if name == "vec3");
                let arguments = self.call(start, last_name)?;
                form = if is_vector { Form::Vector(arguments.to_vec()) } else { Form::Computed };
                ends_in_call = true;
            } else {
                return Ok(Suffixed { form, ends_in_call });
            }
        }
    }

    /// Reads the arguments of a call that began at `start`, and records that call.
    fn call(&mut self, start: usize, name: &str) -> Parsed<&[Expr]> {
        let head = start..self.peek().start;
        let arguments = self.arguments()?;
        let call = self.syntax.calls.push_mut(Call { name: name.into(), head, arguments });
        Ok(&call.arguments)
    }

    fn is_at_arguments(&self) -> bool {
        self.peek().kind == TokenKind::String || matches!(self.peek().text, "(" | "{")
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let start = self.peek().start;
        if !self.is_at_arguments() {
            return Err(self.unexpected("arguments"));
        }
        if !self.take("(") {
            // A string or a table needs no brackets.
            let form = self.operand()?;
            return Ok(vec![Expr { span: self.span_from(start), form }]);
        }
        let arguments = if self.peek().text == ")" { Vec::new() } else { self.list(Self::expression)? };
        self.expect(")")?;
        Ok(arguments)
    }
}
