//! A Lua text as its tokens.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Token};

/// Without its comments and spacing. None if it has a mistake in it.
pub fn tokens(text: &str) -> Option<Vec<Token>> {
    let LexerResult::Ok(mut all) = Lexer::new(text, LuaVersion::lua54()).collect() else { return None };
    all.retain(|token| !token.token_type().is_trivia());
    Some(all)
}

/// Whether two texts differ in nothing but comments and spacing.
pub fn is_same_code(a: &str, b: &str) -> bool {
    let words = |text| Some(tokens(text)?.iter().map(Token::to_string).collect::<Vec<_>>());
    a == b || words(a).is_some_and(|a| Some(a) == words(b))
}
